# SPDX-License-Identifier: GPL-2.0-or-later
# Other database servers and client libraries than the sandbox's.
load ../cluster/site

setup() {
    cp "$SANDBOX/etc/my.cnf" my.cnf
}

teardown() {
    [[ ! -f mysql.pid ]] || kill "$(cat mysql.pid)"
    cmp -s my.cnf "$SANDBOX/etc/my.cnf" || restart_with
    unplant_jobs
}

# restart_with [SETTING...]
restart_with() {
    service stop slurmdbd
    service stop mysql
    cp my.cnf "$SANDBOX/etc/my.cnf"
    (($# == 0)) || printf '%s\n' '[mysqld]' "$@" >>"$SANDBOX/etc/my.cnf"
    service start mysql
    service start slurmdbd
}

# The first of five ports in a row that nothing uses.
spare_ports() {
    # shellcheck source=etc/lib/sandbox-files.sh
    (source "$top/etc/lib/sandbox-files.sh" && free_ports)
}

@test "Connector/C 3.4 connects without TLS, and with it verifies the server" {
    export LD_LIBRARY_PATH
    LD_LIBRARY_PATH=$(conda_prefix connector 'mariadb-connector-c=3.4')/lib/mariadb
    # conda-forge builds it with DEFAULT_SSL_VERIFY_SERVER_CERT=OFF. This puts MariaDB's own default back.
    cc -shared -fPIC -o verifying.so -I"${LD_LIBRARY_PATH%/lib/mariadb}/include/mariadb" -x c - <<'EOF'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mysql.h>
MYSQL *mysql_init(MYSQL *mysql)
{
    mysql = ((MYSQL *(*)(MYSQL *))dlsym(RTLD_NEXT, "mysql_init"))(mysql);
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){1});
    return mysql;
}
EOF
    workviz() {
        LD_PRELOAD=$PWD/verifying.so command workviz "$@"
    }
    workviz --version | grep 'client 3\.4\.'
    # It would trust 127.0.0.1 by that name, and takes this one for a remote host.
    sed -E "s/^  host:.*/  host: 127.1/; s/^  admin: \{/& host: localhost,/
        s/^  (node|merge|read): .*/  \1: { user: tcp_\1, password_file: \1, from: 127.0.0.1 }/" \
        "$SANDBOX/etc/workviz.yaml" >plain.yaml
    workviz db migrate --config plain.yaml
    workviz merge --config plain.yaml

    certificates server stranger
    sed 's/^database:/&\n  tls_ca: server.pem/; s/host: 127.1/host: 127.0.0.1/' plain.yaml >tls.yaml
    fails_with 1 "@(TLS|SSL)" workviz merge --config tls.yaml
    restart_with "ssl_cert=$PWD/server.pem" "ssl_key=$PWD/server.key"
    workviz merge --config plain.yaml
    workviz merge --config tls.yaml
    sed s/server.pem/stranger.pem/ tls.yaml >stranger.yaml
    fails_with 1 "@(TLS|SSL)" workviz merge --config stranger.yaml
    sed 's/^database:/&\n  require_tls: true/' plain.yaml >system.yaml
    fails_with 1 "@(TLS|SSL)" workviz merge --config system.yaml
    sql "DROP USER tcp_node@127.0.0.1, tcp_merge@127.0.0.1, tcp_read@127.0.0.1"
}

@test "on Galera, merges that start together write each summary once, and use no named lock" {
    [[ -f /usr/lib/galera/libgalera_smm.so ]] || skip "there is no Galera"
    local port merge merges=()
    port=$(spare_ports)
    restart_with wsrep_on=ON wsrep_provider=/usr/lib/galera/libgalera_smm.so wsrep_cluster_address=gcomm:// \
        "wsrep_node_address=127.0.0.1:$port" binlog_format=ROW innodb_autoinc_lock_mode=2 \
        "wsrep_provider_options='gmcast.listen_addr=tcp://127.0.0.1:$port;gcache.size=8M'" \
        general_log=ON "general_log_file=$PWD/statements.log"
    sql_gives "SHOW STATUS LIKE 'wsrep_ready'" $'wsrep_ready\tON'
    workviz db migrate
    planted_parts 920001 30
    for merge in 1 2 3; do
        workviz merge >"merge.$merge" 3>&- &
        merges+=($!)
    done
    for merge in "${merges[@]}"; do wait "$merge"; done
    [[ $(cut -d' ' -f3 merge.? | sort | paste -sd' ') == "0 0 60" ]]
    # Only some releases refuse it.
    grep -q merge_lock statements.log
    run -1 grep -i GET_LOCK statements.log
}

@test "MySQL 8.4 with a strong password policy: migrate, narrow, refuse a second cluster, and merge" {
    local prefix
    prefix=$(conda_prefix mysql 'mysql-server=8.4')
    local server=("$prefix/bin/mysqld" --no-defaults --user="$(id -un)" --datadir="$PWD/data")
    "${server[@]}" --initialize-insecure
    "${server[@]}" --skip-networking --mysqlx=OFF --socket="$PWD/sock" --pid-file="$PWD/mysql.pid" \
        --password-history=5 >log 2>&1 3>&- &
    mysql_says() {
        mariadb --no-defaults -S sock -u root -N -e "$1"
    }
    eventually mysql_says "INSTALL COMPONENT 'file://component_validate_password'"
    mysql_says "SET GLOBAL validate_password.policy = STRONG, GLOBAL validate_password.special_char_count = 14"
    sed -E "s|socket:.*|socket: $PWD/sock|; s/admin: .*/admin: { user: root }/; s/from: localhost/from: '%'/" \
        "$SANDBOX/etc/workviz.yaml" >workviz.yaml
    export WORKVIZ_CONF=$PWD/workviz.yaml
    workviz db migrate
    workviz db migrate

    mysql_says "USE workviz; DROP TABLE cluster_account, merge_lock; DELETE FROM migration WHERE version > 2"
    sed -i "s/from: '%'/from: localhost/" workviz.yaml
    workviz db migrate
    [[ $(mysql_says "SELECT DISTINCT host FROM mysql.user WHERE user LIKE 'workviz%'") == localhost ]]

    mkdir second
    cp ./*.password second
    sed 's/^cluster:.*/cluster: second/' workviz.yaml >second/workviz.yaml
    workviz db migrate --config second/workviz.yaml
    sed -i 's/$/x/' second/read.password
    fails_with 1 "cluster sandbox also uses the account workviz_read" workviz db migrate --config second/workviz.yaml

    planted_parts 920001 3
    run -0 workviz merge --retry
    [[ $output == "Summaries written: 6 "* ]]
    run workviz doctor
    [[ $output == *"ok    drops"* && $output != *"FAIL  backlog"* ]]
}
