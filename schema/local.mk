# SPDX-License-Identifier: GPL-2.0-or-later
schema_sources = \
	schema/board.h \
	schema/board_file.h \
	schema/board_reader.c schema/board_reader.h \
	schema/calls.c schema/calls.h \
	schema/census.c schema/census.h \
	schema/clock.h \
	schema/clock_error.h \
	schema/codec.c schema/codec.h \
	schema/config.c schema/config.h \
	schema/copy_order.h \
	schema/drops.c schema/drops.h \
	schema/envelope.c schema/envelope.h \
	schema/error.c schema/error.h \
	schema/file.c schema/file.h \
	schema/glance.c schema/glance.h \
	schema/handover.c schema/handover.h \
	schema/instant.h \
	schema/kernel.h \
	schema/keyed.c schema/keyed.h \
	schema/marks.c schema/marks.h \
	schema/mode.c schema/mode.h \
	schema/moment.c schema/moment.h \
	schema/node_path.h \
	schema/obstacle.c schema/obstacle.h \
	schema/obstacle_note.c \
	schema/order.h \
	schema/own_copy.c schema/own_copy.h \
	schema/part.c schema/part.h \
	schema/place.c schema/place.h \
	schema/plugstack.c schema/plugstack.h \
	schema/preload.h \
	schema/program.c schema/program.h \
	schema/rank.c schema/rank.h \
	schema/readings.c schema/readings.h \
	schema/suspension.c schema/suspension.h \
	schema/ticket.h \
	schema/trace.c schema/trace.h \
	schema/yaml_file.c schema/yaml_file.h \
	schema/sensors/cray.c \
	schema/sensors/driver.c schema/sensors/driver.h \
	schema/sensors/family.c schema/sensors/family.h \
	schema/sensors/hwmon.c \
	schema/sensors/meters.c schema/sensors/meters.h \
	schema/sensors/nvml.c \
	schema/sensors/poller.c schema/sensors/poller.h \
	schema/sensors/ports.c schema/sensors/ports.h \
	schema/sensors/process.c schema/sensors/process.h \
	schema/sensors/rapl.c \
	schema/sensors/sensor.c schema/sensors/sensor.h \
	schema/sensors/sysfs.c schema/sensors/sysfs.h \
	schema/sensors/watch.c schema/sensors/watch.h \
	schema/sensors/watts_file.c schema/sensors/watts_file.h

schema_slurm_sources = \
	schema/db.c schema/db.h

if WITH_SLURM
schema_sources += $(schema_slurm_sources)
endif

noinst_LIBRARIES += libschema.a
libschema_a_SOURCES = $(schema_sources)
schema_libs = $(GLIB_LIBS) $(YAML_LIBS) $(ZSTD_LIBS) $(XXHASH_LIBS) $(MYSQL_LIBS) -ldl -lm

sql_files = $(srcdir)/schema/grants.sql $(srcdir)/schema/views.sql \
	$(srcdir)/schema/migrations/001_parts_and_summaries.sql \
	$(srcdir)/schema/migrations/002_digests_and_drops.sql \
	$(srcdir)/schema/migrations/003_accounts_and_lock.sql
EXTRA_DIST += $(sql_files)
