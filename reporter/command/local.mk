# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/command/command.c reporter/command/command.h \
	reporter/command/progress.c reporter/command/progress.h \
	reporter/command/remote.h \
	reporter/command/selection_options.c reporter/command/selection_options.h \
	reporter/command/served.c reporter/command/served.h \
	reporter/command/slurm_output.h \
	reporter/command/view_options.c reporter/command/view_options.h

workviz_slurm_sources += \
	reporter/command/client.c reporter/command/client.h \
	reporter/command/remote.c \
	reporter/command/slurm_output.c
