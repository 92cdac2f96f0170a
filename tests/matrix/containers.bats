# SPDX-License-Identifier: GPL-2.0-or-later
# Real Apptainer, from conda-forge. The images are nearly empty, and borrow the host's /usr.
load ../cluster/helpers
load ../cluster/delays

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    PATH=$PATH:$(conda_prefix apptainer apptainer)/bin
    mkdir -p image/{usr,etc,tmp,var/tmp,opt,.singularity.d/env}
    touch image/etc/{passwd,group}
    echo '# Apptainer sets its variables after this file' >image/.singularity.d/env/99-base.sh
    for folder in bin lib lib64; do ln -s "usr/$folder" "image/$folder"; done
    cp "$programs/imbalanced" image/opt
    cc -fopenmp -o image/opt/teams "$workloads/teams.c"
    local teller=$'#include <stdio.h>\n#include <stdlib.h>\nint main(void) { puts(getenv("LD_PRELOAD") ? "shim" : "none"); }'
    musl-gcc -xc -o image/opt/musl - <<<"$teller"
    cp /lib/ld-musl-* image/opt
    cc -static -xc -o image/opt/static - <<<"$teller"
}
image=$BATS_FILE_TMPDIR/image
export APPTAINER_BIND=/usr,/etc/alternatives,/etc/ld.so.cache,/etc/openmpi

@test "MPI in a container is measured with nothing added: from srun, a script or mpirun, and in a PID namespace" {
    local late=(/opt/imbalanced once 1 0.5)
    # Ranks in different user namespaces cannot read each other's memory.
    export OMPI_MCA_btl_vader_single_copy_mechanism=none
    measure -N2 apptainer exec --userns "$image" "${late[@]}"
    finds_delay 1
    [[ $stderr != *ERROR* && $stderr != *WARNING* ]]
    step_holds '(.obstructed | not) and (any(.findings[].kind; . == "unmeasured") | not)'
    measure -N2 sh -c 'exec "$@"' - singularity exec -u --pid -B "$PWD" --mount type=bind,src=/etc/hostname,dst=/opt/name "$image" "${late[@]}"
    finds_delay 1
    measure_here mpirun.openmpi -n 2 apptainer exec --userns "$image" "${late[@]}"
    finds_delay 1
}

@test "threads are measured in an image file, with a clean environment, and the image's own preload is kept" {
    cp -a "$image" own
    cc -shared -fPIC -xc -o own/opt/own.so - <<<$'#include <stdio.h>\n__attribute__((constructor)) static void say(void) { puts("own"); }'
    echo 'export LD_PRELOAD=/opt/own.so' >own/.singularity.d/env/90-environment.sh
    apptainer -q build own.sif own
    measure -c4 apptainer -q exec --userns --containall own.sif /opt/teams 0.5 region
    [[ $output == $'own\nsum 8' ]]
    step_holds '.threads == 4 and (.culprits[0] | .thread == 2 and (.seconds | near(0.5)))'
}

@test "what cannot take the shim runs untouched and silent, and the step says why" {
    untouched() {
        run --separate-stderr srun apptainer exec --userns "${@:2}"
        local plain=$status:$output plain_errors=$stderr
        measure "-$status" apptainer exec --userns "${@:2}"
        [[ $status:$output == "$plain" && $stderr == "$plain_errors"*Step* && $stderr != *ld.so* ]]
        step_holds ".status == \"not_measured\" and (.reason | contains(\"$1\"))"
    }
    untouched "musl uses a C library other than glibc" "$image" /opt/musl
    untouched "static is linked statically" "$image" /opt/static
    untouched "a way that workviz cannot follow" --no-eval "$image" printenv LD_PRELOAD
    untouched "a way that workviz cannot follow" --writable "$image" /opt/static
    untouched "no MPI or OpenMP program was seen" "$image" true
    [[ ! -e $image/.workviz ]]
}
