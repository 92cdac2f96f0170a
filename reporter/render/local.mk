# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/render/chart.c reporter/render/chart.h \
	reporter/render/comparison_text.c reporter/render/comparison_text.h \
	reporter/render/document.c reporter/render/document.h \
	reporter/render/dump_writer.c reporter/render/dump_writer.h \
	reporter/render/grid.c reporter/render/grid.h \
	reporter/render/job_list_table.c reporter/render/job_list_table.h \
	reporter/render/job_text.c reporter/render/job_text.h \
	reporter/render/links.h \
	reporter/render/node_table.c reporter/render/node_table.h \
	reporter/render/output_file.c reporter/render/output_file.h \
	reporter/render/overview_text.c reporter/render/overview_text.h \
	reporter/render/paragraph.c reporter/render/paragraph.h \
	reporter/render/perfetto.c reporter/render/perfetto.h \
	reporter/render/readings_text.c reporter/render/readings_text.h \
	reporter/render/report_charts.c reporter/render/report_charts.h \
	reporter/render/report_document.c reporter/render/report_document.h \
	reporter/render/report_tables.c reporter/render/report_tables.h \
	reporter/render/scaling_text.c reporter/render/scaling_text.h \
	reporter/render/steps.c reporter/render/steps.h \
	reporter/render/summary_text.c reporter/render/summary_text.h \
	reporter/render/use_text.c reporter/render/use_text.h \
	reporter/render/verdict.c reporter/render/verdict.h \
	reporter/render/worst_table.c reporter/render/worst_table.h

reporter/render/document.$(OBJEXT) reporter/render/libsanitized_a-document.$(OBJEXT): $(embedded_files)
embedded_files += $(srcdir)/reporter/render/document.css $(srcdir)/reporter/render/site.css \
	$(srcdir)/reporter/page/sorting.js
EXTRA_DIST += reporter/render/document.css reporter/render/site.css
