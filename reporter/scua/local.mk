# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/scua/groups.c reporter/scua/groups.h \
	reporter/scua/kept_dump.c reporter/scua/kept_dump.h \
	reporter/scua/main.c \
	reporter/scua/options.c reporter/scua/options.h \
	reporter/scua/rules.c reporter/scua/rules.h \
	reporter/scua/tables.c reporter/scua/tables.h
