# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/command/command.c reporter/command/command.h \
	reporter/command/progress.c reporter/command/progress.h \
	reporter/command/selection_options.c reporter/command/selection_options.h \
	reporter/command/slurm_output.h

workviz_slurm_sources += \
	reporter/command/slurm_output.c
