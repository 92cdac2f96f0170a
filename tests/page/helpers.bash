# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Inputs for the tests of workviz show, and the browser that looks at its pages.

# parts FOLDER OPTION...: the run that make_parts.c describes. Rank 2 is late for 12 of 100 s.
parts() {
    "$top/build/make-parts" "$@"
}

# show ARGUMENT...: sets $json to the list of steps.
show() {
    json=$(workviz show --format json "$@")
    json=$(jq .steps <<<"$json")
}

# examinimd NAME: unpacks balanced/ or stalled/, from WorkVisualizer's samples.
examinimd() {
    local -A archives=([balanced]=examinimd-4-ranks [stalled]=two-stalled-of-12-ranks)
    needs_shared_data
    mkdir "$1"
    tar -xf "$data/cali/${archives[$1]}.tar.xz" -C "$1" --strip-components 1
}

# cali RANK WORLD EVENT...: prints a Caliper trace. An event is MICROSECONDS+NAME for a begin, and
# MICROSECONDS-NAME for an end. A name that starts with k is a kernel.
cali() {
    printf '%s\n' "${@:3}" | awk -v rank="$1" -v world="$2" '
        BEGIN {
            split("time.offset.ns mpi.rank mpi.world.size kernel_type event.begin#region " \
                  "event.end#region event.begin#mpi.function event.end#mpi.function", names)
            for (i = 1; i <= 8; i++) print "__rec=node,id=" 11 + i ",attr=8,data=" names[i] ",parent=3"
            print "__rec=node,id=20,attr=14,data=" world
            print "__rec=node,id=21,attr=15,data=kokkos.parallel_for,parent=20"
        }
        match($0, /[-+]/) {
            name = substr($0, RSTART + 1)
            attribute = 16 + 2 * (name ~ /^MPI_/) + (substr($0, RSTART, 1) == "-")
            printf "__rec=ctx,ref=%d,attr=%d=12=13,data=%s=%s000=%d\n", 20 + (name ~ /^k/), attribute,
                name, substr($0, 1, RSTART - 1), rank
        }
        END { print "__rec=globals,ref=20" }'
}

# browse CHECK PAGE...: runs one of the checks in checks.js.
browse() {
    "$top/tests/page/tools"
    timeout 120 node "$top/tests/page/checks.js" "$@"
}
