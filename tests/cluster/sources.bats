# SPDX-License-Identifier: GPL-2.0-or-later
# The slurmdb API, SQL and files give one result, which is Slurm's own.
load site

by=application,account,user,partition,qos,state,cpufreq,month

running() {
    grep -q started "$1"
}

step_runs() {
    compgen -G "$SANDBOX/run/n?/$job.0.*ticket" && sleep 1
}

setup_file() {
    sacctmgr -i add account s01 >/dev/null
    sacctmgr -i add account sub,s01-x parent=s01 >/dev/null
    sacctmgr -i add user "$(id -un)" account=s01,sub,s01-x >/dev/null
    date +%FT%T >"$BATS_FILE_TMPDIR/start"

    profile -A s01 -N2 -n4 -J "it's|a,\"name\"" imbalanced fixed 1 1
    batch -A sub -N2 -n4 <<<'srun -J lmp sleep 2 & srun --overlap -J gmx -N1 -n1 sleep 1; wait; sleep 1'
    batch -A s01-x --array 1-2 <<<'sleep 1'
    # With PMIx, Slurm 22.05's srun can hang at the end of a heterogeneous job.
    timeout -k 5 60 srun --mpi=none -A s01 -n1 -J nemo sleep 1 : -A s01 -n2 -J xios sleep 1

    job=$(sbatch --parsable -A s01 -n2 -o twice.out --wrap 'echo started; srun --workviz -J wrf.exe sh -c "until [ -e resumed ]; do sleep 0.1; done; sleep 1"')
    eventually running twice.out
    eventually step_runs
    scontrol requeue "$job"
    rm twice.out
    eventually has_restarted "$job" running twice.out
    eventually step_runs
    scontrol suspend "$job"
    sleep 2
    scontrol resume "$job"
    touch resumed
    export resumed=$EPOCHSECONDS
    eventually job_ended "$job"
    eventually accounting_is_complete
    eventually has_summaries "$job" 2
    export requeued=$job
}

setup() {
    period=(-S "$(cat "$BATS_FILE_TMPDIR/start")" -E "$(date -d '+1 minute' +%FT%T)")
}

report() {
    workviz report -A s01 --by "$by" --format json "${period[@]}" "$@" >report.json && jq .tables report.json
}

# agree FILTER OPTION...: with these options, the report is the same in what the filter keeps.
agree() {
    report >usual.json
    report "${@:2}" >other.json
    json=$(jq -s "map($1)" usual.json other.json)
    holds '.[0][0].overall.node_hours > 0'
    diff <(jq '.[0]' <<<"$json") <(jq '.[1]' <<<"$json")
}

without_summaries='del(.. | objects | .[keys[] | select(test("lost|measured|kwh|energy|watts|_core_hours|wasted"))])'

@test "the API, SQL and workviz's dump agree, on the whole period and on a slice of it" {
    workviz dump -A s01 "${period[@]}" >own.csv
    for _ in whole slice; do
        agree . --source sql
        agree . --source slurmdb
        agree . -i own.csv -A s01,sub
        period=(-S "$(date -d "${period[1]} 3 seconds" +%FT%T)" -E "$(date -d "@$resumed" +%FT%T)")
    done
}

@test "sacct's own output gives the same usage" {
    sacct -aDP -A s01,sub,s01-x "${period[@]}" \
        -o JobID,JobName,User,Account,Partition,QOS,State,Start,End,ElapsedRaw,NNodes,NCPUS,ReqCPUFreq >sacct.txt
    agree "$without_summaries" -i sacct.txt -A s01,sub
}

@test "the total is the allocations' CPU time, with sub-accounts, requeues and suspension" {
    local seconds
    seconds=$(sacct -aDXnP -A s01,sub,s01-x "${period[@]}" -o CPUTimeRaw | awk '{ sum += $1 } END { print sum }')
    json=$(report --unit core-hours)
    holds ".[0].overall.core_hours * 3600 | is($seconds)"
    holds '[.[1].rows[].group] | sort == ["s01", "s01-x", "sub"]'
    holds '.[0].rows | map({ key: .group, value: .steps }) | from_entries |
        .WRF == 2 and .["No srun"] == 2 and .NEMO == 1 and .XIOS == 1 and has("Outside steps")'
}

