# SPDX-License-Identifier: GPL-2.0-or-later
# workviz doctor finds each fault, and says how to mend it.
load site

plugstack=$SANDBOX/etc/plugstack.conf

setup() {
    plugin_arguments
    sql "DELETE FROM drop_count"
}

# finds VERDICT TOPIC PATTERN [OPTION...]: it prints such a line, and then a remedy.
finds() {
    run workviz doctor "${@:4}"
    grep -A1 -E "^$1 +$2 .*$3" <<<"$output" | grep "To mend: "
    [[ $1 != FAIL ]] || ((status == 1))
}

@test "a sound installation passes every check" {
    run -0 workviz doctor --probe 'n[1-2]'
    for topic in configuration database schema backlog drops slurm accounting digest plugstack plugin shim \
        probe "run directory" spool workviz-node sensors; do
        grep -E "^ok +$topic " <<<"$output"
    done
    [[ -z $(find . -name 'workviz-*') ]]
    grep -E "^(ok|WARN) +clock .*synchronised" <<<"$output"
    [[ $output == *"n1 has energy: pm_counters"*"n2 has energy: rapl"*"Failures: 0."* ]]
}

@test "a plugin that is unlisted, required, misspelt, missing, or of another release" {
    local line
    line=$(cat "$plugstack")
    echo "# $line" >"$plugstack"
    finds FAIL plugstack "does not list workviz.so"
    finds FAIL probe "not profiled on n. n.$" --probe n1,n2
    echo "${line/optional/required}" >included.conf
    echo "include $PWD/*.conf" >"$plugstack"
    finds FAIL plugstack "as required"
    echo "$line defualt=on" >"$plugstack"
    finds FAIL plugstack "bad argument 'defualt=on'"

    echo "optional $PWD/workviz.so run_dir=/elsewhere shim=/absent.so" >"$plugstack"
    finds FAIL plugin "No such file"
    finds FAIL shim "/absent.so: No such file"
    finds FAIL "run directory" "writes to /elsewhere"
    cc -shared -o workviz.so -x c - <<<'const unsigned plugin_version = 21 << 16 | 8 << 8;'
    finds FAIL plugin "built for Slurm 21.08, not"
}

@test "a node's folders, daemon, spool and sensors" {
    local conf
    conf=$(conf_with "s|run_dir:.*|run_dir: $PWD/run|; s|spool_dir:.*|spool_dir: $PWD/spool|; s|sysfs_root:.*|sysfs_root: $PWD|")
    finds FAIL spool "No such file" --config "$conf"
    mkdir -m 777 run
    mkdir -m 700 spool
    touch -d '2 hours ago' spool/old.part
    finds FAIL "run directory" "mode 777" --config "$conf"
    finds WARN workviz-node "not running" --config "$conf"
    finds FAIL backlog "spool of n1: 1, the oldest for 120 minutes" --config "$conf"
    finds WARN sensors "no energy counter" --config "$conf"
}

@test "the configuration, passwords, database, schema and backlog" {
    finds FAIL configuration "unknown key 'colour'" --config "$(conf_with '' 'colour: red')"
    finds FAIL accounting "the cluster is elsewhere" --config "$(conf_with 's/^cluster:.*/cluster: elsewhere/')"
    install -m 644 "$SANDBOX/etc/node.password" open
    finds FAIL password "open to other users" --config "$(conf_with "s|node.password|$PWD/open|")"
    finds FAIL database "Can't connect" --config "$(conf_with 's/mysql.sock/absent.sock/')"

    sql "INSERT INTO part (hash, cluster, job_id, step_id, uid, node, opened_ns, body, received, state, note)
         VALUES ('a', 'late', 1, 0, 0, 'n1', 0, '', NOW() - INTERVAL 3 HOUR, 'new', NULL),
                ('b', 'late', 1, 0, 0, 'n1', 0, '', NOW(), 'aside', 'its checksum')"
    finds FAIL backlog "merge: 1, the oldest for 180 minutes" --config "$(conf_with 's/^cluster:.*/cluster: late/')"
    finds WARN backlog "set aside: 1.*its checksum" --config "$(conf_with 's/^cluster:.*/cluster: late/')"
    [[ $output == *"workviz merge --retry"* ]]
    finds FAIL backlog "cluster late, which has never had a merge: 1, such as from n1, the oldest for 180 minutes"
    sql "UPDATE part SET received = NOW() WHERE cluster = 'late'"
    finds WARN backlog "cluster late, which has never had a merge"
    sql "INSERT INTO merge_lock VALUES ('late')"
    run workviz doctor
    [[ $output == *"ok    backlog"* && $output != *"cluster late"* ]]
    sql "DELETE FROM merge_lock WHERE cluster = 'late'"

    planted_job 900001 d09 1 "$(date -d '400 days ago' +%s)"
    finds WARN retention "older than" --config "$(conf_with 's/^database:/&\n  retention_days: 365/')"
    unplant_jobs

    sql "DELETE FROM part WHERE cluster = 'late'; INSERT INTO migration (version) VALUES (99)"
    run workviz doctor
    sql "DELETE FROM migration WHERE version = 99"
    [[ $output == *"FAIL  schema "*"version 99"*"install the newer workviz"* ]]
}

@test "after an upgrade of Slurm, what needs none works, and the rest says to rebuild" {
    # A workviz that wants a libslurm which this host lacks.
    sed -E 's/libslurm\.so\.[0-9]{2}/libslurm.so.00/g' "$SANDBOX/bin/workviz" >workviz
    chmod +x workviz
    json=$(./workviz show "$top/tests/fixtures/part-2" --format json)
    step_holds '.status == "complete"'
    ./workviz report --source sql >/dev/null
    fails_with 1 "libslurm.so.00*must be rebuilt" ./workviz job 1
    PATH=$PWD:$PATH finds FAIL slurm "libslurm.so.00.*must be rebuilt"
    [[ $output == *"ok    database "*"To mend: rebuild workviz"* ]]

    # The old library, beside a plugin of the new release.
    ln -s "$(scontrol show config | awk '$1 == "PluginDir" { print $3 }')"/*.so .
    rm auth_munge.so
    cc -shared -o auth_munge.so -x c - <<<'const unsigned plugin_version = 99 << 16;
        const char plugin_name[] = "munge", plugin_type[] = "auth/munge";'
    sed "\$a PluginDir=$PWD" "$SLURM_CONF" >slurm.conf
    SLURM_CONF=$PWD/slurm.conf run -1 workviz doctor
    [[ $output == *"plugins are of another release"*"must be rebuilt"* ]]
}
