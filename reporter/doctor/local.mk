# SPDX-License-Identifier: GPL-2.0-or-later
workviz_slurm_sources += \
	reporter/doctor/checkup.c reporter/doctor/checkup.h \
	reporter/doctor/database.c \
	reporter/doctor/main.c \
	reporter/doctor/node.c \
	reporter/doctor/plugin.c \
	reporter/doctor/probe.c \
	reporter/doctor/server.c \
	reporter/doctor/slurm.c
