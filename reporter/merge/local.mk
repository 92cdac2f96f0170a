# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/merge/clocks.c reporter/merge/clocks.h \
	reporter/merge/energy.c reporter/merge/energy.h \
	reporter/merge/evidence.c reporter/merge/evidence.h \
	reporter/merge/hot_code.c reporter/merge/hot_code.h \
	reporter/merge/merge.c reporter/merge/merge.h \
	reporter/merge/network.c reporter/merge/network.h \
	reporter/merge/reason.c reporter/merge/reason.h \
	reporter/merge/roles.c reporter/merge/roles.h \
	reporter/merge/rollup.c reporter/merge/rollup.h \
	reporter/merge/run.c reporter/merge/run.h \
	reporter/merge/run_blame.c \
	reporter/merge/run_private.h \
	reporter/merge/step_total.c reporter/merge/step_total.h \
	reporter/merge/suspensions.c reporter/merge/suspensions.h \
	reporter/merge/timeline.c reporter/merge/timeline.h \
	reporter/merge/use_total.c reporter/merge/use_total.h
