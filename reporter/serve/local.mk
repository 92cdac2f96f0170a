# SPDX-License-Identifier: GPL-2.0-or-later
workviz_slurm_sources += \
	reporter/serve/view.c reporter/serve/view.h \
	reporter/serve/http.c \
	reporter/serve/identity.c \
	reporter/serve/listeners.c reporter/serve/listeners.h \
	reporter/serve/main.c \
	reporter/serve/metrics.c \
	reporter/serve/pages.c \
	reporter/serve/routes.c \
	reporter/serve/serve.h \
	reporter/serve/workers.c reporter/serve/workers.h
