# The page's source, which page.c builds in. Only lint and the tests need Node.js.

page_files = $(wildcard $(addprefix $(srcdir)/reporter/page/*.,js css html))
reporter/page/page.$(OBJEXT) reporter/page/libsanitized_a-page.$(OBJEXT): $(page_files)
EXTRA_DIST += reporter/page package.json package-lock.json eslint.config.js tsconfig.json tests/page

lint: lint-page
lint-page:
	cd $(srcdir) && tests/page/tools && node_modules/.bin/eslint --max-warnings 0 . && \
		node_modules/.bin/tsc
.PHONY: lint-page

# For the page's tests and benchmark.
make-parts: $(srcdir)/tests/page/make_parts.c libschema.a
	$(AM_V_CCLD)$(COMPILE) -o $@ $< libschema.a $(schema_libs)
test-programs: make-parts
CLEANFILES += make-parts
