# SPDX-License-Identifier: GPL-2.0-or-later
# OpenMP's threads, under GCC's runtime and LLVM's. tests/matrix has other compilers and real codes.
load helpers
load delays

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -c -O1 -g -fopenmp "$workloads/teams.c"
    cc -fopenmp -o gomp teams.o
    cc -o omp teams.o -l:libomp.so.5
    mpicc.openmpi -DWITH_MPI -O1 -g -fopenmp -o hybrid "$workloads/teams.c"
}
teams=$BATS_FILE_TMPDIR

@test "a late thread is named, with its region's line, and its job is told of it" {
    profile -c4 "$teams/gomp" 3 region
    take_delay
    step_holds ".status == \"complete\" and .threads == 4 and .mpi_calls == 0 and (.thread_lost_seconds - .serial_seconds | within($delay; 0.05))"
    step_holds ".culprits[0].thread == 2 and .findings[0].kind == \"thread_imbalance\" and .load_balance < 0.4"
    step_holds ".places[0] | .function == \"region\" and (.line - $(grep -n 'void region' "$workloads/teams.c" | cut -d: -f1) | . >= 2 and . <= 3)"
    holds '.job | .ledger.lost > 0.35 * .core_seconds and any(.findings[]; .kind == "thread_waits")'
    run -0 workviz job "$job"
    [[ $output == *"4 threads"*"threads waited for thread 2"* && ${output#*"Step $job.0"} != *rank* ]]
}

@test "each way of waiting is seen once, under either runtime, and the program's output is the same" {
    local ways=(region barrier loops combined sections single tasks taskloop locks nested changing) runtime
    for runtime in gomp omp; do
        OMP_WAIT_POLICY=passive measure_here "$teams/$runtime" 0.35 "${ways[@]}"
        [[ $output == "$(WORK_LOG='' "$teams/$runtime" 0 "${ways[@]}")" ]]
        take_delay
        # Were one of them to count as work, over 0.2 s would be missing.
        step_holds ".threads == 4 and (.thread_lost_seconds - .serial_seconds - $delay | fabs) < 0.17"
    done
}

@test "serial code between regions is lost time, and a balanced team has no finding" {
    measure -c4 "$teams/gomp" 1 serial
    take_delay
    step_holds ".serial_seconds | about($delay)"
    step_holds '.findings[0].kind == "serial_share" and (.places[0].name | startswith("serial code before the parallel region in serial"))'
    measure -c4 "$teams/gomp" 1 balanced
    step_holds '.threads == 4 and .load_balance > 0.9 and .findings == []'
}

@test "under MPI, waits for a rank's own threads are told from waits for another rank" {
    measure -N2 -c4 "$teams/hybrid" 1 region serial
    take_delay
    step_holds ".ranks == 2 and .threads == 8 and .runs == 1 and (.lost_seconds | near($delay)) and (.thread_lost_seconds | about(${delays[6]}))"
    step_holds '[.culprits[0, 1] | [.rank, .thread]] | sort == [[1, null], [1, 2]]'
    step_holds '[.findings[].kind] | contains(["thread_imbalance"]) and (contains(["straggler"]) or contains(["serial_phase"]))'

    WORKVIZ_LEAVE_OUT=threads measure -N2 -c4 "$teams/hybrid" 0.2 region
    step_holds 'unknown("threads") and unknown("thread_lost_seconds") and .culprits[0].rank == 1 and .lost_share > 0'
}

@test "a runtime that Python loads is followed, unless other threads start its teams" {
    cc -shared -fPIC -O1 -fopenmp -Dmain=teams -o teams.so "$workloads/teams.c"
    local call='import ctypes, threading
def call(*words): ctypes.CDLL("./teams.so").teams(len(words) + 1, (ctypes.c_char_p * 3)(b"", *words))'
    measure_here /usr/bin/python3 -c "$call"$'\n''call(b"0.8", b"barrier")'
    take_delay
    step_holds ".threads == 4 and .culprits[0].thread == 2 and (.culprits[0].seconds | near(${delays[2]}))"
    measure_here /usr/bin/python3 -c "$call"$'\n''call(b"0.2", b"region"); threading.Thread(target=call, args=(b"0.4", b"region")).start()'
    step_holds '.status == "not_measured" and unknown("lost_seconds")'
}

@test "an idle pool is not counted if it has no CPUs of its own, or GPUs do the work" {
    cc -fopenmp -xc -o once - <<<$'#include <stdlib.h>\nint main(int c, char **v) {\n#pragma omp parallel num_threads(2)\nrand();\nreturn system(v[1]); }'
    measure -c2 ./once 'sleep 0.6'
    step_holds '.threads == 2 and .serial_seconds > 0.5'
    measure -c2 --gpus=1 ./once 'simulated-gpu-work 90 2'
    step_holds '.status == "not_measured" and .gpus_used == 1'
    measure -c1 ./once 'sleep 0.6'
    step_holds '.status == "not_measured"'
}

@test "the user's own tool for LLVM's runtime comes first" {
    cc -shared -fPIC -xc -o tool.so - <<<'#include <stdio.h>
        static int start(void) { return puts("own tool"); }
        static void end(void) {}
        void *ompt_start_tool(void) { static void *tool[3] = {start, end}; return tool; }'
    OMP_TOOL_LIBRARIES=$PWD/tool.so measure_here "$teams/omp" 0 region
    [[ $output == "own tool"* ]]
    LD_PRELOAD=$PWD/tool.so measure_here "$teams/omp" 0 region
    [[ $output == "own tool"* ]]
    step_holds '.status == "not_measured"'
}
