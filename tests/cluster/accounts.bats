# SPDX-License-Identifier: GPL-2.0-or-later
# What `workviz db migrate` does to the server's accounts. Each test has a database and users of its own.
load site

teardown() {
    sql "DROP DATABASE IF EXISTS trial; DROP DATABASE IF EXISTS trial2"
    sql "$(sql "SELECT CONCAT('DROP USER ', QUOTE(user), '@', QUOTE(host), ';') FROM mysql.user WHERE user LIKE 't\_%'") DO 0"
    sql "UNINSTALL SONAME IF EXISTS 'simple_password_check'; UNINSTALL SONAME IF EXISTS 'password_reuse_check'"
}

# site CLUSTER FROM [SED-SCRIPT]: writes CLUSTER/workviz.yaml, beside which its passwords are.
site() {
    mkdir -p "$1"
    sed -E "s/^cluster:.*/cluster: $1/; s/^database:/&\n  name: trial/
        s/^  (node|merge|read): .*/  \1: { user: t_\1, password_file: \1.password, from: '$2' }/
        ${3-}" "$SANDBOX/etc/workviz.yaml" >"$1/workviz.yaml"
}

migrate() {
    workviz db migrate --config "$1/workviz.yaml" "${@:2}"
}

# reads CLUSTER: its read account can log in, and has its rights.
reads() {
    MYSQL_PWD=$(cat "$1/read.password") mariadb --no-defaults -S "$SANDBOX/run/mysql.sock" -u "${2:-t_read}" \
        trial -e 'SELECT COUNT(*) FROM summary'
}

accounts_are() {
    sql_gives "SELECT GROUP_CONCAT(user, '@', host ORDER BY user, host) FROM mysql.user WHERE user LIKE 't\_read%'" "$1"
}

server_state() {
    sql "SELECT user, host, authentication_string, ssl_type FROM mysql.user; SELECT * FROM mysql.tables_priv;
         SELECT * FROM trial.migration; SHOW DATABASES"
}

as_in_schema_2() {
    local later
    later=$(sql "SELECT GROUP_CONCAT('DROP ', column_name) FROM information_schema.columns
        WHERE table_schema = 'trial' AND table_name = 'summary' AND ordinal_position > 23")
    sql "USE trial; DROP TABLE cluster_account, merge_lock; ALTER TABLE summary $later;
         DELETE FROM migration WHERE version > 2"
}

@test "the read account has only the columns that reports use, even if it had whole tables" {
    sql "GRANT SELECT ON slurm_acct_db.sandbox_job_table TO workviz_read@localhost;
         GRANT SELECT ON slurm_acct_db.sandbox_step_table TO workviz_read@localhost"
    run -1 workviz doctor
    [[ $output == *"the read account can read users' command lines"* ]]
    workviz db migrate
    local column
    for column in job_table.{submit_line,work_dir,admin_comment,derived_es,constraints,script_hash_inx} \
        step_table.{submit_line,container} assoc_table.shares job_script_table.batch_script job_env_table.env_vars; do
        run -1 as_account read "SELECT ${column#*.} FROM slurm_acct_db.sandbox_${column%.*}"
        [[ $output == *denied* ]]
    done
    workviz report --source sql
    as_account read "SELECT * FROM sandbox_measured_steps LIMIT 1"
}

@test "an account that is narrowed or renamed leaves no old one, from schema 2 too" {
    site sandbox %
    migrate sandbox
    as_in_schema_2
    site sandbox localhost
    cp -r sandbox old
    echo "another password" >sandbox/read.password
    run -0 migrate sandbox
    [[ $output == *"Removed the old account 't_read'@'%'"* ]]
    accounts_are t_read@localhost
    reads sandbox
    run -1 reads old

    site sandbox localhost s/t_read/t_reader/
    migrate sandbox
    accounts_are t_reader@localhost
    reads sandbox t_reader
}

@test "a second cluster is refused before any change if it would lock the first out" {
    site sandbox localhost
    migrate sandbox
    local before change
    for change in own_passwords own_database narrower no_passwords tls schema_2; do
        rm -rf second
        site second localhost
        for role in node merge read; do echo "the second's $role" >second/$role.password; done
        case $change in
        own_database) site second localhost 's/name: trial/&2/' ;;
        narrower) site second 127.0.0.1 ;;
        no_passwords) rm second/*.password ;;
        tls) cp sandbox/*.password second && site second localhost 's/^database:/&\n  require_tls: true/' ;;
        schema_2) as_in_schema_2 ;;
        esac
        before=$(server_state)
        fails_with 1 "@(also uses the account t_node|its account exists)" migrate second
        [[ $(server_state) == "$before" ]]
    done
    reads sandbox

    migrate second --change-shared
    reads second
    run -1 reads sandbox
}

@test "two clusters work with the same passwords or with users of their own, and each keeps its hosts" {
    site first %
    migrate first
    site second localhost
    cp first/*.password second
    migrate second
    site third localhost 's/user: t_[a-z]+/&3/'
    migrate third
    accounts_are t_read@%,t_read@localhost,t_read3@localhost
    reads first
    reads second
    reads third t_read3

    site first localhost
    migrate first
    accounts_are t_read@localhost,t_read3@localhost
}

@test "roles cannot share a user or a password file" {
    site first localhost s/t_read/t_node/
    fails_with 1 "database.node and database.read have the same user" migrate first
    site first localhost "s/t_merge/$(id -un)/"
    fails_with 1 "database.merge and database.admin have the same user" migrate first
    site first localhost s/read.password/node.password/
    fails_with 1 "have the same password_file" migrate first
    sql_gives "SHOW DATABASES LIKE 'trial'" ""
}

@test "new passwords pass the server's policies, and one that cannot is not kept" {
    sql "INSTALL SONAME 'simple_password_check'; INSTALL SONAME 'password_reuse_check';
         SET GLOBAL simple_password_check_minimal_length = 999"
    site first localhost
    fails_with 1 "policy refuses every password" migrate first
    [[ $(ls first) == workviz.yaml ]]

    sql "SET GLOBAL simple_password_check_minimal_length = 70, GLOBAL simple_password_check_digits = 15,
         GLOBAL simple_password_check_other_characters = 15, GLOBAL simple_password_check_letters_same_case = 15"
    echo weak >first/merge.password
    fails_with 1 "merge.password: *policy*delete the file" migrate first
    rm first/merge.password
    migrate first
    migrate first
    reads first
}
