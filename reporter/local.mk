# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources = \
	reporter/analysis/apportion.c reporter/analysis/apportion.h \
	reporter/analysis/call_tree.c reporter/analysis/call_tree.h \
	reporter/analysis/catalog.c reporter/analysis/catalog.h \
	reporter/analysis/comparison.c reporter/analysis/comparison.h \
	reporter/analysis/detail.c reporter/analysis/detail.h \
	reporter/analysis/digest.c reporter/analysis/digest.h \
	reporter/analysis/digest_format.h \
	reporter/analysis/digest_write.c \
	reporter/analysis/energy.c reporter/analysis/energy.h \
	reporter/analysis/filter.c reporter/analysis/filter.h \
	reporter/analysis/finding.c reporter/analysis/finding.h \
	reporter/analysis/finding_balance.c reporter/analysis/finding_balance.h \
	reporter/analysis/finding_stall.c reporter/analysis/finding_stall.h \
	reporter/analysis/findings.c reporter/analysis/findings.h \
	reporter/analysis/job.c reporter/analysis/job.h \
	reporter/analysis/labels.c reporter/analysis/labels.h \
	reporter/analysis/merge.c reporter/analysis/merge.h \
	reporter/analysis/network.c reporter/analysis/network.h \
	reporter/analysis/numbering.c reporter/analysis/numbering.h \
	reporter/analysis/period.c reporter/analysis/period.h \
	reporter/analysis/place.c reporter/analysis/place.h \
	reporter/analysis/portrait.c reporter/analysis/portrait.h \
	reporter/analysis/rank_groups.c reporter/analysis/rank_groups.h \
	reporter/analysis/rank_map.c reporter/analysis/rank_map.h \
	reporter/analysis/report.c reporter/analysis/report.h \
	reporter/analysis/rollup.c reporter/analysis/rollup.h \
	reporter/analysis/run.c reporter/analysis/run.h \
	reporter/analysis/samples.c reporter/analysis/samples.h \
	reporter/analysis/scua_row.c reporter/analysis/scua_row.h \
	reporter/analysis/slicing.c reporter/analysis/slicing.h \
	reporter/analysis/slicing_events.c \
	reporter/analysis/slicing_instants.c \
	reporter/analysis/slurm_energy.c reporter/analysis/slurm_energy.h \
	reporter/analysis/spells.c reporter/analysis/spells.h \
	reporter/analysis/stall.c reporter/analysis/stall.h \
	reporter/analysis/summary.c reporter/analysis/summary.h \
	reporter/analysis/sweep.c reporter/analysis/sweep.h \
	reporter/analysis/table.c reporter/analysis/table.h \
	reporter/analysis/tally.c reporter/analysis/tally.h \
	reporter/analysis/timeline.c reporter/analysis/timeline.h \
	reporter/analysis/traced_part.c reporter/analysis/traced_part.h \
	reporter/analysis/traced_rank.c reporter/analysis/traced_rank.h \
	reporter/analysis/traced_run.c reporter/analysis/traced_run.h \
	reporter/analysis/usage.c reporter/analysis/usage.h \
	reporter/analysis/worst.c reporter/analysis/worst.h \
	reporter/embed.h \
	reporter/page/page.c reporter/page/page.h \
	reporter/page/page_data.c reporter/page/page_data.h \
	reporter/page/page_traces.c \
	reporter/render/chart.c reporter/render/chart.h \
	reporter/render/comparison_text.c reporter/render/comparison_text.h \
	reporter/render/dump_writer.c reporter/render/dump_writer.h \
	reporter/render/grid.c reporter/render/grid.h \
	reporter/render/json.c reporter/render/json.h \
	reporter/render/output_file.c reporter/render/output_file.h \
	reporter/render/perfetto.c reporter/render/perfetto.h \
	reporter/render/readings_text.c reporter/render/readings_text.h \
	reporter/render/report_charts.c reporter/render/report_charts.h \
	reporter/render/report_html.c reporter/render/report_html.h \
	reporter/render/report_tables.c reporter/render/report_tables.h \
	reporter/render/summary_json.c reporter/render/summary_json.h \
	reporter/render/summary_text.c reporter/render/summary_text.h \
	reporter/render/text.c reporter/render/text.h \
	reporter/render/verdict.c reporter/render/verdict.h \
	reporter/render/worst_table.c reporter/render/worst_table.h \
	reporter/source/areas.c reporter/source/areas.h \
	reporter/source/cali.c reporter/source/cali.h \
	reporter/source/cali_files.c reporter/source/cali_files.h \
	reporter/source/cali_record.c reporter/source/cali_record.h \
	reporter/source/cali_tree.c reporter/source/cali_tree.h \
	reporter/source/catalog_file.c reporter/source/catalog_file.h \
	reporter/source/code_files.c reporter/source/code_files.h \
	reporter/source/copy.c reporter/source/copy.h \
	reporter/source/dump_file.c reporter/source/dump_file.h \
	reporter/source/dump_jobs.c \
	reporter/source/dump_layout.c reporter/source/dump_layout.h \
	reporter/source/dump_scua.c \
	reporter/source/dump_values.c reporter/source/dump_values.h \
	reporter/source/inputs.c reporter/source/inputs.h \
	reporter/source/job_builder.c reporter/source/job_builder.h \
	reporter/source/json_steps.c reporter/source/json_steps.h \
	reporter/source/lines.c reporter/source/lines.h \
	reporter/source/portraits.c reporter/source/portraits.h \
	reporter/source/records.c reporter/source/records.h \
	reporter/source/sacct_row.c reporter/source/sacct_row.h \
	reporter/source/slurm_cluster.h \
	reporter/source/slurm_terms.c reporter/source/slurm_terms.h \
	reporter/source/symbols.c reporter/source/symbols.h \
	reporter/source/trace_files.c reporter/source/trace_files.h

