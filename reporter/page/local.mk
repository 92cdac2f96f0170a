# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/page/page.c reporter/page/page.h \
	reporter/page/page_data.c reporter/page/page_data.h \
	reporter/page/page_traces.c

# The page's source, which page.c builds in. Only lint and the tests need Node.js.
page_files = $(wildcard $(addprefix $(srcdir)/reporter/page/*.,js css html))
reporter/page/page.$(OBJEXT) reporter/page/libsanitized_a-page.$(OBJEXT): $(page_files)
EXTRA_DIST += reporter/page tests/page

lint: lint-page
lint-page:
	cd $(srcdir) && tests/page/tools && export PATH="$$PWD/build/npm/node_modules/.bin:$$PATH" && \
		eslint --config tests/page/eslint.config.js --max-warnings 0 . && tsc --project reporter/page
.PHONY: lint-page

# For the page's tests and benchmark.
make-parts: $(srcdir)/tests/page/make_parts.c libschema.a
	$(AM_V_CCLD)$(COMPILE) -o $@ $< libschema.a $(schema_libs)
test-programs: make-parts
CLEANFILES += make-parts
