# SPDX-License-Identifier: GPL-2.0-or-later
# Views, several clusters, retention, TLS and upgrades.
load site

fixtures=$top/tests/fixtures

teardown() {
    unplant_jobs
    service start workviz-node
}

# The SQL blocks of a page, for this cluster.
# shellcheck disable=SC2016 # not the shell's
examples_in() {
    sed -n '/^```sql$/,/^```$/{/^```/d;p}' "$top/doc/$1" |
        sed -E 's/example_/sandbox_/g; s/\$__unixEpochFilter\(([a-z_]+)\)/\1 > 0/'
}

@test "the views join summaries to Slurm's steps, and the manual's queries run as the read account" {
    planted_job 900001 v01 100 "$(date -d 2025-05-01 +%s)"
    sql "DELETE FROM summary WHERE job_id = 900001 AND id_step >= 80"
    json=$(workviz report -A v01 --month 2025-05 --format json)
    local steps hours lost
    read -r steps hours lost < <(as_account read "SELECT COUNT(*), SUM(node_hours), SUM(lost_node_hours)
        FROM sandbox_steps WHERE account = 'v01'")
    holds ".tables[0].overall | .steps == $steps and (.node_hours | is($hours)) and (.lost_node_hours | is($lost))"
    [[ $(as_account read "SELECT COUNT(*) FROM sandbox_measured_steps WHERE job_id = 900001") == 80 ]]

    run -0 as_account read "$(examples_in database.md)"
    [[ $output == *v01* && $output == *900001* ]]
    run -1 as_account node "SELECT * FROM sandbox_steps"
}

@test "grouping a view by any of its texts keeps them apart" {
    planted_job 900001 v01 2 1746057600
    planted_job 900002 v02 3 1746057600
    sql "SET sql_mode = ''; USE slurm_acct_db;
        INSERT INTO sandbox_assoc_table (id_assoc, user, acct) VALUES (900001, 'v01', 'v01'), (900002, 'v02', 'v02');
        UPDATE sandbox_job_table j JOIN sandbox_step_table s USING (job_db_inx)
        JOIN workviz.summary m USING (job_db_inx, id_step)
        SET id_assoc = id_job, \`partition\` = j.account, job_name = j.account, step_name = j.account,
            executable = j.account WHERE id_job > 900000;
        UPDATE sandbox_job_table SET account = '' WHERE id_job = 900002"
    local view column
    for view in sandbox_steps sandbox_measured_steps; do
        for column in account user partition job_name step_name executable; do
            sql_gives "SELECT \`$column\`, COUNT(*) FROM $view WHERE job_id > 900000 GROUP BY 1 ORDER BY 2" \
                $'v01\t2\nv02\t3'
        done
    done
}

@test "two clusters share the database, and keep apart jobs of the same number" {
    service stop workviz-node-n1
    batch -w n1 -n2 <<<'srun --workviz --workviz-wait=0 imbalanced fixed 1 1' # Slurm counts whole seconds
    eventually accounting_is_complete
    sacctmgr -i add cluster other
    sql "USE slurm_acct_db; INSERT INTO other_job_table SELECT * FROM sandbox_job_table WHERE id_job = $job;
         INSERT INTO other_step_table SELECT s.* FROM sandbox_step_table s JOIN other_job_table USING (job_db_inx);
         UPDATE other_job_table SET account = 'abroad', id_assoc = 0"
    cp -a "$SANDBOX/run/n1" run
    local other=$SANDBOX/etc/other.yaml
    sed "s/^cluster:.*/cluster: other/; s|run_dir:.*|run_dir: $PWD/run|; s|spool_dir:.*|spool_dir: $PWD/spool|" \
        "$SANDBOX/etc/workviz.yaml" >"$other"
    workviz db migrate --config "$other"
    workviz-node --once --node n1 --config "$other"
    service start workviz-node-n1

    summarise
    sql_gives "SELECT DISTINCT cluster FROM part WHERE job_id = $job" other
    workviz merge --config "$other"
    sql_gives "SELECT cluster, account = 'abroad' FROM summary WHERE job_id = $job AND id_step = 0 ORDER BY 1" $'other\t1\nsandbox\t0'
    sql_gives "SELECT account, ranks FROM other_measured_steps" $'abroad\t2'
    [[ $(sacct -nPX -M other -j "$job" -o AdminComment) == workviz:1* ]]
    json=$(workviz report --by account --format json --config "$other")
    holds '.tables[0].rows | length == 1 and .[0].group == "abroad" and .[0].measured_percent > 0'
    sql "DELETE FROM summary WHERE cluster = 'other'; DELETE FROM cluster_account WHERE cluster = 'other'"
}

@test "purge deletes one cluster's old rows, and only when given a period" {
    planted_job 900002 v02 6000 "$(date -d '400 days ago' +%s)"
    planted_job 900003 v02 3 "$(date -d '300 days ago' +%s)"
    sql "UPDATE summary SET cluster = 'other' WHERE job_id = 900002 AND id_step = 0;
         INSERT INTO part (hash, cluster, job_id, step_id, uid, node, opened_ns, body, state, received)
         VALUES ('old', 'sandbox', 900002, 0, 0, 'n1', 0, '', 'aside', NOW() - INTERVAL 400 DAY)"
    fails_with 2 "database.retention_days" workviz db purge
    fails_with 2 "not '0'" workviz db purge --older-than 0
    run -0 workviz db purge --older-than 365 --dry-run
    [[ $output == "Would delete"*"summaries 5999, parts 1." ]]
    run -0 workviz db purge --config "$(conf_with 's/^database:/&\n  retention_days: 365/')"
    [[ $output == Deleted*"summaries 5999, parts 1." ]]
    sql_gives "SELECT cluster, job_id, COUNT(*) FROM summary WHERE job_id > 900000 GROUP BY 1, 2" \
        $'other\t900002\t1\nsandbox\t900003\t3'
    sql_gives "SELECT COUNT(*) FROM slurm_acct_db.sandbox_step_table WHERE job_db_inx = 900002" 6000
}

@test "a dump is whole when its reader pauses for longer than the server would wait" {
    planted_job 900001 v02 500 "$(date -d 2025-05-01 +%s)"
    planted_job 900002 v02 5000 "$(date -d 2025-05-01 +%s)"
    # Long names, so that the server has more to send than the socket and the pipe hold.
    sql "UPDATE slurm_acct_db.sandbox_step_table SET step_name = REPEAT('x', 1000) WHERE job_db_inx IN (900001, 900002)"
    local dump=(workviz dump --source sql --month 2025-05 -A v02)
    "${dump[@]}" >prompt.csv
    sql "SET GLOBAL net_write_timeout = 1, GLOBAL wait_timeout = 1"
    "${dump[@]}" 2>said | { read -r -N 1 first && sleep 2.5 && printf %s "$first" && cat; } >paused.csv
    sql "SET GLOBAL net_write_timeout = DEFAULT, GLOBAL wait_timeout = DEFAULT"
    cat said
    (($(wc -l <paused.csv) > 5500))
    cmp prompt.csv paused.csv
}

@test "TLS can be required: of the server, its certificate and the accounts" {
    certificates server stranger
    # Accounts of its own, whose passwords migrate makes. Naming an authority is enough to require TLS.
    sed -E "s/^  host:.*/  host: 127.0.0.1\n  tls_ca: server.pem/
        s/^  (node|merge|read): .*/  \1: { user: tls_\1, password_file: new\/\1, from: 127.0.0.1 }/
        s/^  admin: \{/& host: localhost,/" "$SANDBOX/etc/workviz.yaml" >tls.yaml
    run -0 workviz db migrate --config tls.yaml
    [[ $output == *"Wrote a new password to"*new/read* && $(stat -c %a new/node) == 600 ]]
    fails_with 1 "@(TLS|SSL)" workviz merge --config tls.yaml

    cp "$SANDBOX/etc/my.cnf" my.cnf
    printf '[mysqld]\nssl_cert=%s\nssl_key=%s\n' "$PWD"/server.{pem,key} >>"$SANDBOX/etc/my.cnf"
    service stop mysql
    service start mysql
    cp my.cnf "$SANDBOX/etc/my.cnf"
    workviz report --source sql --config tls.yaml
    sed 's/server.pem/stranger.pem/' tls.yaml >stranger.yaml
    fails_with 1 "@(TLS|SSL)" workviz merge --config stranger.yaml
    run -1 env MYSQL_PWD="$(cat new/merge)" mariadb --no-defaults --skip-ssl -h 127.0.0.1 \
        -P "$(sql 'SELECT @@port')" -u tls_merge -e 'SELECT 1'
    [[ $output == *"Access denied"* ]]
    sql_gives "SELECT DISTINCT ssl_type FROM mysql.user WHERE user LIKE 'tls%'" ANY

    # An account that exists keeps its password, even on a host that lacks the file.
    rm new/node
    fails_with 1 "new/node: No such file" workviz db migrate --config tls.yaml
    sql "DROP USER tls_node@127.0.0.1, tls_merge@127.0.0.1, tls_read@127.0.0.1"
}

@test "migrating counts the deadlocks that 0.3 stored as no loss" {
    sql "SET sql_mode = ''; CREATE DATABASE hung; USE hung; $(cat "$fixtures/schema-2.sql")
        UPDATE summary SET lost_seconds = 0, lost_share = 0, detail = JSON_OBJECT('status', 'complete', 'ranks', 4,
            'elapsed_seconds', 1000, 'communication_seconds', 900, 'lost_seconds', 0, 'lost_fraction', 0,
            'lost_share', 0, 'lost_rank_seconds', 0, 'findings', JSON_ARRAY(JSON_OBJECT('kind', 'stall', 'text',
            'No rank completed an MPI call in the last 10 min before the ranks were ended.')))"
    workviz db migrate --config "$(conf_with 's/^database:/&\n  name: hung/')"
    sql_gives "SELECT lost_seconds, lost_share, lost_rank_seconds FROM hung.summary JOIN hung.digest_due
               USING (job_db_inx); DROP DATABASE hung" $'600\t0.6\t2400'
}

@test "a database of each earlier schema is refused until it is migrated, and then read whole" {
    local dump
    for dump in "$fixtures"/schema-*.sql; do
        sql "SET sql_mode = ''; DROP DATABASE IF EXISTS earlier; CREATE DATABASE earlier; USE earlier; $(cat "$dump")"
        export WORKVIZ_CONF
        WORKVIZ_CONF=$(conf_with 's/^database:/&\n  name: earlier/')
        planted_job 900001 v03 1 "$(date -d 2025-05-01 +%s)"
        sql "UPDATE earlier.summary SET job_db_inx = 900001, job_id = 900001, id_step = 0;
             GRANT SELECT ON earlier.* TO workviz_read@localhost"
        [[ $dump == *-4.sql ]] || fails_with 1 "has schema version ?, not *; run 'workviz db migrate'" workviz job 900001
        workviz db migrate
        # As after a crash, before the last migration was recorded.
        sql "DELETE FROM earlier.migration ORDER BY version DESC LIMIT 1"
        workviz db migrate
        workviz merge
        json=$(jq -s . <(sql "SELECT detail FROM earlier.summary" | sed 's/\\\\/\\/g') <(workviz job 900001 --format json))
        # Places are named anew when they are shown, and Slurm's row gives the name, nodes and usage.
        # shellcheck disable=SC2016 # jq's variables
        holds '.[1].steps[0] as $read | .[0] | length > 30 and (del(.places, .findings, .name, .nodes, .node_hours, .lost_node_hours, .lost_energy_joules)
            | map_values(values) as $stored | $read | contains($stored))
            and $read.places[0].seconds == .places[0].seconds'
        holds '.[1].steps[0] | .lost_energy_joules / (.energy_joules * .lost_share) | is(1)'

        sql "UPDATE earlier.summary SET detail_version = 99"
        fails_with 1 "summary of version 99" workviz job 900001
        unplant_jobs
    done
    sql "REVOKE SELECT ON earlier.* FROM workviz_read@localhost; DROP DATABASE earlier"
}
