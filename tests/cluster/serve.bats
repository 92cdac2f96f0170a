# SPDX-License-Identifier: GPL-2.0-or-later
# workviz serve: who sees what, by commands and in a browser, and what it refuses.
load ../page/helpers
load site

# Besides alice, who owns the job, and bob, who has nothing to do with it.
lead=sys
operator=games
name='<img src=x onerror=alert(1)>=1'

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    needs_users
    sacctmgr -i add account s17 >/dev/null
    sacctmgr -i add account s17sub parent=s17 >/dev/null
    enrol "$alice" s17sub && enrol "$lead" s17 && enrol "$operator" s18 && enrol "$bob" s18
    sacctmgr -i add coordinator account=s17 names="$lead" >/dev/null
    sacctmgr -i modify user "$operator" set adminlevel=operator >/dev/null
    cp "$SANDBOX/bin/imbalanced" nemo
    as "$alice" srun --workviz --workviz-wait=0 --workviz-output=copy -J "$name" -A s17sub -N2 -n4 ./nemo once 2 3
    summarise
    eventually accounting_is_complete
    export job
}

setup() {
    needs_users
    export WORKVIZ_URL=$server_url
}

make_public() {
    grep -q ^PrivateData "$SANDBOX/etc/slurmdbd.conf" || return 0
    sed -i '/^PrivateData/d' "$SANDBOX/etc/slurmdbd.conf"
    service stop slurmdbd && service start slurmdbd
}

teardown_file() {
    make_public
    sed -i '/publish_watts/d' "$WORKVIZ_CONF"
    service start serve
    sacctmgr -i delete user "$lead,$operator" >/dev/null
}

# get CURL-ARGUMENT...: sets $status to HTTP's, and $output to the body.
get() {
    status=$(curl -s --noproxy '*' --max-time 60 -o body -w '%{http_code}' "$@" || true)
    output=$(cat body 2>/dev/null || true)
    rm -f body
}

# visit USER ADDRESS: as a browser does, through nginx.
visit() {
    get -u "$1:$(cat "$SANDBOX/etc/web.password")" "$WORKVIZ_PAGES$2"
}

# credential USER ADDRESS [MUNGE-OPTION...]: prints the header that a command sends.
credential() {
    echo "Authorization: MUNGE $(as "$1" munge -S "$SANDBOX/run/munge.sock" "${@:3}" \
        -s "workviz $(printf %s "$2" | sha256sum | cut -d' ' -f1)")"
}

@test "with no password, a user's commands give what staff's do" {
    local command
    run ! as "$alice" cat "$SANDBOX/etc/read.password"
    for command in "job $job" "job $job.0 --format csv" "job $job --format json" "jobs -A s17" \
        "worst -A s17 --format json" "report -A s17 --by user,application --unit core --format csv" "nodes"; do
        # shellcheck disable=SC2086 # its words
        diff <(WORKVIZ_COPIES=/nowhere TZ=Asia/Tokyo workviz $command 2>&1) \
            <(as "$alice" env WORKVIZ_COPIES=/nowhere TZ=Asia/Tokyo workviz $command 2>&1)
    done
    json=$(as "$alice" workviz job "$job" --html page.html --format json)
    holds '.steps[0] | .culprits[0].rank == 2 and .places[0].line > 0'
    workviz job "$job" --html staff.html >/dev/null
    cmp page.html staff.html
    fails_with 2 "--by takes one of" as "$alice" workviz report --by colour
    json=$(as "$alice" workviz jobs --format json)
    holds ".jobs | any(.id == \"$job\") and all(.user == \"$alice\")"
}

@test "a job that runs, one that waits, and the tasks of an array are as staff see them" {
    local array running id
    array=$(as "$alice" sbatch --parsable -A s17sub -o /dev/null --array 1-2 --wrap true)
    running=$(as "$alice" sbatch --parsable -A s17sub -o /dev/null --wrap 'sleep 100')
    has_rows() {
        [[ $(sacct -nXP -j "$array,$running" -o state | sort | xargs) == "COMPLETED COMPLETED RUNNING" ]]
    }
    eventually has_rows
    # A part or a row may arrive between the two.
    are_alike() {
        local staff
        staff=$(workviz job "$1" --format json) && diff - <(as "$alice" workviz job "$1" --format json) <<<"$staff"
    }
    eventually are_alike "$array"
    eventually are_alike "${array}_2"
    visit "$alice" "job?id=$running"
    [[ $status == 200 && $output == *"Job $running (wrap): still running"* ]]
    id=$(as "$alice" sbatch --parsable -A s17sub -o /dev/null -N2 --exclusive --wrap true)
    eventually are_alike "$id"
}

