# SPDX-License-Identifier: GPL-2.0-or-later
ACLOCAL_AMFLAGS = -I .autotools

AM_CPPFLAGS = -I$(top_srcdir) -include config.h -D_GNU_SOURCE \
	-DPKGLIBDIR='"$(pkglibdir)"' -DSYSCONFDIR='"$(sysconfdir)"' \
	-DPKGDATADIR='"$(pkgdatadir)"' -DSBINDIR='"$(sbindir)"' -DTOP_SRCDIR='"$(abs_top_srcdir)"' \
	$(GLIB_CFLAGS) $(YAML_CFLAGS) $(ZSTD_CFLAGS) $(XXHASH_CFLAGS) $(MYSQL_CFLAGS) $(JSON_CFLAGS) \
	$(PCRE2_CFLAGS) $(CAIRO_CFLAGS) $(DW_CFLAGS) $(ELF_CFLAGS) $(NCURSES_CFLAGS) $(ICU_CFLAGS) \
	$(MHD_CFLAGS) $(CURL_CFLAGS) $(MUNGE_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wconversion -Wshadow $(WERROR)

EXTRA_DIST = README.md .ci .clang-format .clang-tidy doc tests/fixtures tests/install
CLEANFILES =
noinst_LIBRARIES =

include schema/local.mk
include spank/local.mk
include reporter/local.mk
include etc/local.mk
include tests/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
include .ci/local.mk

# These hold paths, so they are rebuilt when configure has run.
$(libschema_a_OBJECTS) $(workviz_la_OBJECTS) $(workviz_OBJECTS): config.status

# A folder in EXTRA_DIST is copied from the build tree too.
dist-hook:
	find $(distdir) \( -name .deps -o -name .libs -o -name .dirstamp -o -name '*.o' -o -name '*.lo' \) \
		-prune -exec rm -rf {} +

install-data-hook:
	rm -f $(DESTDIR)$(pkglibdir)/libworkviz-*.la $(DESTDIR)$(slurmplugindir)/workviz.la

install-exec-hook:
	cd $(DESTDIR)$(bindir) && for name in scua scua.py; do rm -f $$name; $(LN_S) workviz $$name; done

uninstall-hook:
	rm -f $(DESTDIR)$(bindir)/scua $(DESTDIR)$(bindir)/scua.py
	rm -f $(DESTDIR)$(pkglibdir)/libworkviz-*.so $(DESTDIR)$(slurmplugindir)/workviz.so
