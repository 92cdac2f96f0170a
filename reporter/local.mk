# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources = \
	reporter/embed.h \
	reporter/analysis/comparison.c reporter/analysis/comparison.h \
	reporter/analysis/job.c reporter/analysis/job.h \
	reporter/analysis/period.c reporter/analysis/period.h \
	reporter/analysis/place.c reporter/analysis/place.h \
	reporter/analysis/portrait.c reporter/analysis/portrait.h \
	reporter/analysis/summary.c reporter/analysis/summary.h \
	reporter/analysis/detail/call_tree.c reporter/analysis/detail/call_tree.h \
	reporter/analysis/detail/detail.c reporter/analysis/detail/detail.h \
	reporter/analysis/detail/rank_groups.c reporter/analysis/detail/rank_groups.h \
	reporter/analysis/detail/rank_map.c reporter/analysis/detail/rank_map.h \
	reporter/analysis/detail/slicing.c reporter/analysis/detail/slicing.h \
	reporter/analysis/detail/slicing_events.c \
	reporter/analysis/detail/slicing_instants.c \
	reporter/analysis/digest/digest.c reporter/analysis/digest/digest.h \
	reporter/analysis/digest/digest_format.h \
	reporter/analysis/digest/digest_write.c \
	reporter/analysis/findings/finding.c reporter/analysis/findings/finding.h \
	reporter/analysis/findings/finding_balance.c reporter/analysis/findings/finding_balance.h \
	reporter/analysis/findings/finding_crowding.c reporter/analysis/findings/finding_crowding.h \
	reporter/analysis/findings/finding_stall.c reporter/analysis/findings/finding_stall.h \
	reporter/analysis/findings/findings.c reporter/analysis/findings/findings.h \
	reporter/analysis/findings/stall.c reporter/analysis/findings/stall.h \
	reporter/analysis/merge/energy.c reporter/analysis/merge/energy.h \
	reporter/analysis/merge/merge.c reporter/analysis/merge/merge.h \
	reporter/analysis/merge/network.c reporter/analysis/merge/network.h \
	reporter/analysis/merge/old_summary.c reporter/analysis/merge/old_summary.h \
	reporter/analysis/merge/reason.c reporter/analysis/merge/reason.h \
	reporter/analysis/merge/rollup.c reporter/analysis/merge/rollup.h \
	reporter/analysis/merge/run.c reporter/analysis/merge/run.h \
	reporter/analysis/merge/run_blame.c \
	reporter/analysis/merge/run_private.h \
	reporter/analysis/merge/step_total.c reporter/analysis/merge/step_total.h \
	reporter/analysis/merge/suspensions.c reporter/analysis/merge/suspensions.h \
	reporter/analysis/merge/timeline.c reporter/analysis/merge/timeline.h \
	reporter/analysis/traces/spells.c reporter/analysis/traces/spells.h \
	reporter/analysis/traces/sweep.c reporter/analysis/traces/sweep.h \
	reporter/analysis/traces/traced_part.c reporter/analysis/traces/traced_part.h \
	reporter/analysis/traces/traced_rank.c reporter/analysis/traces/traced_rank.h \
	reporter/analysis/traces/traced_run.c reporter/analysis/traces/traced_run.h \
	reporter/analysis/usage/apportion.c reporter/analysis/usage/apportion.h \
	reporter/analysis/usage/catalog.c reporter/analysis/usage/catalog.h \
	reporter/analysis/usage/claims.c reporter/analysis/usage/claims.h \
	reporter/analysis/usage/filter.c reporter/analysis/usage/filter.h \
	reporter/analysis/usage/labels.c reporter/analysis/usage/labels.h \
	reporter/analysis/usage/numbering.c reporter/analysis/usage/numbering.h \
	reporter/analysis/usage/placement.c reporter/analysis/usage/placement.h \
	reporter/analysis/usage/report.c reporter/analysis/usage/report.h \
	reporter/analysis/usage/samples.c reporter/analysis/usage/samples.h \
	reporter/analysis/usage/scua_row.c reporter/analysis/usage/scua_row.h \
	reporter/analysis/usage/sharing.c reporter/analysis/usage/sharing.h \
	reporter/analysis/usage/table.c reporter/analysis/usage/table.h \
	reporter/analysis/usage/tally.c reporter/analysis/usage/tally.h \
	reporter/analysis/usage/usage.c reporter/analysis/usage/usage.h \
	reporter/analysis/usage/worst.c reporter/analysis/usage/worst.h \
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
	reporter/source/debug_info.c reporter/source/debug_info.h \
	reporter/source/job_builder.c reporter/source/job_builder.h \
	reporter/source/resized.c reporter/source/resized.h \
	reporter/source/symbols.c reporter/source/symbols.h \
	reporter/source/caliper/cali.c reporter/source/caliper/cali.h \
	reporter/source/caliper/cali_files.c reporter/source/caliper/cali_files.h \
	reporter/source/caliper/cali_record.c reporter/source/caliper/cali_record.h \
	reporter/source/caliper/cali_tree.c reporter/source/caliper/cali_tree.h \
	reporter/source/catalog/areas.c reporter/source/catalog/areas.h \
	reporter/source/catalog/catalog_file.c reporter/source/catalog/catalog_file.h \
	reporter/source/catalog/code_files.c reporter/source/catalog/code_files.h \
	reporter/source/catalog/spellings.c reporter/source/catalog/spellings.h \
	reporter/source/copy/copy.c reporter/source/copy/copy.h \
	reporter/source/copy/delivery.c reporter/source/copy/delivery.h \
	reporter/source/copy/inputs.c reporter/source/copy/inputs.h \
	reporter/source/copy/json_steps.c reporter/source/copy/json_steps.h \
	reporter/source/copy/portraits.c reporter/source/copy/portraits.h \
	reporter/source/copy/trace_files.c reporter/source/copy/trace_files.h \
	reporter/source/dump/dump_file.c reporter/source/dump/dump_file.h \
	reporter/source/dump/dump_jobs.c \
	reporter/source/dump/dump_layout.c reporter/source/dump/dump_layout.h \
	reporter/source/dump/dump_scua.c \
	reporter/source/dump/dump_values.c reporter/source/dump/dump_values.h \
	reporter/source/dump/job_runs.c reporter/source/dump/job_runs.h \
	reporter/source/dump/sacct_row.c reporter/source/dump/sacct_row.h \
	reporter/source/dump/sacct_rows.c reporter/source/dump/sacct_rows.h \
	reporter/source/dump/surplus.c reporter/source/dump/surplus.h \
	reporter/source/slurm/slurm_cluster.h \
	reporter/source/slurm/slurm_terms.c reporter/source/slurm/slurm_terms.h \
	reporter/source/text/lines.c reporter/source/text/lines.h \
	reporter/source/text/records.c reporter/source/text/records.h

