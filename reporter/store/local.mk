# SPDX-License-Identifier: GPL-2.0-or-later
reporter_slurm_sources += \
	reporter/store/account_lists.c reporter/store/account_lists.h \
	reporter/store/accounts.c reporter/store/accounts.h \
	reporter/store/health.c reporter/store/health.h \
	reporter/store/merge_lock.c reporter/store/merge_lock.h \
	reporter/store/migrate.c reporter/store/migrate.h \
	reporter/store/parts.c reporter/store/parts.h \
	reporter/store/password.c reporter/store/password.h \
	reporter/store/purge.c reporter/store/purge.h \
	reporter/store/recount.c reporter/store/recount.h \
	reporter/store/roll_ups.c reporter/store/roll_ups.h \
	reporter/store/slurm_rights.c reporter/store/slurm_rights.h \
	reporter/store/summaries.c reporter/store/summaries.h

reporter/store/migrate.$(OBJEXT): $(embedded_files)
