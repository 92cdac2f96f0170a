# SPDX-License-Identifier: GPL-2.0-or-later
# The page, Perfetto's JSON and diff for a real program, from its folder and from the database.
load ../page/helpers
load helpers

# bats test_tags=heavy
@test "LAMMPS, traced, gives a page with every view, and a plainer one from the database" {
    batch -N2 -n2 <<'SCRIPT'
sed 's/^run.*/run 500/' /usr/share/lammps/examples/melt/in.melt >in.melt
srun --workviz=trace --workviz-output=copy --workviz-wait=30 lmp -log none -screen none -in in.melt
srun --workviz --workviz-output=none imbalanced once 1 1
SCRIPT
    workviz show copy --html copy.html
    browse cluster copy.html folder
    json=$(workviz show copy --format perfetto | jq '[.traceEvents[] | select(.name == "MPI_Send").pid] | unique')
    holds '. == [0, 1]'

    summarise 2
    workviz job "$job.0" --html job.html
    browse cluster job.html database
    json=$(workviz diff copy "$job.0" --format json)
    holds '.changes.lost_seconds | . != null and fabs < 1e-6'
    json=$(workviz diff "$job.0" "$job.1" --format json)
    holds '.after.culprits[0].rank == 1 and .changes.elapsed_seconds != null and (.places | any(.name | contains("imbalanced.c")))'
}
