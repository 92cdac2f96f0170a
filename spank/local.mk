# SPDX-License-Identifier: GPL-2.0-or-later
module_ldflags = -module -avoid-version -shared
EXTRA_DIST += spank/plugin/exports.map spank/shim/exports.map

slurmplugindir = $(libdir)/slurm
workviz_la_SOURCES = \
	schema/abi/apptainer.c \
	schema/abi/calls.c \
	schema/abi/drops.c \
	schema/abi/handover.c \
	schema/abi/obstacle_note.c \
	schema/abi/plugstack.c \
	schema/abi/program.c \
	spank/plugin/closing.c spank/plugin/closing.h \
	spank/plugin/copy.c spank/plugin/copy.h \
	spank/plugin/environment.c spank/plugin/environment.h \
	spank/plugin/local.c spank/plugin/local.h \
	spank/plugin/node_share.c spank/plugin/node_share.h \
	spank/plugin/options.c spank/plugin/options.h \
	spank/plugin/plugin.c \
	spank/plugin/remote.c spank/plugin/remote.h \
	spank/plugin/step_files.c spank/plugin/step_files.h \
	spank/plugin/task.c spank/plugin/task.h

AM_CPPFLAGS += -DBINDIR='"$(bindir)"'
workviz_la_CFLAGS = $(AM_CFLAGS)
workviz_la_LDFLAGS = $(module_ldflags) -Wl,--version-script=$(srcdir)/spank/plugin/exports.map

shimdir = $(pkglibdir)
shim_LTLIBRARIES = libworkviz-shim.la libworkviz-kokkos.la
# Files with large variables come last, so that those which every process touches share a page.
libworkviz_shim_la_SOURCES = \
	schema/abi/apptainer.c \
	schema/abi/calls.c \
	schema/abi/handover.c \
	schema/abi/marks.c \
	schema/abi/obstacle_note.c \
	schema/abi/program.c \
	spank/shim/addresses.c spank/shim/addresses.h \
	spank/shim/bind.c \
	spank/shim/claim.c spank/shim/claim.h \
	spank/shim/counter.c spank/shim/counter.h \
	spank/shim/escape.c spank/shim/escape.h \
	spank/shim/exec.c \
	spank/shim/gomp.c spank/shim/gomp.h \
	spank/shim/launch.c spank/shim/launch.h \
	spank/shim/libc.c spank/shim/libc.h \
	spank/shim/lifecycle.c spank/shim/lifecycle.h \
	spank/shim/measured.h \
	spank/shim/meetings.c spank/shim/meetings.h \
	spank/shim/objects.c spank/shim/objects.h \
	spank/shim/ompt.c \
	spank/shim/own_files.c spank/shim/own_files.h \
	spank/shim/polling.c spank/shim/polling.h \
	spank/shim/python.c spank/shim/python.h \
	spank/shim/recorder.c spank/shim/recorder.h \
	spank/shim/sampler.c spank/shim/sampler.h \
	spank/shim/shared_slot.c spank/shim/shared_slot.h \
	spank/shim/sleeps.c spank/shim/sleeps.h \
	spank/shim/stretch.c spank/shim/stretch.h \
	spank/shim/symbol.c spank/shim/symbol.h \
	spank/shim/team.c spank/shim/team.h \
	spank/shim/threads.c spank/shim/threads.h \
	spank/shim/tracer.c spank/shim/tracer.h \
	spank/shim/unfortified.h \
	spank/shim/world.c spank/shim/world.h \
	spank/shim/kokkos_offer.c spank/shim/kokkos_offer.h \
	spank/shim/lanes.c spank/shim/lanes.h \
	spank/shim/places.c spank/shim/places.h \
	spank/shim/regions.c \
	spank/shim/wrappers.c spank/shim/wrappers.h

libworkviz_shim_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -include spank/shim/unfortified.h
# Each segment costs the start of every process a system call and a page fault.
libworkviz_shim_la_LDFLAGS = $(module_ldflags) -Wl,-z,defs -Wl,-z,noseparate-code -Wl,-z,norelro \
	-Wl,--version-script=$(srcdir)/spank/shim/exports.map

libworkviz_kokkos_la_SOURCES = spank/kokkos/tool.c
libworkviz_kokkos_la_LDFLAGS = $(module_ldflags)

node_sources = \
	spank/node/checkpoint.c spank/node/checkpoint.h \
	spank/node/closing_folder.c spank/node/closing_folder.h \
	spank/node/collector.c spank/node/collector.h \
	spank/node/daemon.c spank/node/daemon.h \
	spank/node/energy_sharing.c spank/node/energy_sharing.h \
	spank/node/energy_sum.c spank/node/energy_sum.h \
	spank/node/gpu_sharing.c spank/node/gpu_sharing.h \
	spank/node/log.c spank/node/log.h \
	spank/node/naming.c spank/node/naming.h \
	spank/node/program_name.c spank/node/program_name.h \
	spank/node/shipper.c spank/node/shipper.h \
	spank/node/spool.c spank/node/spool.h \
	spank/node/step.c spank/node/step.h \
	spank/node/suspension_watch.c spank/node/suspension_watch.h \
	spank/node/sweep.c spank/node/sweep.h \
	spank/node/use_watch.c spank/node/use_watch.h \
	spank/node/user_copy.c spank/node/user_copy.h \
	spank/node/user_process.c spank/node/user_process.h

if WITH_SLURM
slurmplugin_LTLIBRARIES = workviz.la
sbin_PROGRAMS = workviz-node
endif
workviz_node_SOURCES = spank/node/main.c $(node_sources)
workviz_node_LDADD = libschema.a $(schema_libs) -lpthread
