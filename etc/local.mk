# SPDX-License-Identifier: GPL-2.0-or-later
EXTRA_DIST += etc/demo etc/sandbox etc/lib etc/packaging etc/systemd etc/plugstack.conf
dist_pkgdata_DATA = etc/alerts.yaml etc/catalog.yaml etc/letter.txt etc/nginx.conf etc/workviz.yaml
dist_doc_DATA = README.md NEWS

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = etc/completion/workviz

man_MANS = man/workviz.1 man/scua.1 man/workviz.yaml.5
if WITH_SLURM
man_MANS += man/workviz-node.8 man/workviz-serve.8 man/spank_workviz.8
pkgdata_DATA = configured/plugstack.conf
systemdsystemunit_DATA = $(addprefix configured/systemd/,$(notdir $(wildcard $(srcdir)/etc/systemd/*)))
endif
CLEANFILES += $(man_MANS) $(pkgdata_DATA) $(systemdsystemunit_DATA)

# These are written for the default prefix, so that they can be read and checked as they stand.
configured/%: $(srcdir)/etc/% config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|/usr/local/bin/|$(bindir)/|g; t' \
		-e 's|/usr/local/sbin/|$(sbindir)/|g; t' -e 's|/usr/local/lib/|$(libdir)/|g' $< >$@

# The options come from the programs' own --help, and the keys from the samples.
man/%: $(srcdir)/doc/man/% $(srcdir)/etc/lib/make-man.sh config.status
	$(AM_V_GEN)$(MKDIR_P) man && VERSION=$(VERSION) SYSCONFDIR=$(sysconfdir) DOCDIR=$(docdir) \
		SRCDIR=$(srcdir) bash $(srcdir)/etc/lib/make-man.sh $< >$@.draft && mv $@.draft $@
man/workviz.1 man/scua.1 man/workviz-serve.8: workviz$(EXEEXT)
man/workviz-node.8: workviz-node$(EXEEXT)
man/workviz.yaml.5: etc/workviz.yaml
man/spank_workviz.8: configured/plugstack.conf

manual_pages = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.png)
install-data-local:
	$(MKDIR_P) $(DESTDIR)$(docdir)/doc && $(INSTALL_DATA) $(manual_pages) $(DESTDIR)$(docdir)/doc
uninstall-local:
	rm -f $(addprefix $(DESTDIR)$(docdir)/doc/,$(notdir $(manual_pages)))