@test "the total reconciles with sreport" {
    # sreport knows only whole hours that are over, so these jobs are put in the past.
    local id day=2025-06-30
    id=$(sql "SELECT id_assoc FROM slurm_acct_db.sandbox_assoc_table WHERE acct = 'sub' AND user != ''")
    sql "SET sql_mode = '', @t = $(date -d "$day 22:10" +%s); USE slurm_acct_db;
        INSERT INTO sandbox_job_table (job_db_inx, id_job, id_assoc, account, state, time_submit, time_eligible,
            time_start, time_end, nodes_alloc, tres_alloc)
        VALUES (900001, 900001, $id, 'sub', 3, @t, @t, @t, @t + 10000, 2, '1=16,4=2'),
               (900002, 900002, $id, 'sub', 3, @t, @t, @t - 90000, @t - 80000, 1, '1=3,4=1');
        INSERT INTO sandbox_step_table (job_db_inx, step_name, state, time_start, time_end, nodes_alloc, tres_alloc)
        VALUES (900001, 'lmp', 3, @t + 100, @t + 9000, 2, '1=8,4=2');
        INSERT INTO sandbox_event_table (time_start, time_end, tres) VALUES (@t - 200000, @t + 200000, '1=16');
        UPDATE sandbox_job_table SET time_eligible = time_start WHERE id_job > 900000"
    sacctmgr -i rollup 2025-06-29 2025-07-02
    local seconds
    seconds=$(sreport -nP -t seconds cluster AccountUtilizationByUser account=sub start="$day" end=2025-07-01 format=Used | head -n 1)
    echo "sreport: $seconds"
    ((seconds > 100000))
    for source in sql slurmdb; do
        json=$(workviz report -A sub -S "$day" -E 2025-07-01 --unit core-hours --source "$source" --format json)
        holds ".tables[0].overall.core_hours * 3600 | is($seconds)"
    done
    unplant_jobs
}

@test "node sizes come from Slurm where the configuration has none" {
    agree . --config "$(conf_with '/^partitions/d')"
    report --cores-per-node 16 >other.json
    run -1 diff usual.json other.json
}

@test "without the database's password, a report comes through the API and the digests" {
    json=$(workviz report -A s01 "${period[@]}" --format json --config "$(conf_with '/^  read:/d')")
    holds '(.notes | any(contains("comes from the digests"))) and .tables[0].overall.measured_percent > 0'
    agree "$without_summaries | .[1:]" --config "$(conf_with '/^  read:/d')"
}

@test "each run of a requeued job has its own digest" {
    local digests
    digests=$(workviz job "$requeued.0" --format json --config "$(conf_with '/^  read:/d')")
    json=$(jq -s 'map([.steps[].energy_joules])' <(workviz job "$requeued.0" --format json) - <<<"$digests")
    holds 'transpose | length == 2 and all(.[0] / .[1] - 1 | fabs < 1e-4)'
}

@test "a name stays text in SQL" {
    json=$(report -A "s01') OR ('1'='1" -u "x' OR 1 -- ")
    holds '.[0].rows == []'
    json=$(workviz worst -A s01 -n 1000 "${period[@]}" --format json | jq '.steps |= map(select(.lost_percent))')
    holds ".steps[0].name == \"it's|a,\\\"name\\\"\""
    run -0 workviz job "$(jq -r '.steps[0].step' <<<"$json")"
    [[ $output == *"rank 1 on n1"* ]]
}

@test "scua keeps a dump from which scua.py makes the same tables" {
    printf 'Project,Area\ns01,Materials\n' >projects.csv
    for rules in --energy --scua-rules; do
        local flags=(-cmwtlfis -a projects.csv -o Coreh --cpn 8 "$rules")
        scua -k -p live -A s01 -r standard -q normal "${period[@]}" "${flags[@]}" >live.out
        scua.py -p kept "${flags[@]}" live_sacct.csv >kept.out
        [[ $(head -n 1 live_sacct.csv) == JobID,ExeName,User,Account,Nodes,NTasks,Runtime,State,Energy,MaxRSS,MeanRSS,CPUFreq,SubJobID* ]]
        for table in live_[A-Z]*; do
            diff "$table" "kept_${table#live_}"
        done
        grep '^LAMMPS,' live_CodeSize.csv
    done
}

@test "scua can omit states, only dump, and run with no configuration" {
    WORKVIZ_CONF='' run -0 --separate-stderr scua -n -X 'CANCELLED|REQUEUED' -A s01 -u "$(id -un)" "${period[@]}"
    [[ -z $output ]]
    [[ $(grep -c wrf.exe scua_sacct.csv) == 1 ]]
    run -1 grep -E 'CANCELLED|REQUEUED' scua_sacct.csv
}