reporter_slurm_sources = \
	reporter/source/admin_comment.c reporter/source/admin_comment.h \
	reporter/source/libslurm.c reporter/source/libslurm.h \
	reporter/source/prompt_socket.c reporter/source/prompt_socket.h \
	reporter/source/slurm_cluster.c \
	reporter/source/slurm_compat.h \
	reporter/source/slurm_sql.c reporter/source/slurm_sql.h \
	reporter/source/slurmdb.c reporter/source/slurmdb.h \
	reporter/source/slurmdb_private.h \
	reporter/store/digest_pass.c reporter/store/digest_pass.h \
	reporter/store/merge_job.c reporter/store/merge_job.h \
	reporter/store/merge_pass.c reporter/store/merge_pass.h \
	reporter/store/migrate.c reporter/store/migrate.h \
	reporter/store/parts.c reporter/store/parts.h \
	reporter/store/purge.c reporter/store/purge.h \
	reporter/store/summaries.c reporter/store/summaries.h

noinst_LIBRARIES += libreporter.a
libreporter_a_SOURCES = $(reporter_sources)
# Slurm's come first, or another library's -L could lead to the system's libslurm.
reporter_libs = $(SLURM_LIBS) $(schema_libs) $(JSON_LIBS) $(PCRE2_LIBS) $(CAIRO_LIBS) $(DW_LIBS) $(ELF_LIBS) $(NCURSES_LIBS) \
	-ldl -lcsv

bin_PROGRAMS = workviz
workviz_SOURCES = \
	reporter/cli/classify.c \
	reporter/cli/command.c reporter/cli/command.h \
	reporter/cli/diff.c \
	reporter/cli/dump.c \
	reporter/cli/feed.c reporter/cli/feed.h \
	reporter/cli/feed_slurm.h \
	reporter/cli/job.h \
	reporter/cli/main.c \
	reporter/cli/present.c reporter/cli/present.h \
	reporter/cli/progress.c reporter/cli/progress.h \
	reporter/cli/report.c \
	reporter/cli/run.c \
	reporter/cli/selection.c reporter/cli/selection.h \
	reporter/cli/show.c reporter/cli/show.h \
	reporter/cli/version.c reporter/cli/version.h \
	reporter/cli/worst.c \
	reporter/scua/groups.c reporter/scua/groups.h \
	reporter/scua/kept_dump.c reporter/scua/kept_dump.h \
	reporter/scua/main.c \
	reporter/scua/options.c reporter/scua/options.h \
	reporter/scua/tables.c reporter/scua/tables.h \
	reporter/top/frame.c reporter/top/frame.h \
	reporter/top/gauges.c reporter/top/gauges.h \
	reporter/top/link.c reporter/top/link.h \
	reporter/top/live_board.c reporter/top/live_board.h \
	reporter/top/live_step.c reporter/top/live_step.h \
	reporter/top/probe.c reporter/top/probe.h \
	reporter/top/running_job.c reporter/top/running_job.h \
	reporter/top/scene.c reporter/top/scene.h \
	reporter/top/screen.c reporter/top/screen.h \
	reporter/top/snapshot.c reporter/top/snapshot.h \
	reporter/top/step_view.c reporter/top/step_view.h \
	reporter/top/top.c

workviz_slurm_sources = \
	reporter/cli/db.c \
	reporter/cli/feed_slurm.c \
	reporter/cli/job.c \
	reporter/cli/merge.c \
	reporter/doctor/checkup.c reporter/doctor/checkup.h \
	reporter/doctor/database.c \
	reporter/doctor/main.c \
	reporter/doctor/node.c \
	reporter/doctor/plugin.c \
	reporter/doctor/probe.c \
	reporter/doctor/slurm.c

if WITH_SLURM
reporter_sources += $(reporter_slurm_sources)
workviz_SOURCES += $(workviz_slurm_sources)
else
workviz_SOURCES += reporter/cli/without_slurm.c
endif

workviz_LDADD = libreporter.a libschema.a $(reporter_libs)

# What EMBED_TEXT builds in.
embedded_files = $(sql_files) $(srcdir)/etc/catalog.yaml $(srcdir)/reporter/render/report.css
reporter/store/migrate.$(OBJEXT) reporter/source/catalog_file.$(OBJEXT) \
	reporter/render/report_html.$(OBJEXT): $(embedded_files)
EXTRA_DIST += reporter/render/report.css
