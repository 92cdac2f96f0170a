# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/model/capacity.h \
	reporter/model/catalog.c reporter/model/catalog.h \
	reporter/model/comparison.c reporter/model/comparison.h \
	reporter/model/digest.c reporter/model/digest.h \
	reporter/model/digest_format.h \
	reporter/model/digest_write.c \
	reporter/model/dump_format.h \
	reporter/model/finding.c reporter/model/finding.h \
	reporter/model/finding_kinds.c reporter/model/finding_kinds.h \
	reporter/model/finding_text.c \
	reporter/model/job.c reporter/model/job.h \
	reporter/model/job_builder.c reporter/model/job_builder.h \
	reporter/model/job_index.c reporter/model/job_index.h \
	reporter/model/job_list.h \
	reporter/model/job_report.c reporter/model/job_report.h \
	reporter/model/json.c reporter/model/json.h \
	reporter/model/ledger.h \
	reporter/model/node_list.c reporter/model/node_list.h \
	reporter/model/numbering.c reporter/model/numbering.h \
	reporter/model/old_summary.c reporter/model/old_summary.h \
	reporter/model/packing.c reporter/model/packing.h \
	reporter/model/period.c reporter/model/period.h \
	reporter/model/place.c reporter/model/place.h \
	reporter/model/programs.c reporter/model/programs.h \
	reporter/model/scua_row.c reporter/model/scua_row.h \
	reporter/model/summary.c reporter/model/summary.h \
	reporter/model/summary_fields.h \
	reporter/model/summary_json.c reporter/model/summary_json.h \
	reporter/model/traced_rank.c reporter/model/traced_rank.h \
	reporter/model/usage.c reporter/model/usage.h \
	reporter/model/viewer.c reporter/model/viewer.h
