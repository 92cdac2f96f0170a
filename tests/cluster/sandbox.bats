# SPDX-License-Identifier: GPL-2.0-or-later
# The sandbox itself, the demo, and the build.
load helpers

processes_of() {
    grep -lzxF "WORKVIZ_SANDBOX=$1" /proc/[0-9]*/environ 2>/dev/null | cut -d/ -f3
    pgrep -f "^nginx: .* $1/etc/nginx.conf" || true
}

@test "every listening port of the sandbox, and srun's, is on loopback" {
    srun -N2 sh -c 'echo started; sleep 20' >out 2>/dev/null 3>&- &
    eventually grep started out
    local pids
    pids=$({ processes_of "$SANDBOX" && echo $!; } | paste -sd'|')
    ss -Htlnp | grep -E "pid=($pids)," | awk '{ print $4 }' >addresses
    (($(wc -l <addresses) > 5))
    run -1 grep -v '^127\.0\.0\.1:' addresses
}

# bats test_tags=heavy
@test "an ordinary user can run a second sandbox, which leaves no process behind" {
    local as_user=() second
    ((EUID != 0)) || as_user=(setpriv --reuid daemon --regid daemon --init-groups --reset-env
        env "WORKVIZ_SLURM=$WORKVIZ_SLURM")
    "${as_user[@]}" test -r "$top/build/workviz" || skip "the checkout is not readable by others"
    second=$("${as_user[@]}" mktemp -d /tmp/workviz-test.XXXXXX)
    cd "$second"

    # shellcheck disable=SC2016 # for the inner shell
    run --separate-stderr "${as_user[@]}" bash -ec '"$1" up "$2" && source "$2/env"
        sbatch -Q --wrap "sleep 987"
        srun --workviz -N2 -n4 imbalanced fixed 2 0.6 >&2
        for _ in {1..150}; do
            workviz merge | grep -q "written: 1" && break
            sleep 0.2
        done
        workviz job 2 --format json' - "$top/etc/sandbox" "$second" 3>&-
    json=$output
    [[ $(processes_of "$second") ]]
    "${as_user[@]}" "$top/etc/sandbox" down "$second"
    rm -r "$second"

    step_holds '.status == "complete" and .culprits[0].rank == 2'
    [[ -z $(processes_of "$second") ]]
    run -1 pgrep -fx "sleep 987"
}

# bats test_tags=heavy
@test "the demo shows a job and the tables" {
    run -0 --separate-stderr "$top/etc/demo" 3>&-
    [[ $output == *"rank 2 on n2"*"Lost time by application"*"| LAMMPS "* ]]
    [[ $output == *"Lost time by motif"*"| N-body methods "* ]]
    [[ $output == *"Lost time by research area"*"| Materials science "* ]]
    [[ $output == *"watts are simulated"* ]]
}

@test "configure names everything that is missing" {
    run -1 env PKG_CONFIG_LIBDIR=/nonexistent "$top/configure"
    [[ $output == *"workviz needs:"*"libyaml-dev"*"libmariadb-dev-compat"* ]]
}

@test "make install puts each program in its place" {
    make -s -C "$top/build" install DESTDIR="$PWD" prefix=/opt/w >/dev/null
    cd opt/w
    ls bin/workviz sbin/workviz-node lib/slurm/workviz.so lib/workviz/libworkviz-shim.so
    [[ $(bin/workviz --version) == "workviz "* ]]
}
