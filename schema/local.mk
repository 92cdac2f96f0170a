# SPDX-License-Identifier: GPL-2.0-or-later
schema_sources = \
	schema/abi/apptainer.c schema/abi/apptainer.h \
	schema/abi/board.h \
	schema/abi/board_file.h \
	schema/abi/calls.c schema/abi/calls.h \
	schema/abi/clock.h \
	schema/abi/closing.h \
	schema/abi/copy_order.h \
	schema/abi/drops.c schema/abi/drops.h \
	schema/abi/handover.c schema/abi/handover.h \
	schema/abi/instant.h \
	schema/abi/kernel.h \
	schema/abi/lane.h \
	schema/abi/marks.c schema/abi/marks.h \
	schema/abi/meetings.h \
	schema/abi/node_path.h \
	schema/abi/obstacle.c schema/abi/obstacle.h \
	schema/abi/obstacle_note.c \
	schema/abi/plugstack.c schema/abi/plugstack.h \
	schema/abi/preload.h \
	schema/abi/program.c schema/abi/program.h \
	schema/abi/regions.h \
	schema/abi/spots.h \
	schema/abi/ticket.h \
	schema/base/clock_error.h \
	schema/base/config.c schema/base/config.h \
	schema/base/embed.h \
	schema/base/error.c schema/base/error.h \
	schema/base/file.c schema/base/file.h \
	schema/base/keyed.c schema/base/keyed.h \
	schema/base/order.h \
	schema/base/shorthand.h \
	schema/base/text.c schema/base/text.h \
	schema/base/yaml_file.c schema/base/yaml_file.h \
	schema/record/board_reader.c schema/record/board_reader.h \
	schema/record/codec.c schema/record/codec.h \
	schema/record/envelope.c schema/record/envelope.h \
	schema/record/live_rank.c schema/record/live_rank.h \
	schema/record/mark_counter.c schema/record/mark_counter.h \
	schema/record/meeting_counter.c schema/record/meeting_counter.h \
	schema/record/moment.c schema/record/moment.h \
	schema/record/own_copy.c schema/record/own_copy.h \
	schema/record/part.c schema/record/part.h \
	schema/record/place.c schema/record/place.h \
	schema/record/rank.c schema/record/rank.h \
	schema/record/readings.c schema/record/readings.h \
	schema/record/spot_counter.c schema/record/spot_counter.h \
	schema/record/suspension.c schema/record/suspension.h \
	schema/record/team.c schema/record/team.h \
	schema/record/trace.c schema/record/trace.h \
	schema/record/use.c schema/record/use.h \
	schema/sensors/cgroup.c schema/sensors/cgroup.h \
	schema/sensors/cray.c \
	schema/sensors/descendants.c schema/sensors/descendants.h \
	schema/sensors/driver.c schema/sensors/driver.h \
	schema/sensors/gpus.c schema/sensors/gpus.h \
	schema/sensors/hwmon.c \
	schema/sensors/meters.c schema/sensors/meters.h \
	schema/sensors/nvml.c schema/sensors/nvml.h \
	schema/sensors/poller.c schema/sensors/poller.h \
	schema/sensors/ports.c schema/sensors/ports.h \
	schema/sensors/proc.c schema/sensors/proc.h \
	schema/sensors/process.c schema/sensors/process.h \
	schema/sensors/process_table.c schema/sensors/process_table.h \
	schema/sensors/rapl.c \
	schema/sensors/sensor.c schema/sensors/sensor.h \
	schema/sensors/sysfs.c schema/sensors/sysfs.h \
	schema/sensors/watch.c schema/sensors/watch.h \
	schema/sensors/watts_file.c schema/sensors/watts_file.h \
	schema/symbols/debug_info.c schema/symbols/debug_info.h \
	schema/symbols/symbols.c schema/symbols/symbols.h

schema_slurm_sources = \
	schema/sql/db.c schema/sql/db.h

if WITH_SLURM
schema_sources += $(schema_slurm_sources)
endif

noinst_LIBRARIES += libschema.a
libschema_a_SOURCES = $(schema_sources)
schema_libs = $(GLIB_LIBS) $(YAML_LIBS) $(ZSTD_LIBS) $(XXHASH_LIBS) $(MYSQL_LIBS) $(DW_LIBS) \
	$(ELF_LIBS) -ldl -lm

sql_files = $(srcdir)/schema/sql/grants.sql $(srcdir)/schema/sql/views.sql \
	$(srcdir)/schema/sql/migrations/001_parts_and_summaries.sql \
	$(srcdir)/schema/sql/migrations/002_digests_and_drops.sql \
	$(srcdir)/schema/sql/migrations/003_accounts_and_lock.sql \
	$(srcdir)/schema/sql/migrations/004_roll_ups.sql
EXTRA_DIST += $(sql_files)
