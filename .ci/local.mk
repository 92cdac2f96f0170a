# SPDX-License-Identifier: GPL-2.0-or-later
# `make lint` finds the files itself, so that a new one cannot be left out.

in_tree = $(shell cd $(srcdir) && find $(1) | sort)
product_c = $(call in_tree,schema spank reporter -name '*.c')
other_c = $(call in_tree,etc tests -name '*.c')
other_cxx = $(call in_tree,tests -name '*.cpp')
all_headers = $(call in_tree,schema spank reporter tests -name '*.h')
scripts = $(sort $(call in_tree,etc tests -name '*.sh' -o -name '*.bash' -o -name '*.bats' \
	-o -path 'etc/completion/*') \
	$(shell cd $(srcdir) && grep -rlE '^\#!/.*\b(ba)?sh$$' .ci doc etc tests))

lint_flags = -std=gnu11 -I. $(AM_CPPFLAGS) $(CPPFLAGS)
mpi_includes = $(addprefix -isystem ,$(shell $(MPICC) --showme:incdirs))

# The analyser's steps for each function. Its own default, 225000, does not fit CI's time.
ANALYZER_NODES = 5000
analyzer_flags = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

lint: lint-format lint-shell lint-types lint-layout \
	$(addprefix lint/,$(product_c:=.tidy) $(other_c:=.tidy) $(other_cxx:=.tidy))

lint-format:
	cd $(srcdir) && clang-format --dry-run --Werror $(product_c) $(other_c) $(all_headers) \
		$(other_cxx)

lint-shell:
	cd $(srcdir) && shellcheck --external-sources $(scripts)

lint-layout:
	cd $(srcdir) && .ci/check-layers && doc/update-fields --check

lint-types:
	$(CC) -fsyntax-only -Wall -Wextra -Wconversion -Werror $(lint_flags) \
		$(addprefix $(srcdir)/,$(product_c))

lint/%.cpp.tidy: lint_flags = -isystem /usr/include/trilinos
lint/%.tidy: $(srcdir)/% $(addprefix $(srcdir)/,.clang-tidy $(all_headers))
	@output=$$(clang-tidy --quiet $< -- $(lint_flags) $(mpi_includes) \
		$(analyzer_flags) 2>&1) || \
		{ echo "$$output"; exit 1; }
	@$(MKDIR_P) $(@D) && touch $@

clean-local:
	rm -rf lint

.PHONY: lint lint-layout lint-format lint-shell lint-types
