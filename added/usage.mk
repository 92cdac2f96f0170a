# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/analysis/usage/claims.c reporter/analysis/usage/claims.h \
	reporter/analysis/usage/placement.c reporter/analysis/usage/placement.h \
	reporter/analysis/usage/sharing.c reporter/analysis/usage/sharing.h \
	reporter/source/resized.c reporter/source/resized.h
if WITH_SLURM
reporter_sources += reporter/source/slurm/controller.c reporter/source/slurm/controller.h \
	reporter/store/charges.c reporter/store/charges.h
endif
