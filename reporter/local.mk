# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources = \
	reporter/analysis/apportion.c reporter/analysis/apportion.h \
	reporter/analysis/catalog.c reporter/analysis/catalog.h \
	reporter/analysis/job.c reporter/analysis/job.h \
	reporter/analysis/labels.c reporter/analysis/labels.h \
	reporter/analysis/merge.c reporter/analysis/merge.h \
	reporter/analysis/period.c reporter/analysis/period.h \
	reporter/analysis/report.c reporter/analysis/report.h \
	reporter/analysis/rollup.c reporter/analysis/rollup.h \
	reporter/analysis/run.c reporter/analysis/run.h \
	reporter/analysis/samples.c reporter/analysis/samples.h \
	reporter/analysis/summary.c reporter/analysis/summary.h \
	reporter/analysis/table.c reporter/analysis/table.h \
	reporter/analysis/tally.c reporter/analysis/tally.h \
	reporter/analysis/usage.c reporter/analysis/usage.h \
	reporter/embed.h \
	reporter/render/grid.c reporter/render/grid.h \
	reporter/render/json.c reporter/render/json.h \
	reporter/render/report_tables.c reporter/render/report_tables.h \
	reporter/render/summary_json.c reporter/render/summary_json.h \
	reporter/render/summary_text.c reporter/render/summary_text.h \
	reporter/render/text.c reporter/render/text.h \
	reporter/source/areas.c reporter/source/areas.h \
	reporter/source/catalog_file.c reporter/source/catalog_file.h \
	reporter/source/libslurm.c reporter/source/libslurm.h \
	reporter/source/lines.c reporter/source/lines.h \
	reporter/source/records.c reporter/source/records.h \
	reporter/source/slurm_terms.c reporter/source/slurm_terms.h \
	reporter/source/slurmdb.c reporter/source/slurmdb.h \
	reporter/store/merge_job.c reporter/store/merge_job.h \
	reporter/store/merge_pass.c reporter/store/merge_pass.h \
	reporter/store/migrate.c reporter/store/migrate.h \
	reporter/store/parts.c reporter/store/parts.h \
	reporter/store/summaries.c reporter/store/summaries.h

noinst_LIBRARIES += libreporter.a
libreporter_a_SOURCES = $(reporter_sources)
reporter_libs = $(schema_libs) $(JSON_LIBS) $(PCRE2_LIBS) -lcsv -lslurm

bin_PROGRAMS = workviz
workviz_SOURCES = \
	reporter/cli/command.c reporter/cli/command.h \
	reporter/cli/db.c \
	reporter/cli/job.c \
	reporter/cli/main.c \
	reporter/cli/merge.c \
	reporter/cli/report.c \
	reporter/cli/selection.c reporter/cli/selection.h

workviz_LDADD = libreporter.a libschema.a $(reporter_libs)

# What EMBED_TEXT builds in.
reporter/store/migrate.$(OBJEXT): $(sql_files)
reporter/source/catalog_file.$(OBJEXT): $(srcdir)/etc/catalog.yaml
