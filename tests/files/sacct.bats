# SPDX-License-Identifier: GPL-2.0-or-later
# What sacct prints, and dumps that are joined or cut.
load helpers

# rows LINE...: prints them, with @ for a day's date.
rows() {
    printf '%s\n' "${@//@/2026-03-02T}"
}

# bats test_tags=slow
@test "the later state of a job wins, whichever dump comes first" {
    local header='JobID|JobName|NNodes|Start|End|Elapsed|State'
    rows "$header" '40|j|4|@00:00:00|Unknown|01:00:00|RUNNING' '40.0|lmp|4|@00:00:00|Unknown|01:00:00|RUNNING' >early
    rows "$header" '40|j|4|@00:00:00|Unknown|03:00:00|RUNNING' '40.0|lmp|4|@00:00:00|@02:00:00|02:00:00|COMPLETED' \
        '40.1|gmx|4|@02:00:00|Unknown|01:00:00|RUNNING' >later
    rows "$header" '40|j|4|@00:00:00|@10:00:00|10:00:00|COMPLETED' '40.0|lmp|4|@00:00:00|@02:00:00|02:00:00|COMPLETED' \
        '40.1|gmx|4|@02:00:00|@10:00:00|08:00:00|COMPLETED' >ended
    for case in 'early later=4' 'later early=4' 'early later ended=32' 'ended early=32' 'later ended ended early=32'; do
        for columns in 1-7 1-3,6,7; do
            # shellcheck disable=SC2086 # several files
            report < <(cut -d'|' -f$columns ${case%=*})
            holds "(.rows | map_values(.node_hours)) == {LAMMPS: 8, GROMACS: ${case#*=}} and .all.jobs == 1"
        done
    done
    rows "$header" '40|j|4|@00:00:00|@02:00:00|02:00:00|RESIZING' '40|j|1|@00:00:00|@05:00:00|05:00:00|COMPLETED' >shrunk
    report < <(cat early shrunk)
    holds '.all.node_hours == 11'
}

# bats test_tags=slow
@test "a job has the steps of each month's dump, as sacct lists only those of the time asked for" {
    local header='JobID|JobName|NNodes|Start|End'
    local crossing='1|j|1|2026-01-31T22:00:00|2026-02-01T03:00:00' queued='2|j|1|2026-02-01T01:00:00|2026-02-01T02:00:00'
    # short FIRST MONTH: more jobs than are held at once, with no length.
    short() {
        seq "$1" $(($1 + 1500)) | awk -v month="$2" '{ time = sprintf("2026-%s-%02dT00:00:00", month, 2 + NR / 60)
            print $1 "|j|1|" time "|" time; print $1 ".0|hostname|1|" time "|" time }'
    }
    { rows "$header" "$crossing" '1.0|lmp|1|2026-01-31T22:00:00|2026-01-31T23:00:00' "$queued" && short 1000 01; } >jan
    { rows "$header" "$crossing" '1.1|gmx|1|2026-02-01T00:00:00|2026-02-01T03:00:00' "$queued" "${queued/|j/.0|vasp_std}" && short 3000 02; } >feb
    sed 1d feb >bare
    for order in 'jan feb' 'feb jan' 'jan bare' 'jan jan feb feb'; do
        # shellcheck disable=SC2086 # several files
        report < <(cat $order)
        holds '(.rows | map_values(.node_hours | select(. > 0))) == {LAMMPS: 1, GROMACS: 3, VASP: 1, "Outside steps": 1} and .all.jobs == 3004'
    done
}

@test "each joined dump is read by its own header" {
    rows 'JobID|JobName|Account|NNodes|NCPUS|Start|Elapsed' '41|lmp|e01|1|128|@00:00:00|02:00:00' \
        'JobID|JobName|Account|NCPUS|NNodes|Start|Elapsed' '42|lmp|e01|128|1|@00:00:00|02:00:00' \
        $'\xef\xbb\xbfCluster,ElapsedRaw,Submit,Start,NNodes,JobID' 'a,7200,@00:00:00,@00:00:00,1,42' 'a,7200,@00:00:00,@00:00:00,1,43' >dump
    report <dump
    holds '.all.node_hours == 6 and .all.jobs == 3 and .rejected_rows == 0'
    fails_with 1 "dump:5: the dump that starts here needs accounts" workviz report -i dump -A e01
    fails_with 1 "input:2: a header starts within this line" workviz report -i - < <(head -2 dump | head -c -1 && cat dump)
    rows 'JobID|JobName|Elapsed' '44|lmp|01:00:00' >>dump
    fails_with 1 "dump:8: the dump that starts here needs a column NNodes" workviz report -i dump
}

