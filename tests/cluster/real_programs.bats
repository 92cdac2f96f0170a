# SPDX-License-Identifier: GPL-2.0-or-later
# Programs that nobody here wrote give the same results with the shim, and sensible summaries.
# shellcheck disable=SC2016 # jq's variables
load helpers

# same_results PATTERN SRUN-ARGUMENT...: the lines that match, on standard output or in the file
# "results", are the same with and without. Sets $json.
same_results() {
    local plain
    : >results
    plain=$(srun "${@:2}" | cat - results | grep -E "$1")
    : >results
    measure "${@:2}"
    [[ $(cat - results <<<"$output" | grep -E "$1") == "$plain" ]]
    step_holds '.status == "complete" and .unfinished_ranks == 0 and .parallel_efficiency > 0 and .parallel_efficiency < 1'
    step_holds '.startup_seconds + .productive_seconds + .lost_seconds + .communication_seconds + .unresolved_seconds <= .elapsed_seconds'
}

melt=(-N2 -n2 lmp -log none -in /usr/share/lammps/examples/melt/in.melt)

@test "LAMMPS" {
    same_results '^ +[0-9]+ +[0-9.]+ +-[0-9]' "${melt[@]}"
    step_holds '.mpi_calls > 5000 and (.executable | endswith("/lmp")) and (.places[0].name | contains("LAMMPS_NS::"))'
}

@test "a preloaded MPI tool keeps working, and its counts and times agree with the shim's" {
    mpicc.openmpi -shared -fPIC -O2 -o stopwatch.so "$workloads/stopwatch.c"
    LD_PRELOAD=$PWD/stopwatch.so measure "${melt[@]}"
    json=$(jq -s --argjson ours "$json" 'group_by(.name) | map(.[0].name as $name | {
        count: (map(.count) | add), seconds: (map(.seconds) | add),
        ours: ($ours.steps[0].calls[] | select(.name == $name))})' stopwatch)
    holds 'length == 3 and all(.count == .ours.count)'
    holds '(map(.seconds) | add) as $theirs | map(.ours.seconds) | add | . >= 0.99 * $theirs and . <= 1.05 * $theirs + 0.02'
}

@test "HPCC" {
    sed -E 's/^1000( +Ns)/200\1/; s/^2( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    ln -s results hpccoutf.txt
    same_results '^(Success|HPL_RnormI|PTRANS_residual|MPIRandomAccess_Errors|MPIFFT_maxErr)=' -n2 hpcc
    grep -x Success=1 results
    step_holds '.mpi_calls > 1000'
}

@test "Quantum ESPRESSO" {
    zcat /usr/share/doc/quantum-espresso/examples/EPW/sic/pp/Si.pz-vbc.UPF.gz >Si.UPF
    cat >silicon.in <<'X'
&control pseudo_dir='.', disk_io='none' /
&system ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=12 /
&electrons startingwfc='atomic' /
ATOMIC_SPECIES
Si 28.086 Si.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
2 2 2 1 1 1
X
    same_results 'total energy +=|JOB DONE' -N2 -n2 pw.x -in silicon.in
    step_holds '.mpi_calls > 1000 and (.executable | endswith("/pw.x"))'
}

@test "an mpi4py bisection that splits and frees thousands of communicators" {
    same_results '^\[' -N2 -n4 /usr/bin/python3 "$workloads/bisection.py" 250
    step_holds '[.calls[] | select(.name == "MPI_Comm_split" or .name == "MPI_Comm_free").count] == [2000, 2000]'
}