reporter_slurm_sources = \
	reporter/source/slurm/admin_comment.c reporter/source/slurm/admin_comment.h \
	reporter/source/slurm/controller.c reporter/source/slurm/controller.h \
	reporter/source/slurm/libslurm.c reporter/source/slurm/libslurm.h \
	reporter/source/slurm/prompt_socket.c reporter/source/slurm/prompt_socket.h \
	reporter/source/slurm/slurm_cluster.c \
	reporter/source/slurm/slurm_compat.h \
	reporter/source/slurm/slurm_sql.c reporter/source/slurm/slurm_sql.h \
	reporter/source/slurm/slurmdb.c reporter/source/slurm/slurmdb.h \
	reporter/source/slurm/slurmdb_private.h \
	reporter/store/account_lists.c reporter/store/account_lists.h \
	reporter/store/accounts.c reporter/store/accounts.h \
	reporter/store/charges.c reporter/store/charges.h \
	reporter/store/comment_field.c reporter/store/comment_field.h \
	reporter/store/digest_pass.c reporter/store/digest_pass.h \
	reporter/store/match.c reporter/store/match.h \
	reporter/store/merge_crew.c reporter/store/merge_crew.h \
	reporter/store/merge_job.c reporter/store/merge_job.h \
	reporter/store/merge_pass.c reporter/store/merge_pass.h \
	reporter/store/migrate.c reporter/store/migrate.h \
	reporter/store/parts.c reporter/store/parts.h \
	reporter/store/password.c reporter/store/password.h \
	reporter/store/purge.c reporter/store/purge.h \
	reporter/store/recount.c reporter/store/recount.h \
	reporter/store/slurm_rights.c reporter/store/slurm_rights.h \
	reporter/store/summaries.c reporter/store/summaries.h

noinst_LIBRARIES += libreporter.a
libreporter_a_SOURCES = $(reporter_sources)
reporter_libs = $(schema_libs) $(JSON_LIBS) $(PCRE2_LIBS) $(CAIRO_LIBS) $(DW_LIBS) $(ELF_LIBS) $(ICU_LIBS) \
	$(NCURSES_LIBS) -ldl -lcsv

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
reporter/store/migrate.$(OBJEXT) reporter/source/catalog/catalog_file.$(OBJEXT) \
	reporter/render/report_html.$(OBJEXT): $(embedded_files)
EXTRA_DIST += reporter/render/report.css
