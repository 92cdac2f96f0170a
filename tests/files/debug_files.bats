# SPDX-License-Identifier: GPL-2.0-or-later
# A user's binary names its own debug files, which staff then open.
load helpers
load ../page/helpers

# Makes a library with its debug file apart, and a summary whose first place is in it.
setup() {
    printf 'int\nsolve(int n)\n{ return 2 * n; }\n' >solver.c
    gcc -g -shared -o solver solver.c
    objcopy --only-keep-debug solver solver.debug
    objcopy --strip-debug --add-gnu-debuglink=solver.debug solver
    local offset=$((0x$(nm solver | awk '$3 == "solve" { print $1 }') + 1))
    parts run
    workviz show run --format json | jq --arg object "$PWD/solver" --argjson offset $offset \
        --arg id "$(readelf -n solver | awk '/Build ID/ { print $3 }')" \
        '.steps[0].places[0] += {object: $object, offset: $offset, build_id: $id}' >summary.json
}

# bats test_tags=slow
@test "a debug file gives the line, though it is compressed" {
    show summary.json
    holds '.[0].places[0] | .function == "solve" and .line == 3'
    objcopy --compress-debug-sections solver.debug
    gzip solver.debug
    mv solver.debug.gz solver.debug
    show summary.json
    holds '.[0].places[0] | .function == "solve" and .line == 3'
}

@test "a pipe in place of a debug file is not opened" {
    printf 'shared.debug\0%020d' 0 >altlink
    objcopy --add-section .gnu_debugaltlink=altlink solver.debug
    mkfifo shared.debug
    show summary.json
    holds '.[0].places[0].function == "solve"'

    rm solver.debug
    mkfifo solver.debug
    show summary.json
    holds '.[0].places[0] | .function == "solve" and unknown("line")'
    rm solver
    mkfifo solver
    show summary.json
    holds '.[0].places[0] | unknown("function")'
}

# bats test_tags=slow
@test "a debug file that unpacks to a gigabyte is given up" {
    head -c 16M /dev/zero | gzip -1 >zeros.gz
    gzip solver.debug
    # shellcheck disable=SC2046 # many times the same file
    cat solver.debug.gz $(printf 'zeros.gz %.0s' {1..64}) >solver.debug
    /usr/bin/time -f %M -o kilobytes "$top/build/workviz" show summary.json --format json >shown.json
    (($(<kilobytes) < 300000))
    json=$(<shown.json)
    holds '.steps[0].places[0].function == "solve"'
}