@test "jobs of two clusters are kept apart, though they have one id and start" {
    rows 'Cluster|JobID|User|NNodes|Start|ElapsedRaw' 'north|43|u1|1|@00:00:00|3600' 'south|43|u2|1|@00:00:00|36000' >dump
    for columns in 1- 2- 1,2,4-; do
        report < <(cut -d'|' -f$columns dump dump)
        holds '.all.node_hours == 11 and .all.jobs == 2'
    done
}

# bats test_tags=slow
@test "joined dumps of workviz's count a job once in each of their periods" {
    local header=JobID,JobName,Start,End,ElapsedRaw,NNodes,PeriodStart,PeriodEnd,DumpVersion
    local job=1,lmp,2026-01-31T00:00:00Z,2026-03-02T00:00:00Z,2592000,1
    rows $header $job,2026-01-01T00:00:00Z,2026-02-01T00:00:00Z,2 >jan
    rows $header $job,2026-02-01T00:00:00Z,2026-03-01T00:00:00Z,2 >feb
    rows $header $job,2026-03-01T00:00:00Z,2026-04-01T00:00:00Z,2 >mar
    rows $header $job,2026-01-01T00:00:00Z,2027-01-01T00:00:00Z,2 >year
    for case in jan=1 'jan jan=1' 'mar jan=2' 'jan mar feb=30' 'feb year jan=30'; do
        # shellcheck disable=SC2086 # several files
        report < <(cat ${case%=*})
        holds ".all.node_hours == 24 * ${case#*=} and .all.jobs == 1"
    done
}

@test "a dump of version 2 stands for its period, here half of its job" {
    report <"$top/tests/fixtures/dump-2.csv"
    holds '.all | (.node_hours | is(2 / 3600)) and (.kwh | is(1571.929224 / 2 / 3.6e6))'
}

@test "the hour that occurs twice is told by the elapsed time, and by the step before" {
    export TZ=Europe/London
    printf '%s\n' 'JobID|JobName|NNodes|Start|End|Elapsed' '44|run|2|@00:10:00|@02:10:00|03:00:00' \
        '44.0|lmp|2|@00:10:00|@01:10:00|02:00:00' '44.1|vasp_std|2|@01:10:00|@01:40:00|00:30:00' \
        '44.2|gmx|2|@01:40:00|@02:10:00|00:30:00' | sed s/@/2026-10-25T/g >dump
    report <dump
    holds '(.rows | map_values(.node_hours)) == {LAMMPS: 4, VASP: 1, GROMACS: 1}'
    report < <(cut -d'|' -f1-5 dump)
    grep 'input:3: a time here occurs twice.*ElapsedRaw' stderr
}

@test "a last line that may be cut off is named" {
    report < <(printf 'JobID|NNodes|ElapsedRaw\n47|8|86')
    grep "input:2: the last line .* may be cut off; '86'" stderr
    report < <(printf 'JobID|NNodes|Elapsed\n47|8|01:00:00')
    same "" "$(<stderr)"
}

# bats test_tags=slow
@test "steps count though their job's row is empty" {
    for job in '1|16|@00:00:00|@00:00:00' '1|0|@00:00:00|@00:00:00' '0|0|None|@00:00:00'; do
        report --unit core-hours < <(rows 'JobID|JobName|NNodes|NCPUS|Start|End|Elapsed' "52|run|$job|00:00:00" \
            '52.0|lmp|1|16|@00:00:00|@04:00:00|04:00:00' '52.1|lmp|1|16|@04:00:00|@05:00:00|01:00:00')
        holds '.rows.LAMMPS.core_hours == 80 and .all.core_hours == 80 and .all.jobs == 1'
    done
    report < <(rows 'JobID|NNodes|Start|Elapsed' '52|1|@00:00:00|01:00:00' '52.0|1|@00:00:00|05:00:00')
    grep 'input:3: this step ends 14400 s after job 52' stderr
}

@test "a step that ended while suspended counts until it was suspended" {
    report < <(rows 'JobID|NNodes|Start|End|Elapsed|Suspended' '1|1|@00:00:00|@05:00:00|00:00:00|20514-02:00:00')
    holds '.all.node_hours == 2'
}

