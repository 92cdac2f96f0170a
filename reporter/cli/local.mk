# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/cli/classify.c \
	reporter/cli/diff.c \
	reporter/cli/dump.c \
	reporter/cli/job.c \
	reporter/cli/jobs.c \
	reporter/cli/present.c reporter/cli/present.h \
	reporter/cli/report.c \
	reporter/cli/run.c \
	reporter/cli/scaling.c \
	reporter/cli/show.c reporter/cli/show.h \
	reporter/cli/version.c reporter/cli/version.h \
	reporter/cli/worst.c

workviz_slurm_sources += \
	reporter/cli/db.c \
	reporter/cli/merge.c \
	reporter/cli/nodes.c
