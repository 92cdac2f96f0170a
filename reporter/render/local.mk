# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/render/chart.c reporter/render/chart.h \
	reporter/render/comparison_text.c reporter/render/comparison_text.h \
	reporter/render/dump_writer.c reporter/render/dump_writer.h \
	reporter/render/grid.c reporter/render/grid.h \
	reporter/render/job_text.c reporter/render/job_text.h \
	reporter/render/output_file.c reporter/render/output_file.h \
	reporter/render/paragraph.c reporter/render/paragraph.h \
	reporter/render/perfetto.c reporter/render/perfetto.h \
	reporter/render/readings_text.c reporter/render/readings_text.h \
	reporter/render/report_charts.c reporter/render/report_charts.h \
	reporter/render/report_html.c reporter/render/report_html.h \
	reporter/render/report_tables.c reporter/render/report_tables.h \
	reporter/render/steps.c reporter/render/steps.h \
	reporter/render/summary_text.c reporter/render/summary_text.h \
	reporter/render/use_text.c reporter/render/use_text.h \
	reporter/render/verdict.c reporter/render/verdict.h \
	reporter/render/worst_table.c reporter/render/worst_table.h

reporter/render/report_html.$(OBJEXT): $(embedded_files)
embedded_files += $(srcdir)/reporter/render/report.css
EXTRA_DIST += reporter/render/report.css
