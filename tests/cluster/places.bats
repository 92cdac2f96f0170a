# SPDX-License-Identifier: GPL-2.0-or-later
# Where the time is lost: functions, and Kokkos kernels. $WORKVIZ_TEST_KOKKOS may hold the compiler
# flags for another Kokkos than Debian's.
load helpers
load delays

setup_file() {
    # shellcheck disable=SC2086 # several words
    mpicxx.openmpi -o "$BATS_FILE_TMPDIR/kernels" "$workloads/kernels.cpp" \
        ${WORKVIZ_TEST_KOKKOS:--isystem /usr/include/trilinos -ltrilinos_kokkoscore}
}
kernels=$BATS_FILE_TMPDIR/kernels

@test "a delay in a kernel is found first, and kernels and regions have counts and times" {
    measure -N2 -n2 "$kernels" 1
    finds_delay 1
    step_holds ".places[0] | .name == \"slow_kernel\" and (.seconds | about(${delays[1]}))"
    step_holds '[.kernels[] | [.name, .count]] | sort == [["even <work>", 20], ["slow_kernel", 20], ["sum", 20]]'
    step_holds '.kernels[0] | .name == "slow_kernel" and .seconds >= 1'
    step_holds '.kernels[0].seconds < .regions[0].seconds / 2'
    step_holds '.regions | length == 1 and (.[0] | .name == "step" and .count == 20 and .seconds > 2.1)'
}

@test "a Kokkos program prints the same, and makes no more fences" {
    local plain
    plain=$(srun -n2 "$kernels" 0 2>&1)
    run -0 srun --workviz --workviz-wait=0 -n2 "$kernels" 0
    [[ $output == "$plain" && $output == "checksum 9900, "* ]]

    # As a tool that does not decline them would.
    cc -xc -shared -fPIC -o fencing.so - <<<'void kokkosp_begin_parallel_for(void) {}'
    KOKKOS_PROFILE_LIBRARY=./fencing.so run -0 --separate-stderr srun -n2 "$kernels" 0
    [[ $output == *"checksum 9900, "* && $output != *"$plain"* ]]
}

@test "a trace nests kernels and calls in their region" {
    measure --workviz=trace -n1 "$kernels" 0
    workviz show copy --format perfetto >trace.json
    json=$(jq '[.traceEvents[] | select(.ph == "X")]' trace.json)
    holds '.[:6] | map(.name) == ["MPI_Init", "step", "even <work>", "slow_kernel", "sum", "MPI_Allreduce"]'
    holds '.[1].ts <= .[2].ts and .[5].ts + .[5].dur <= .[1].ts + .[1].dur + 0.01 and .[2].dur >= 10000'
}

@test "kernels past a rank's table are counted together" {
    measure -n1 "$kernels" 0 3000
    step_holds '.kernels[] | select(.name == "(other kernels)").count == 3000 - (1024 - 2 - 4)'
}

@test "the user's own Kokkos tool keeps working" {
    cc -xc -shared -fPIC -o tool.so - <<'X'
int puts(const char *);
void kokkosp_begin_parallel_for(const char *name) { puts(name); }
void kokkosp_begin_parallel_reduce(const char *name) { kokkosp_begin_parallel_for(name); }
X
    measure -n1 env KOKKOS_PROFILE_LIBRARY="$PWD/tool.so" "$kernels" 0
    (($(grep -cx sum <<<"$output") == 10))
    step_holds '.status == "complete" and .kernels == []'
}

@test "a delay in a C function is found first, with its file and line, which outlast the binary" {
    cat >solver.c <<'X'
#include <mpi.h>
#include <unistd.h>
static int rank;
static void exchange(void) { usleep(rank * 200000); MPI_Barrier(MPI_COMM_WORLD); work_log_start(rank, 2); }
static void assemble_matrix(void)
{
    usleep(rank * 1000000);
    WAITING(MPI_Barrier(MPI_COMM_WORLD));
}
int main(void) { MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); MPI_Barrier(MPI_COMM_WORLD); exchange(); assemble_matrix(); WAITING(MPI_Finalize()); }
X
    local compile=(mpicc.openmpi -g -include "$workloads/work_log.h" -o solver solver.c)
    for flags in "-O0 -no-pie" "-O2 -fno-plt -Wl,-z,now"; do
        # shellcheck disable=SC2086 # several words
        "${compile[@]}" $flags
        measure -n2 ./solver
        step_holds '.places[0] | .name == "before MPI_Barrier in assemble_matrix (solver.c:8)"'
        take_delay
        step_holds ".places[0].seconds | near(${delays[1]})"
        step_holds '.places[0] | .function == "assemble_matrix" and (.file | endswith("solver.c")) and .line == 8'
        step_holds '.places | any(.function == "exchange")'
    done

    "${compile[@]}" -O1
    show copy
    step_holds '.places[0] | .function == "assemble_matrix" and .line == 8'

    # A copy with no stored names is named by the binary at hand, if that is the one that ran.
    "${compile[@]}" -O2
    measure -n2 ./solver
    jq '.steps[0] |= (del(.names_stored) | .places[] |= (del(.function, .file, .line) | .name = "before MPI_Barrier at solver+0x1"))' <<<"$json" >old.json
    strip --strip-debug solver
    show old.json
    step_holds '.places[0] | .function == "main" and unknown("line")'
    "${compile[@]}" -O1
    show old.json
    step_holds '.places[0] | unknown("function")'
}
