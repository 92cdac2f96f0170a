# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/source/catalog/spellings.c reporter/source/catalog/spellings.h \
	reporter/source/debug_info.c reporter/source/debug_info.h \
	reporter/source/dump/job_runs.c reporter/source/dump/job_runs.h \
	reporter/source/dump/sacct_rows.c reporter/source/dump/sacct_rows.h \
	reporter/source/dump/surplus.c reporter/source/dump/surplus.h
