# SPDX-License-Identifier: GPL-2.0-or-later
EXTRA_DIST += tests/run tests/record-outputs tests/bench tests/cluster tests/files tests/helpers.bash tests/matrix \
	tests/packages.sh tests/.shellcheckrc tests/workloads

# Unit tests, run by `make check` both plain and under the sanitizers.

unit_sources = \
	tests/unit/apportion.c \
	tests/unit/config.c \
	tests/unit/digest.c \
	tests/unit/energy.c \
	tests/unit/error.c \
	tests/unit/findings.c \
	tests/unit/formats.c \
	tests/unit/instant.c \
	tests/unit/lost_time.c \
	tests/unit/marks.c \
	tests/unit/merge.c \
	tests/unit/node.c \
	tests/unit/node_record.c \
	tests/unit/part.c \
	tests/unit/ports.c \
	tests/unit/program.c \
	tests/unit/rank_groups.c \
	tests/unit/rank_map.c \
	tests/unit/recorder.c \
	tests/unit/records.c \
	tests/unit/samples.c \
	tests/unit/sensors.c \
	tests/unit/simulation.c tests/unit/simulation.h \
	tests/unit/slicing.c \
	tests/unit/support.c tests/unit/support.h \
	tests/unit/suspension.c \
	tests/unit/symbol.c \
	tests/unit/trace.c \
	tests/unit/use.c \
	tests/unit/verdict.c


tested_shim_sources = spank/shim/claim.c spank/shim/counter.c spank/shim/lanes.c \
	spank/shim/objects.c spank/shim/places.c spank/shim/polling.c spank/shim/python.c \
	spank/shim/recorder.c spank/shim/sampler.c spank/shim/shared_slot.c spank/shim/stretch.c \
	spank/shim/symbol.c spank/shim/threads.c spank/shim/tracer.c spank/shim/team.c
tested_sources = $(schema_sources) $(node_sources) $(reporter_sources) $(tested_shim_sources)
unit_libs = $(reporter_libs) $(CRITERION_LIBS)
unit_ldflags = -Wl,--wrap=clock_gettime,--wrap=getrusage
unit_cflags = -std=gnu11 -Wall -Wextra $(WERROR) $(CRITERION_CFLAGS)
sanitizers = -fsanitize=address,undefined -fno-sanitize-recover=all

if HAVE_CRITERION
check_PROGRAMS = unit-tests unit-tests-sanitized
TESTS = $(check_PROGRAMS)
endif
unit_tests_SOURCES = $(unit_sources) $(node_sources) $(tested_shim_sources)
unit_tests_LDFLAGS = $(unit_ldflags)
unit_tests_CFLAGS = $(unit_cflags)
unit_tests_LDADD = libreporter.a libschema.a $(unit_libs)

if WITH_SLURM
check_LIBRARIES = libsanitized.a
endif
libsanitized_a_SOURCES = $(tested_sources)
libsanitized_a_CFLAGS = $(AM_CFLAGS) $(sanitizers)
$(libsanitized_a_OBJECTS): $(embedded_files)
unit_tests_sanitized_SOURCES = $(unit_sources)
unit_tests_sanitized_CFLAGS = $(unit_cflags) $(sanitizers)
unit_tests_sanitized_LDADD = libsanitized.a $(unit_libs)
unit_tests_sanitized_LDFLAGS = $(unit_ldflags)

# The tests in tests/files run this.
EXTRA_PROGRAMS = workviz-sanitized
workviz_sanitized_SOURCES = $(workviz_SOURCES)
workviz_sanitized_CFLAGS = $(AM_CFLAGS) $(sanitizers)
workviz_sanitized_LDADD = libsanitized.a $(reporter_libs) $(server_libs)

# Optimising the sanitizers' checks would take longer than running them.
$(libsanitized_a_OBJECTS) $(unit_tests_sanitized_OBJECTS) $(workviz_sanitized_OBJECTS): CFLAGS += -O0

# What the sandbox and the demo run, and what only the cluster tests do.

sandbox_programs = sandbox/loopback.so sandbox/simulated-gpus.so sandbox/simulated-gpu-work \
	sandbox/simulated-sensors
if HAVE_MPI
sandbox_programs += sandbox/imbalanced
endif
if HAVE_MPICH
sandbox_programs += sandbox/imbalanced-mpich
endif
test_programs = workviz-sanitized sandbox/call-kinds sandbox/call-kinds-mpich
CLEANFILES += $(sandbox_programs) $(test_programs)

sandbox_flags = -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra $(WERROR)

sandbox/%.so: $(srcdir)/etc/lib/%.c
	$(AM_V_CC)$(MKDIR_P) sandbox && $(CC) $(sandbox_flags) -shared -fPIC -o $@ $<
sandbox/%: $(srcdir)/etc/lib/%.c
	$(AM_V_CC)$(MKDIR_P) sandbox && $(CC) $(sandbox_flags) -o $@ $<
sandbox/%: $(srcdir)/tests/workloads/%.c
	$(AM_V_CC)$(MKDIR_P) sandbox && $(MPICC) $(sandbox_flags) -o $@ $<
sandbox/%-mpich: $(srcdir)/tests/workloads/%.c
	$(AM_V_CC)$(MKDIR_P) sandbox && $(MPICH_CC) $(sandbox_flags) -o $@ $<

sandbox-programs: $(sandbox_programs)
test-programs: $(test_programs)
.PHONY: sandbox-programs test-programs

# Each figure is a ratio within one run. `make bench BENCH=dumps` runs one benchmark.
BENCH = $(filter-out common,$(basename $(notdir $(wildcard $(srcdir)/tests/bench/*.sh))))
bench: all
	@for name in $(BENCH); do echo "== $$name"; $(srcdir)/tests/bench/$$name.sh || exit; done
.PHONY: bench
