# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/timeline/alignment.c reporter/timeline/alignment.h \
	reporter/timeline/call_tree.c reporter/timeline/call_tree.h \
	reporter/timeline/detail.c reporter/timeline/detail.h \
	reporter/timeline/profile.c reporter/timeline/profile.h \
	reporter/timeline/rank_groups.c reporter/timeline/rank_groups.h \
	reporter/timeline/rank_intervals.c reporter/timeline/rank_intervals.h \
	reporter/timeline/rank_map.c reporter/timeline/rank_map.h \
	reporter/timeline/slicing.c reporter/timeline/slicing.h \
	reporter/timeline/slicing_events.c \
	reporter/timeline/slicing_instants.c \
	reporter/timeline/sweep.c reporter/timeline/sweep.h \
	reporter/timeline/traced_part.c reporter/timeline/traced_part.h \
	reporter/timeline/traced_run.c reporter/timeline/traced_run.h
