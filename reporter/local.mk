# SPDX-License-Identifier: GPL-2.0-or-later
# Each folder lists its own sources: for the library or the commands, and with Slurm or always.
reporter_sources =
reporter_slurm_sources =
workviz_sources = reporter/main.c
workviz_slurm_sources =
embedded_files = $(sql_files)

include reporter/model/local.mk
include reporter/findings/local.mk
include reporter/merge/local.mk
include reporter/timeline/local.mk
include reporter/usage/local.mk
include reporter/read/local.mk
include reporter/store/local.mk
include reporter/query/local.mk
include reporter/render/local.mk
include reporter/page/local.mk
include reporter/command/local.mk
include reporter/cli/local.mk
include reporter/top/local.mk
include reporter/doctor/local.mk
include reporter/scua/local.mk
include reporter/serve/local.mk
include reporter/advise/local.mk

if WITH_SLURM
reporter_sources += $(reporter_slurm_sources)
workviz_sources += $(workviz_slurm_sources)
else
workviz_sources += reporter/cli/without_slurm.c
endif

noinst_LIBRARIES += libreporter.a
libreporter_a_SOURCES = $(reporter_sources)
reporter_libs = $(schema_libs) $(JSON_LIBS) $(PCRE2_LIBS) $(CAIRO_LIBS) \
	$(ICU_LIBS) $(NCURSES_LIBS) -ldl -lcsv

server_libs = $(MHD_LIBS) $(CURL_LIBS) $(MUNGE_LIBS)
bin_PROGRAMS = workviz
workviz_SOURCES = $(workviz_sources)
workviz_LDADD = libreporter.a libschema.a $(reporter_libs) $(server_libs)
