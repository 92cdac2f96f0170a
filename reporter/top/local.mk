# SPDX-License-Identifier: GPL-2.0-or-later
workviz_sources += \
	reporter/top/frame.c reporter/top/frame.h \
	reporter/top/gauges.c reporter/top/gauges.h \
	reporter/top/link.c reporter/top/link.h \
	reporter/top/live_board.c reporter/top/live_board.h \
	reporter/top/live_step.c reporter/top/live_step.h \
	reporter/top/probe.c reporter/top/probe.h \
	reporter/top/running_job.c reporter/top/running_job.h \
	reporter/top/scene.c reporter/top/scene.h \
	reporter/top/screen.c reporter/top/screen.h \
	reporter/top/snapshot.c reporter/top/snapshot.h \
	reporter/top/step_view.c reporter/top/step_view.h \
	reporter/top/top.c
