# SPDX-License-Identifier: GPL-2.0-or-later
schema_sources += schema/suspension.c schema/suspension.h
reporter_sources += reporter/analysis/merge/old_summary.c reporter/analysis/merge/old_summary.h \
	reporter/analysis/merge/reason.c reporter/analysis/merge/reason.h \
	reporter/analysis/merge/run_blame.c reporter/analysis/merge/run_private.h \
	reporter/analysis/merge/step_total.c reporter/analysis/merge/step_total.h \
	reporter/analysis/merge/suspensions.c reporter/analysis/merge/suspensions.h \
	reporter/analysis/findings/finding_crowding.c reporter/analysis/findings/finding_crowding.h
unit_sources += tests/unit/suspension.c tests/unit/verdict.c