@test "each role sees by each route what PrivateData lets it, and a hidden job is as one that never was" {
    local user address sees
    visit "$bob" "job?id=$job"
    [[ $status == 200 && $output == *s17sub* ]]
    echo PrivateData=jobs >>"$SANDBOX/etc/slurmdbd.conf"
    service stop slurmdbd && service start slurmdbd

    for user in "$alice" "$lead" "$operator" root "$bob"; do
        sees=$([[ $user == "$bob" ]] && echo no || echo yes)
        for address in "job?id=$job" "job?id=$job&format=json" "jobs?allusers=1&limit=999" \
            "jobs?user=$alice&format=csv" "report?by=account" "report?by=account&format=csv" \
            "worst?user=$alice&limit=999" "advise?user=$alice&format=json"; do
            visit "$user" "$address"
            [[ $output =~ s17sub|onerror|\"examples\" ]] && output=yes || output=no
            [[ $output == "$sees" && $status =~ 200|404 ]] || { echo "$user, $address: $status $output" && false; }
        done
        visit "$user" nodes
        [[ $user =~ root|$operator && $status == 200 || $status == 403 && ! $user =~ root|$operator ]]
        [[ $user == root ]] || run as "$user" workviz job "$job"
        [[ $user == root || $sees$status =~ yes0|no1 ]]
    done
    diff <(as "$bob" workviz job "$job.0" 2>&1) <(as "$bob" workviz job 8888888.0 2>&1 | sed "s/8888888/$job/")
    json=$(as "$bob" workviz report --format json)
    holds '.notes | any(test("jobs are private here"))'
    visit "$bob" "job?id=$job"
    [[ $status == 404 ]]

    # With Slurm's tables out of reach, the roles come from slurmdbd.
    address=$(conf_with 's/^database:/&\n  slurm_name: elsewhere/')
    for user in "$alice" "$lead" "$operator"; do
        WORKVIZ_VIEWER=$user workviz job "$job" --config "$address"
    done
    WORKVIZ_VIEWER=$bob run ! workviz job "$job" --config "$address"
    [[ $output == *"has no job $job" ]]

    # Where the setting cannot be read, jobs are private.
    make_public
    service stop slurmdbd
    fails_with 1 "has no job $job" as "$bob" workviz job "$job"
    as "$alice" workviz job "$job"
}

@test "a forged, expired, replayed or misdirected credential gets nothing, nor does a header but the proxy's" {
    local address="job?id=$job&format=json" header expired
    expired=$(credential "$alice" "$address" -u proxy -t 1)
    refused() {
        get "$@"
        [[ $status == 401 && $output != *"$job"* ]] || { echo "$*: $status $output" && false; }
    }
    header=$(credential "$alice" "$address" -u proxy)
    get -H "$header" "$server_url/$address"
    [[ $status == 200 ]]
    refused -H "$header" "$server_url/$address"
    [[ $output == *eplayed* ]]
    header=$(credential "$alice" "$address" -u proxy)
    refused -H "${header:0:70}$(tr A-Za-z B-ZAb-za <<<"${header:70:20}")${header:90}" "$server_url/$address"
    refused -H "$(credential "$alice" jobs -u proxy)" "$server_url/$address"
    refused -H "$(credential "$alice" "$address")" "$server_url/$address"
    refused "$server_url/$address"
    refused "$server_url/job?id=8888888"
    refused -H "X-Remote-User: root" "$server_url/$address"
    refused -H "X-Remote-User: root" --unix-socket "$SANDBOX/run/serve/socket" "http://localhost/$address"
    [[ $(as www-data curl -s -H "X-Remote-User: root" "$server_url/$address") == *"not known who"* ]]
    [[ $(as www-data curl -s -H "X-Remote-User: #0" --unix-socket "$SANDBOX/run/serve/socket" \
        "http://localhost/$address") == *"not known who"* ]]
    sleep 2
    refused -H "$expired" "$server_url/$address"
    [[ $output == *xpired* ]]
}

@test "it opens no file that a request names, and refuses at once what is over its limits" {
    local address
    for address in report?{input,config,projects,catalog,plots}=/etc/passwd "job?id=--html=x" \
        "advise?mail=1" "report?source=slurmdb" "jobs?user=%00"; do
        visit "$alice" "$address"
        [[ $status == 400 && $output != *root:* ]]
    done
    get "$server_url/jobs?user=$(printf %05000d 0)"
    [[ $status == 414 ]]
    get -H "Cookie: $(printf %040000d 0)" "$server_url/jobs"
    [[ $status == 431 ]]
    get -d x "$server_url/jobs"
    [[ $status == 405 ]]

    # While the database is locked, one user's requests pile up.
    hold_locks "LOCK TABLES migration WRITE"
    curl -sZ --parallel-max 70 --parallel-immediate -u "$bob:$(cat "$SANDBOX/etc/web.password")" -o 'flood#1' \
        -w '%{stderr}%{http_code}\n' "${WORKVIZ_PAGES}job?id=[8888801-8888870]" --max-time 30 2>statuses 3>&- &
    local flood=$!
    eventually grep 429 statuses
    kill "$flood"
    visit "$alice" "jobs?limit=0"
    [[ $status == 400 ]]
    let_go
}

@test "slow clients hold up nobody, and an outage of the database passes" {
    local fd fds=()
    for _ in {1..200}; do
        exec {fd}<>"/dev/tcp/127.0.0.1/${server_url##*:}"
        printf 'GET /jobs HTTP/1.1\r\nX: ' >&"$fd"
        fds+=("$fd")
    done
    as "$alice" workviz job "$job"

    service stop mysql
    visit "$alice" ""
    [[ $status == 503 && $output == *"again in a minute"* ]]
    get "$server_url/metrics"
    [[ $output == *"workviz_database_up 0" ]]
    service start mysql
    as "$alice" workviz job "$job" 2>errors
    [[ ! -s errors ]]
    # The server has hung up, or does so within its limit.
    timeout 30 cat <&"${fds[0]}"

    service stop serve
    run -0 --separate-stderr as "$alice" workviz job "$job"
    service start serve
    [[ $stderr == *"going on with Slurm's accounting alone"* && $output == "Job $job "* ]]
}

@test "off loopback there is only TLS, and a command verifies it" {
    local port=${server_url##*:} conf=$SANDBOX/etc/tls.yaml
    serve() {
        as proxy workviz serve --config "$conf"
    }
    sed 's/listen: .*/listen: 0.0.0.0/' "$WORKVIZ_CONF" >"$conf"
    fails_with 1 "not on loopback, so it needs serve.tls_certificate" serve
    fails_with 1 "must run as proxy" workviz serve
    run -0 --separate-stderr as "$alice" env WORKVIZ_URL=http://0.0.0.0:"$port" workviz job "$job"
    [[ $stderr == *"must start with https://"* ]]

    certificates server other && chmod a+r server.key
    sed "s|listen: .*|&\n  tls_certificate: $PWD/server.pem\n  tls_key: $PWD/server.key|; /proxy_socket/d" \
        "$WORKVIZ_CONF" >"$conf"
    service stop serve
    setpriv --reuid proxy --regid proxy --clear-groups timeout 60 workviz serve --config "$conf" 2>log 3>&- &
    local server=$!
    eventually grep "with TLS" log
    export WORKVIZ_URL=https://127.0.0.1:$port
    json=$(as "$alice" workviz job "$job" --format json --config "$(conf_with "s|^serve:|&\n  tls_ca: $PWD/server.pem|")")
    run -0 --separate-stderr as "$alice" workviz job "$job" --config "$(conf_with "s|^serve:|&\n  tls_ca: $PWD/other.pem|")"
    local doubted=$stderr
    get "$server_url/metrics"
    kill "$server" && wait "$server" || service start serve
    holds '.steps[0].places[0].line > 0'
    [[ $doubted == *certificate* && $status == 000 ]]
}

@test "where the site hides power, only operators get it" {
    sed -i 's/^node:/&\n  publish_watts: false/' "$WORKVIZ_CONF"
    json=$(for user in "$alice" "$operator"; do
        as "$user" workviz job "$job" --format json && as "$user" workviz report -A s17 --format json
    done | jq -s '[.[] | [paths(numbers)[-1:][0] | strings | select(test("joules|watts|kwh"))] | length]')
    get "$server_url/metrics"
    sed -i '/publish_watts/d' "$WORKVIZ_CONF"
    holds '.[0] == 0 and .[1] == 0 and .[2] > 3 and .[3] > 3'
    [[ $output == *$'\nworkviz_core_seconds{'* && $output != *$'\nworkviz_energy_joules'* ]]
}

@test "the metrics pass promtool, agree with the report, name no user, and set off the sample alerts" {
    get "$server_url/metrics"
    promtool check metrics <<<"$output"
    [[ $output != *"$alice"* && $output == *'workviz_findings{partition="standard",application="NEMO",kind="mpi_waits"}'* ]]
    json=$(workviz report -S now-24hours --application NEMO --format json |
        jq ".tables[0].overall + { lost: $(awk '/application="NEMO",class="lost"/ { print $2 }' <<<"$output") }")
    holds '.lost / 3600 / .lost_core_hours | is(1)'
    local metric
    grep -oh 'workviz_[a-z_]*' "$top/etc/alerts.yaml" | while read -r metric; do
        [[ $output == *$'\n'"$metric"[\ \{]* ]]
    done
    promtool check rules "$top/etc/alerts.yaml"
    promtool test rules "$top/tests/fixtures/alerts_test.yaml"
}

@test "doctor tells whether the server answers" {
    run workviz doctor
    [[ $output =~ ok\ +server:?\ +$server_url\ knows ]]
    service stop serve
    run -1 workviz doctor
    service start serve
    [[ $output == *"journalctl -u workviz-serve"* ]]
}

@test "in a browser, the keyboard goes from the machine's report to the rank and the line" {
    "$top/tests/page/tools"
    timeout 120 node "$top/tests/page/served.js" "$WORKVIZ_PAGES" "$alice" "$(cat "$SANDBOX/etc/web.password")" "$job" "$name"
}
