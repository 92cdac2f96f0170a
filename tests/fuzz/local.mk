# SPDX-License-Identifier: GPL-2.0-or-later
EXTRA_DIST += tests/fuzz

# What tests/fuzz/run builds: fuzz/NAME from tests/fuzz/NAME.c, with clang.
fuzz_flags = -std=gnu11 -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	-I. $(AM_CPPFLAGS) $(CPPFLAGS)
fuzz_sources = $(schema_sources) $(reporter_sources)
fuzz_objects = $(patsubst %.c,fuzz/objects/%.o,$(filter %.c,$(fuzz_sources)))

fuzz/objects/%.o: $(srcdir)/%.c $(filter %.h,$(fuzz_sources))
	$(AM_V_CC)$(MKDIR_P) $(@D) && clang $(fuzz_flags) -fsanitize=fuzzer-no-link -c -o $@ $<
fuzz/%: $(srcdir)/tests/fuzz/%.c $(fuzz_objects)
	$(AM_V_CCLD)clang $(fuzz_flags) -fsanitize=fuzzer -o $@ $^ $(LDFLAGS) $(reporter_libs)
.PRECIOUS: fuzz/objects/%.o

# What tests/files/fuzz.bats runs: the same targets under gcc, for the inputs that are kept.
test_programs += $(addprefix fuzz/replay/,$(notdir $(wildcard $(srcdir)/tests/fuzz/inputs/*)))
fuzz/replay/%: $(srcdir)/tests/fuzz/%.c $(srcdir)/tests/fuzz/replay.c libsanitized.a
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) $(fuzz_flags) -O0 -o $@ $^ $(LDFLAGS) $(reporter_libs)

distclean-local:
	rm -rf fuzz
