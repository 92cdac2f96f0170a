# SPDX-License-Identifier: GPL-2.0-or-later
libworkviz_shim_la_SOURCES += \
	spank/shim/escape.c spank/shim/escape.h \
	spank/shim/own_files.c spank/shim/own_files.h \
	spank/shim/sharing.c spank/shim/sharing.h \
	spank/shim/threads.c spank/shim/threads.h
