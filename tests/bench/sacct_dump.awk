# SPDX-License-Identifier: GPL-2.0-or-later
# Prints `rows` rows of sacct -P: jobs of 900 users, each with a script and one to three steps.
function pick(list,    items) { return items[1 + int(rand() * split(list, items))] }
function stamp(time) { return strftime("%Y-%m-%dT%H:%M:%S", time, 1) }

function clock(seconds) {
    return sprintf("%s%02d:%02d:%02d", seconds >= 86400 ? int(seconds / 86400) "-" : "",
        seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

function row(id, name, user, nodes, tasks, start, seconds,    cpu) {
    cpu = clock(name == "batch" ? 1 : int(nodes * 128 * seconds * busy))
    printf "%s|%s|%s|%s|%s|%d|%d|%d|%s|%s|%s|%s|COMPLETED|%d|cpu=%d,mem=%dG,node=%d|%s|%s|%s\n",
        id, name, user, account, user ? "standard" : "", nodes, nodes * 128, nodes * 128, tasks,
        stamp(start), stamp(start + seconds), clock(seconds),
        nodes * seconds * watts, nodes * 128, nodes * 222, nodes, user ? "1-00:00:00" : "", cpu,
        user ? "" : "cpu=" cpu ",energy=0,fs/disk=123456789,mem=" int(tasks * 900 * busy) "M,pages=0,vmem=" tasks * 2 "G"
    rows--
}

BEGIN {
    srand(1)
    print "JobID|JobName|User|Account|Partition|NNodes|NCPUS|ReqCPUS|NTasks|Start|End|Elapsed|State|" \
        "ConsumedEnergyRaw|AllocTRES|Timelimit|TotalCPU|TRESUsageInTot"
    for (now = 1772323200; rows > 0; now += int(rand() * 10)) {
        job++
        user = int(rand() * 900)
        account = "e" user % 80
        nodes = pick("1 1 1 2 4 8 16 64")
        seconds = 60 + int(rand() * 40000)
        watts = 300 + int(rand() * 200)
        busy = 0.2 + 0.8 * rand()
        steps = pick("1 1 2 3")
        each = int((seconds - 4) / steps)
        program = pick("lmp vasp_std gmx_mpi cp2k.psmp pw.x a.out python nemo simpleFoam castep.mpi")
        row(job, "job" user, "u" user, nodes, "", now, seconds)
        row(job ".batch", "batch", "", 1, 1, now, seconds)
        for (step = 0; step < steps; step++)
            row(job "." step, program, "", nodes, nodes * 128, now + 2 + step * each, each)
    }
}
