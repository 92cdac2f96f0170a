# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/query/copy_profiles.c reporter/query/copy_profiles.h \
	reporter/query/feed.c reporter/query/feed.h \
	reporter/query/feed_slurm.h \
	reporter/query/job_answer.c reporter/query/job_answer.h \
	reporter/query/job_list.c reporter/query/job_list.h \
	reporter/query/job_lookup.c reporter/query/job_lookup.h \
	reporter/query/profiles.c reporter/query/profiles.h \
	reporter/query/report_query.c reporter/query/report_query.h \
	reporter/query/scaling_runs.c reporter/query/scaling_runs.h \
	reporter/query/selection.c reporter/query/selection.h \
	reporter/query/viewer_query.h

reporter_slurm_sources += \
	reporter/query/charge.c reporter/query/charge.h \
	reporter/query/feed_slurm.c \
	reporter/query/job_ending.c reporter/query/job_ending.h \
	reporter/query/job_slurm.c \
	reporter/query/merge/comment_field.c reporter/query/merge/comment_field.h \
	reporter/query/merge/digest_pass.c reporter/query/merge/digest_pass.h \
	reporter/query/merge/match.c reporter/query/merge/match.h \
	reporter/query/merge/merge_job.c reporter/query/merge/merge_job.h \
	reporter/query/merge/merge_pass.c reporter/query/merge/merge_pass.h \
	reporter/query/merge/merge_threads.c reporter/query/merge/merge_threads.h \
	reporter/query/merge/roll_day.c reporter/query/merge/roll_day.h \
	reporter/query/merge/roll_pass.c reporter/query/merge/roll_pass.h \
	reporter/query/merge/step_accounts.c reporter/query/merge/step_accounts.h \
	reporter/query/node_query.c reporter/query/node_query.h \
	reporter/query/rolled.c reporter/query/rolled.h \
	reporter/query/viewer_query.c
