# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/findings/balance.c \
	reporter/findings/crowding.c \
	reporter/findings/findings.c reporter/findings/findings.h \
	reporter/findings/job_findings.c reporter/findings/job_findings.h \
	reporter/findings/job_rules.c reporter/findings/job_rules.h \
	reporter/findings/rules.h \
	reporter/findings/stall.c reporter/findings/stall.h \
	reporter/findings/stall_rule.c \
	reporter/findings/threads.c \
	reporter/findings/transport.c
