# SPDX-License-Identifier: GPL-2.0-or-later
# For tests/bench/site.bash and tests/cluster/limits.bats.
EXTRA_PROGRAMS += fill-spool
fill_spool_SOURCES = tests/bench/fill_spool.c
fill_spool_LDADD = libschema.a $(schema_libs)
test_programs += fill-spool

EXTRA_PROGRAMS += plumbing-cost
plumbing_cost_SOURCES = tests/bench/plumbing.c
plumbing_cost_LDADD = libreporter.a libschema.a $(reporter_libs)
