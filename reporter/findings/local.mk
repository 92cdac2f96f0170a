# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/findings/finding.c reporter/findings/finding.h \
	reporter/findings/finding_balance.c reporter/findings/finding_balance.h \
	reporter/findings/finding_crowding.c reporter/findings/finding_crowding.h \
	reporter/findings/finding_stall.c reporter/findings/finding_stall.h \
	reporter/findings/findings.c reporter/findings/findings.h \
	reporter/findings/stall.c reporter/findings/stall.h
