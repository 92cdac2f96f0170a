# SPDX-License-Identifier: GPL-2.0-or-later
# A step gets what it had of its job, however Slurm's rows put it.
load helpers

# rows ROW...: writes a dump of one day. A row is id|name|state|start|end|nodes|CPUs|joules|node list.
rows() {
    echo 'JobID|JobName|State|Start|End|NNodes|NCPUS|ConsumedEnergyRaw|NodeList'
    printf '%s\n' "$@" | sed -E 's/\|([0-9]{2}:[0-9]{2})/|2026-03-02T\1:00/g'
}

# usage FIELD OBJECT: the rows have these figures, and there are no others.
usage() {
    holds "(.rows | map_values(.$1 | if . then . * 1e6 | round / 1e6 else . end)) == $2"
}

# bats test_tags=slow
@test "mpirun's steps, which from Slurm 23.11 have their job's start and size, follow each other" {
    local daemon nodes
    for daemon in prted:3 orted:3 hydra_pmi_proxy:4 hydra_bstrap_proxy:4 my_launcher:3; do
        nodes=${daemon#*:} daemon=${daemon%:*}
        rows '1|job|COMPLETED|00:00|04:00|4|512||' '1.batch|batch|COMPLETED|00:00|04:00|1|128||' \
            "1.0|$daemon|COMPLETED|00:00|01:00|$nodes|512||" "1.1|$daemon|FAILED|00:00|02:00|$nodes|512||" \
            "1.2|$daemon|CANCELLED|00:00|03:00|$nodes|512||" "1.3|$daemon|OUT_OF_MEMORY|00:00|04:00|$nodes|512||" >dump
        report --by state <dump
        [[ $daemon == my_launcher ]] || usage node_hours '{COMPLETED: 4, FAILED: 4, CANCELLED: 4, OUT_OF_MEMORY: 4}'
        holds '.all.node_hours == 16 and (.rows | all(.FAILED, .CANCELLED, .OUT_OF_MEMORY; .node_hours >= 3 and .node_hours <= 4))'
    done
}

@test "Open MPI's step has the first node too, and its energy" {
    rows '1|job|COMPLETED|00:00|01:00|2|256|3600000|n[1-2]' '1.batch|batch|COMPLETED|00:00|01:00|1|128|2160000|n1' \
        '1.0|orted|COMPLETED|00:00|01:00|1|1|1440000|n2' >dump
    report <dump
    usage node_hours '{"MPI launcher": 2}'
    usage kwh '{"MPI launcher": 1}'
    holds '.all | .nodes_median == 2 and .cores_median == 256'
}

# bats test_tags=slow
@test "a step that is alone on its nodes has all of them, however few CPUs it asked for" {
    local name
    for name in hydra_bstrap_proxy vasp_std; do
        rows '1|job|COMPLETED|00:00|01:00|4|512||' '1.batch|batch|COMPLETED|00:00|01:00|1|128||' \
            "1.0|$name|COMPLETED|00:00|01:00|4|4||" >dump
        report --unit core-hours <dump
        holds '[.rows[].core_hours] == [512]'
    done
    rows '2|job|COMPLETED|00:00|01:00|1|128|1800000|' '2.batch|batch|COMPLETED|00:00|01:00|1|128|1800000|' \
        '2.0|vasp_std|COMPLETED|00:00|01:00|1|32|1800000|' >dump
    report <dump
    usage node_hours '{VASP: 1}'
    usage kwh '{VASP: 0.5}'
    report --cores-per-node 256 <dump
    usage node_hours '{VASP: 0.5}'
    usage kwh '{VASP: 0.25}'
}

@test "steps share a node by their CPUs, and only the nodes that they are on" {
    local job='1|job|COMPLETED|00:00|01:00|2|16||n[08-09]'
    report < <(rows "$job" '1.0|lmp|COMPLETED|00:00|01:00|1|6||n08' '1.1|gmx|COMPLETED|00:00|01:00|1|2||n08')
    usage node_hours '{LAMMPS: 0.75, GROMACS: 0.25, "Outside steps": 1}'
    report < <(rows "$job" '1.0|lmp|COMPLETED|00:00|01:00|1|6||' '1.1|gmx|COMPLETED|00:00|01:00|1|2||')
    usage node_hours '{LAMMPS: 1, GROMACS: 1}'
    report < <(rows "$job" '1.0|lmp|COMPLETED|00:00|01:00|2|12||n[08-09]' '1.1|gmx|COMPLETED|00:30|01:00|1|2||n09')
    usage node_hours '{LAMMPS: 1.875, GROMACS: 0.125}'
    report --unit core-hours < <(rows '1|job|COMPLETED|00:00|01:00|2|9||' '1.0|lmp|COMPLETED|00:00|01:00|1|8||a' '1.1|gmx|COMPLETED|00:00|01:00|1|1||b')
    usage core_hours '{LAMMPS: 8, GROMACS: 1}'
}

@test "a job's energy that its steps do not have is counted, and once" {
    local job='1|job|COMPLETED|00:00|01:00|1|128|1800000|' script='1.batch|batch|COMPLETED|00:00|01:00|1|128'
    report < <(rows "$job" "$script|1800000|" '1.0|vasp_std|COMPLETED|00:00|00:06|1|128|360000|')
    usage kwh '{VASP: 0.1, "Outside steps": 0.4}'
    report < <(rows "$job" "$script||" '1.0|vasp_std|COMPLETED|00:00|00:30|1|128||')
    usage kwh '{VASP: 0.25, "Outside steps": 0.25}'

    # Without an extern step, Slurm adds the script's figure to those of the steps.
    report < <(rows '1|job|COMPLETED|00:00|01:00|2|256|3600000|' "$script|1800000|" '1.0|vasp_std|COMPLETED|00:00|00:30|2|256|1800000|')
    usage kwh '{VASP: 0.5, "Outside steps": null}'
}

@test "a job whose steps are purged goes by its name, with a note" {
    report < <(rows '1|vasp_std|COMPLETED|00:00|01:00|2|16|1800000|' '2|lmp|COMPLETED|00:00|01:00|1|8||' '2.batch|batch|COMPLETED|00:00|01:00|1|8||')
    usage node_hours '{VASP: 2, "No srun": 1}'
    holds '.rows.VASP.kwh == 0.5 and (.notes | any(test("purged.*: 1\\.")))'
}

@test "a shrunk job counts each size for its own time, and a step goes on across the change" {
    local start
    for start in 00:00 01:00; do # Slurm gives the second row either
        rows '1|job|RESIZING|00:00|01:00|2|16||' '1.batch|batch|RESIZING|00:00|01:00|1|8||n1' \
            '1.0|lmp|RESIZING|00:00|01:00|1|8||n1' "1|job|COMPLETED|$start|05:00|1|8||" \
            '1.1|gmx|COMPLETED|04:00|05:00|1|8||n1' >dump
        report --unit core-hours --by application,state <dump
        usage core_hours '{LAMMPS: 32, GROMACS: 8, "Outside steps": 8}'
        holds '.all.jobs == 1 and .all.steps == 2 and [.tables[1].rows[].group] == ["COMPLETED"]'
        report --unit core-hours -S 2026-03-02T02:00 <dump
        usage core_hours '{LAMMPS: 16, GROMACS: 8}'
    done
}

@test "what a node drew while a job was suspended is not the job's, though its GPUs are" {
    cat >dump <<EOF
JobID|JobName|Start|End|ElapsedRaw|NNodes|NGPUS|ConsumedEnergyRaw
1|job|2026-03-02T00:00:00|2026-03-02T03:00:00|3600|1|2|5400000
1.0|lmp|2026-03-02T00:00:00|2026-03-02T03:00:00|3600|1|2|5400000
EOF
    report --unit gpu-hours <dump
    usage gpu_hours '{LAMMPS: 2, "Outside steps": 4}'
    report <dump
    usage node_hours '{LAMMPS: 1}'
    holds '.all | (.kwh | is(0.5)) and .node_watts_median == 500'
}

@test "a step that was killed with its job has the job's state" {
    local state
    for state in TIMEOUT NODE_FAIL PREEMPTED DEADLINE; do
        report --by state < <(rows "1|job|$state|00:00|04:00|1|8||" '1.0|lmp|COMPLETED|00:00|01:00|1|8||' \
            '1.1|lmp|CANCELLED by 7|01:00|02:00|1|8||' '1.2|lmp|CANCELLED|02:00|04:01|1|8||')
        usage node_hours "{COMPLETED: 1, CANCELLED: 1, $state: 2}"
    done
}

@test "a step cannot hide behind the name of top's probes" {
    report <<EOF
JobID|JobName|ElapsedRaw|NNodes|NCPUS|NTasks
1|job|3600|1|8|
1.0|lmp|3600|1|8|8
1.1|workviz-top|3600|1|8|1
2|workviz-top|3600|1|8|
2.0|workviz-top|3600|1|8|1
3|job|3600|1|8|
3.batch|batch|3600|1|8|1
3.0|workviz-top|3600|1|8|8
EOF
    usage node_hours '{LAMMPS: 1, Unknown: 2}'
}

@test "the start of an account's name is its project only if it is an account, or is listed" {
    printf '%s|3600|1\n' 1\|def-smith 2\|def-jones 3\|e05 4\|e05-abc 5\|n01-x 6\|def-smith-gpu >dump
    printf 'n01,Climate\n' >projects.csv
    report --columns JobID,Account,ElapsedRaw,NNodes --by project,area --projects projects.csv <dump
    usage node_hours '{"def-smith": 2, "def-jones": 1, e05: 2, n01: 1}'
    holds '.all.projects == 4 and [.tables[1].rows[] | .group, .projects] == ["Unknown", 3, "Climate", 1]'
    report --columns JobID,Account,ElapsedRaw,NNodes --by project -A e05-abc <dump
    usage node_hours '{e05: 1}'
}

@test "options that match nothing are named" {
    printf 'JobID|JobName|User|Account|Start|ElapsedRaw|NNodes\n1|lmp|ann|e05|2026-03-02T00:00:00|3600|1\n' >dump
    report -A nosuch <dump
    holds '.notes | any(. == "Nothing matched: standard input has no usage of account nosuch.")'
    report -u ann,anne -A e05,e06 <dump
    holds '[.notes[] | select(startswith("Nothing"))] == ["Nothing matched account \u0027e06\u0027.", "Nothing matched user \u0027anne\u0027."]'
    report --application LAMPS <dump
    holds '.notes | any(contains("no usage of application LAMPS"))'
    run -0 --separate-stderr workviz worst -i dump -u anne
    [[ $stderr == *"Nothing matched: dump has no usage of user anne."* ]]
    run -0 --separate-stderr workviz dump -i dump --month 2026-04
    [[ $stderr == *"no usage from 2026-04-01 00:00 before 2026-05-01 00:00."* ]]
    report -u ann --application lammps <dump
    holds '.all.node_hours == 1 and ([.notes[] | select(startswith("Nothing"))] == [])'
    fails_with 2 "at most two groupings*user:application,user:month" workviz report -i dump --by user:application:month
}
