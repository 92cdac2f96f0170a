# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/command/command.c reporter/command/command.h \
	reporter/command/progress.c reporter/command/progress.h \
	reporter/command/selection.c reporter/command/selection.h
