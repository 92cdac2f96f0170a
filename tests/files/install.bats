# SPDX-License-Identifier: GPL-2.0-or-later
# What is installed beside the programs. tests/install/run has the slow checks.
load helpers

commands() {
    workviz --help | awk '/^  [a-z]/ { print $1 }'
}

# completions WORD...
completions() {
    # shellcheck disable=SC2016 # for the inner shell
    bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _workviz; echo "${COMPREPLY[*]}"' \
        "$top/etc/completion/workviz" workviz "$@"
}

# bats test_tags=slow
@test "the manual pages have every command, option and key, and format without a warning" {
    local page command option
    for page in "$top"/build/man/*.[158]; do
        MANWIDTH=200 LC_ALL=C man --warnings -l "$page" >"${page##*/}" 2>warnings
        [[ ! -s warnings ]]
    done
    for command in $(commands); do
        grep -q "^ *workviz $command " workviz.1
        for option in $("$top/build/workviz" "$command" --help | grep -oE -- '^  (-., )?--[a-z-]+' | grep -oE -- '--.*'); do
            [[ $option == --help ]] || grep -q -- "$option" workviz.1
        done
    done
    grep -q -- --once workviz-node.8
    grep -q -- --scua-rules scua.1
    grep -q spool_most_mib workviz.yaml.5
    grep -q most_steps spank_workviz.8
    run -1 grep -E '@[A-Z]+' ./*.[158]
}

@test "bash completes commands and their options" {
    same "dump db doctor" "$(completions d | sed 's/diff //')"
    same "--format" "$(completions report --fo)"
    same "--partition --projects --plots" "$(completions report --p)"
    same "purge" "$(completions db p)"
}

@test "--version lists what the build supports" {
    run -0 workviz --version
    [[ $output == "workviz "*"built for $(sed -n 's/.*SLURM_RELEASE "\(.*\)"/\1/p' "$top/build/config.h")"*"schema 4"*"part 3"* ]]
    grep -qx "Version: *${lines[0]#workviz }" "$top/etc/packaging/workviz.spec"
}

@test "the systemd units are sound, and hardened" {
    command -v systemd-analyze || skip "there is no systemd-analyze"
    local unit
    for unit in "$top"/etc/systemd/*; do
        sed "s|/usr/local/s\?bin|$top/build|; /^Documentation/d" "$unit" >"${unit##*/}"
    done
    run -0 systemd-analyze verify ./*.{service,timer,mount}
    [[ $output != *workviz* ]]
    for unit in ./*.service; do
        systemd-analyze security --offline=yes --threshold=50 "$unit" | tail -n 1
        ((PIPESTATUS[0] == 0))
    done
}

# libslurm has one state for the process, and debug_info's is that of a child that does nothing else.
@test "the libraries keep no state of their own" {
    objdump -t "$top"/build/lib{schema,reporter}.a | awk '/file format/ { file = $1 }
        $NF !~ /^(\.|address\.)/ && / \.(t?bss|t?data|data\.rel|data\.rel\.local)\t/ { print file }' | uniq >stateful
    same "debug_info.o: libslurm.o:" "$(paste -sd ' ' stateful)"
}

# bats test_tags=slow
@test "the tarball has all of the source, and nothing that was built" {
    make -s -C "$top/build" distdir distdir="$PWD/shipped"
    diff <(cd "$top" && find schema spank reporter tests etc doc -type f | sort) \
        <(cd shipped && find schema spank reporter tests etc doc -type f | sort)
}
