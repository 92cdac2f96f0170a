# SPDX-License-Identifier: GPL-2.0-or-later
reporter_sources += \
	reporter/read/caliper/cali.c reporter/read/caliper/cali.h \
	reporter/read/caliper/cali_files.c reporter/read/caliper/cali_files.h \
	reporter/read/caliper/cali_record.c reporter/read/caliper/cali_record.h \
	reporter/read/caliper/cali_tree.c reporter/read/caliper/cali_tree.h \
	reporter/read/catalog/areas.c reporter/read/catalog/areas.h \
	reporter/read/catalog/catalog_file.c reporter/read/catalog/catalog_file.h \
	reporter/read/catalog/code_files.c reporter/read/catalog/code_files.h \
	reporter/read/catalog/spellings.c reporter/read/catalog/spellings.h \
	reporter/read/copy/copy.c reporter/read/copy/copy.h \
	reporter/read/copy/delivery.c reporter/read/copy/delivery.h \
	reporter/read/copy/inputs.c reporter/read/copy/inputs.h \
	reporter/read/copy/json_steps.c reporter/read/copy/json_steps.h \
	reporter/read/dump/dump_file.c reporter/read/dump/dump_file.h \
	reporter/read/dump/dump_jobs.c \
	reporter/read/dump/dump_layout.c reporter/read/dump/dump_layout.h \
	reporter/read/dump/dump_scua.c \
	reporter/read/dump/dump_values.c reporter/read/dump/dump_values.h \
	reporter/read/dump/job_runs.c reporter/read/dump/job_runs.h \
	reporter/read/dump/sacct_row.c reporter/read/dump/sacct_row.h \
	reporter/read/dump/sacct_rows.c reporter/read/dump/sacct_rows.h \
	reporter/read/dump/surplus.c reporter/read/dump/surplus.h \
	reporter/read/slurm/slurm_terms.c reporter/read/slurm/slurm_terms.h \
	reporter/read/symbols/late_names.c reporter/read/symbols/late_names.h \
	reporter/read/text/delimiter.c reporter/read/text/delimiter.h \
	reporter/read/text/lines.c reporter/read/text/lines.h \
	reporter/read/text/records.c reporter/read/text/records.h

reporter_slurm_sources += \
	reporter/read/slurm/admin_comment.c reporter/read/slurm/admin_comment.h \
	reporter/read/slurm/controller.c reporter/read/slurm/controller.h \
	reporter/read/slurm/libslurm.c reporter/read/slurm/libslurm.h \
	reporter/read/slurm/prompt_socket.c reporter/read/slurm/prompt_socket.h \
	reporter/read/slurm/roles.c reporter/read/slurm/roles.h \
	reporter/read/slurm/slurm_compat.h \
	reporter/read/slurm/slurm_sql.c reporter/read/slurm/slurm_sql.h \
	reporter/read/slurm/slurm_sql_private.h \
	reporter/read/slurm/slurm_sql_rows.c \
	reporter/read/slurm/slurmdb.c reporter/read/slurm/slurmdb.h \
	reporter/read/slurm/slurmdb_private.h

reporter/read/catalog/catalog_file.$(OBJEXT): $(embedded_files)
embedded_files += $(srcdir)/etc/catalog.yaml