@test "a line end in a user's text is read, wherever its column is" {
    local text=$'sbatch --wrap module load lammps\n\nsacct -o User,JobID,Elapsed,NNodes\nlmp -in in.melt | tee log'
    for layout in 'JobID|JobName|User|SubmitLine|NNodes|ElapsedRaw=%s|lmp|u1|%s|1|3600' \
        'JobID|JobName|User|NNodes|ElapsedRaw|SubmitLine=%s|lmp|u1|1|3600|%s' \
        'JobID|JobName|User|NNodes|ElapsedRaw|SubmitLine|=%s|lmp|u1|1|3600|%s|'; do
        # shellcheck disable=SC2059 # the row's form
        report < <(echo "${layout%=*}" && printf "${layout#*=}\n" 53 "$text" 54 'sbatch run.sh' 55 "$text")
        holds '.rows.LAMMPS.node_hours == 3 and .all.users == 1 and .rejected_rows == 0'
    done
}

@test "a row that is cut off does not swallow the next" {
    report < <(rows 'JobID|JobName|NNodes|ElapsedRaw' '1|cut' '2|lmp|1|3600' '3|cut' '4|lmp|one|3600' '5|cut')
    holds '.rows.LAMMPS.node_hours == 1 and .all.jobs == 1 and .rejected_rows == 4'
    grep "input:5: row rejected: 'one' is not a number" stderr
}

@test "a name that holds the delimiter or a line end is read whole, unless that is ambiguous" {
    printf '%s\n' 'JobID|JobName|Start|ElapsedRaw|NNodes' '1|a|b,c::d|2026-01-01|60|1' '2|RUNNING_"avg|2026-01-01|60|1' \
        '2.10|x|2026-01-01|60|1' '3|two' 'lines|2026-01-01|60|1' >dump
    run -0 workviz dump -i dump
    [[ $output == *$'\n1,"a|b,c::d",'*$'\n2,"RUNNING_""avg",'*$'\n2.10,x,'*$'\n3,"two\nlines",'* ]]

    report <<<$'JobID|JobName|Comment|ElapsedRaw|NNodes\n1|a|b|c|3600|1\n2|a|b|3600|1'
    holds '.rejected_rows == 1 and .all.node_hours == 1'
    grep 'standard input:2: .*unclear' stderr
}

@test "the delimiter is placed in Constraints, a name or a command, by what fits" {
    rows 'JobID|JobName|User|Account|Constraints|SubmitLine|NNodes|ElapsedRaw' \
        '19|lmp|u1|e01|rome|milan|sbatch -C rome|milan run.sh|1|3600' '20|lmp|u1|e01|rome|sbatch run.sh|1|3600' \
        '21|lmp|u1|e01|rome|milan|sbatch run.sh|1|3600' '22|a|b|u1|e01|rome|sbatch run.sh|1|3600' \
        '23|a|b|u2|e02||sbatch run.sh|1|3600' '24|lmp|u2|e02||sbatch --wrap a | b|1|3600' >dump
    report --by user:account <dump
    holds '(.rows | map_values(.node_hours)) == {"u1 e01": 4, "u2 e02": 2} and .rejected_rows == 0'
    same "workviz: standard input:2: 10 fields, not 8; Constraints is taken to hold the delimiter" "$(<stderr)"
}

# bats test_tags=slow
@test "GPUs are counted by type or from AllocGRES, and once where both forms are given" {
    for case in '|gres/gpu:a100=4=4' '|gres/gpu:a100=1,gres/gpu=1=1' '|gres/gpu:a100=2,gres/gpumem=8G,gres/gpu:h100=1=3' \
        'gpu:2|cpu=8=2' 'gpu:a100:2,gpu:1g.5gb:1,mps:100|cpu=8=3' 'gpu|=1' 'gpu:2(IDX:0,1)|gres/gpu=2=2'; do
        report --unit gpu-hours < <(rows 'JobID|NNodes|ElapsedRaw|AllocGRES|AllocTRES' "1|1|3600|${case%=*}")
        holds ".all.gpu_hours == ${case##*=}"
    done
    report --unit gpu-hours < <(rows 'JobID|NNodes|ElapsedRaw|AllocGRES' '1|1|3600|gpu:2' '2|1|3600|')
    holds '.all.gpu_hours == 2'
}
