# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/usage/apportion.c reporter/usage/apportion.h \
	reporter/usage/claims.c reporter/usage/claims.h \
	reporter/usage/filter.c reporter/usage/filter.h \
	reporter/usage/job_use.c reporter/usage/job_use.h \
	reporter/usage/labels.c reporter/usage/labels.h \
	reporter/usage/node_record.c reporter/usage/node_record.h \
	reporter/usage/overview.c reporter/usage/overview.h \
	reporter/usage/placement.c reporter/usage/placement.h \
	reporter/usage/program_rows.c reporter/usage/program_rows.h \
	reporter/usage/report.c reporter/usage/report.h \
	reporter/usage/resized.c reporter/usage/resized.h \
	reporter/usage/samples.c reporter/usage/samples.h \
	reporter/usage/scaling.c reporter/usage/scaling.h \
	reporter/usage/sharing.c reporter/usage/sharing.h \
	reporter/usage/step_ledger.c reporter/usage/step_ledger.h \
	reporter/usage/table.c reporter/usage/table.h \
	reporter/usage/tally.c reporter/usage/tally.h \
	reporter/usage/tally_pack.c reporter/usage/tally_pack.h \
	reporter/usage/tally_private.h \
	reporter/usage/unknown.c reporter/usage/unknown.h \
	reporter/usage/worst.c reporter/usage/worst.h
