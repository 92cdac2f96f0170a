# SPDX-License-Identifier: GPL-2.0-or-later
workviz_la_SOURCES += \
	spank/plugin/copy.c spank/plugin/copy.h \
	spank/plugin/share.c spank/plugin/share.h
schema_sources += schema/clock_error.h schema/copy_order.h \
	schema/sensors/family.c schema/sensors/family.h
node_sources += \
	spank/node/checkpoint.c spank/node/checkpoint.h \
	spank/node/suspension.c spank/node/suspension.h
unit_sources += tests/unit/node.c
reporter_sources += reporter/source/copy/delivery.c reporter/source/copy/delivery.h
