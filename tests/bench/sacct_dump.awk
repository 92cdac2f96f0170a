# SPDX-License-Identifier: GPL-2.0-or-later
# Prints `rows` rows of sacct -P: jobs of 900 users, each with a script and one to three steps.
function pick(list,    items) { return items[1 + int(rand() * split(list, items))] }
function stamp(time) { return strftime("%Y-%m-%dT%H:%M:%S", time, 1) }

function row(id, name, user, nodes, tasks, start, seconds) {
    printf "%s|%s|%s|%s|%s|%d|%d|%s|%s|%s|%02d:%02d:%02d|COMPLETED|%d|cpu=%d,mem=%dG,node=%d\n",
        id, name, user, account, user ? "standard" : "", nodes, nodes * 128, tasks,
        stamp(start), stamp(start + seconds), seconds / 3600, seconds / 60 % 60, seconds % 60,
        nodes * seconds * watts, nodes * 128, nodes * 222, nodes
    rows--
}

BEGIN {
    srand(1)
    print "JobID|JobName|User|Account|Partition|NNodes|NCPUS|NTasks|Start|End|Elapsed|State|" \
        "ConsumedEnergyRaw|AllocTRES"
    for (now = 1772323200; rows > 0; now += int(rand() * 10)) {
        job++
        user = int(rand() * 900)
        account = "e" user % 80
        nodes = pick("1 1 1 2 4 8 16 64")
        seconds = 60 + int(rand() * 40000)
        watts = 300 + int(rand() * 200)
        steps = pick("1 1 2 3")
        each = int((seconds - 4) / steps)
        program = pick("lmp vasp_std gmx_mpi cp2k.psmp pw.x a.out python nemo simpleFoam castep.mpi")
        row(job, "job" user, "u" user, nodes, "", now, seconds)
        row(job ".batch", "batch", "", 1, 1, now, seconds)
        for (step = 0; step < steps; step++)
            row(job "." step, program, "", nodes, nodes * 128, now + 2 + step * each, each)
    }
}
