# SPDX-License-Identifier: GPL-2.0-or-later
# Which programs get the shim, that all run as they would without it, and the reasons given.
# shellcheck disable=SC2016 # single quotes are for other shells
# bats file_tags=slow
load loading

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -D_GNU_SOURCE -o starter "$workloads/starter.c"
    cc -D_GNU_SOURCE -static -o static-starter "$workloads/starter.c"
    cc -xc -o plain - <<<"$teller"
    musl-gcc -xc -o musl - <<<"$teller"
    cc -xc -fsanitize=address -o asan - <<<"$teller"'const char *__asan_default_options(void) { return "detect_leaks=0"; }'
    mpicc.mpich -xc -o app - <<<'#include <mpi.h>
        int main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }'
}

setup() {
    cp "$BATS_FILE_TMPDIR"/* .
}

needs_namespaces() {
    unshare -rm true || skip "there are no user namespaces"
}

@test "the shim exports no MPI name, and imports only what musl and the oldest glibc have" {
    local exports=(__asan_default_options __gmon_start__ chroot exec{l,le,lp,v,ve,veat,vp,vpe} fexecve
        ompt_start_tool popen posix_spawn{,p} system workviz_region_{begin,end})
    [[ $(LC_ALL=C nm -Dj --defined-only "$shim" | xargs) == "${exports[*]}" ]]
    [[ $(objdump -T "$shim" "${shim%shim.so}kokkos.so" | grep -v __stack_chk | grep -o 'GLIBC_[0-9.]*' | sort -u) == \
        "$(objdump -T /usr/lib/*-linux-gnu/libc.so.6 | grep -o 'GLIBC_[0-9][0-9.]*' | sort -V | sed -n 1p)" ]]

    run -5 --separate-stderr "$top/build/workviz" run --quiet -- ./starter raw ./musl
    [[ $output == "$shim" && -z $stderr ]]
}

@test "each way to start a program hands the shim to glibc's programs alone" {
    for way in exec{l,le,lp,v,ve,veat,vp,vpe} fexecve posix_spawn{,p} system popen vfork signal; do
        unchanged 5 ./starter "$way" ./musl
        because "musl uses a C library other than glibc"
        run -5 "$top/build/workviz" run --quiet -- ./starter "$way" ./plain
        [[ $output == "$shim" ]]
    done
    for way in execlp execvp posix_spawnp; do
        PATH=/absent:$PWD:$PATH unchanged 5 ./starter "$way" musl
        unchanged 126 ./starter "$way" absent
        because "no MPI program ran"
    done
    echo 'exit 7' >headless
    chmod +x headless
    unchanged 7 ./starter execvp ./headless
    unchanged 126 ./starter posix_spawn ./headless
}

@test "the user's own preloads stay, and a script is judged by its interpreter" {
    cc -xc -shared -nostdlib -o own.so /dev/null
    LD_PRELOAD=$PWD/own.so unchanged 5 sh -c ./musl
    [[ $output == "$PWD/own.so" ]]
    unchanged 5 sh -c 'LD_PRELOAD=./own.so${LD_PRELOAD:+ $LD_PRELOAD} ./musl'
    echo "#! $PWD/musl -x" >script
    chmod +x script
    unchanged 5 ./script
    because "musl uses a C library"
    unchanged 0 bash -o pipefail -c 'ldd plain | cut -d "(" -f 1'
    because "no MPI program ran"
    unchanged 5 bash -c 'ulimit -f 0; ./musl | cat; exit ${PIPESTATUS[0]}'
}

@test "a 32-bit program runs in silence" {
    [[ $(uname -m) == x86_64 ]] || skip "this is not x86-64"
    cc -m32 -nostdlib -fno-pie -no-pie -Wl,-e,main -o narrow -xc - -xnone /usr/lib32/libc.so.6 <<<"$teller"
    unchanged 5 ./narrow
    unchanged 5 sh -c ./narrow
    because "narrow is a 32-bit program"
    unchanged 5 ./static-starter execv ./narrow
}

@test "a program under a sanitizer runs unchanged, whatever its options and however it is started" {
    unchanged 5 ./asan
    because "asan runs under a sanitizer"
    unchanged 5 sh -c ./asan
    unchanged 5 ./static-starter execv ./asan
    unchanged 5 "$(readelf -p .interp asan | grep -o '/.*')" --library-path . ./asan
    for kind in thread leak; do
        cc -xc -fsanitize=$kind -o $kind - <<<"$teller"
        unchanged 5 setarch -R ./$kind
        because "$kind runs under a sanitizer"
    done
    unchanged 5 sh -c 'LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$0 ./plain' "$(cc -print-file-name=libasan.so)"
}

@test "a program in a chroot, or under mounts that hide the shim, runs in silence" {
    needs_namespaces
    mkdir root
    # shellcheck disable=SC2046 # several files
    cp --parents /bin/sh $(ldd plain | grep -o '/[^ ]*') root
    cp plain root
    unchanged 5 unshare -r chroot root /plain
    because "chroot can set up a chroot"
    for way in execv posix_spawn system; do
        NEW_ROOT=root unchanged 5 unshare -r ./starter "$way" /plain
    done
    NEW_ROOT=root unchanged 5 unshare -r ./static-starter execv /plain
    unchanged 5 unshare -rm sh -c 'mount -t tmpfs none "$0" && ./plain' "${shim%/*}"
    because "plain could not reach workviz's library"
    unchanged 0 unshare -rm ./app
    counted 3
}

@test "a static or Go program gets the shim only if it is told to start an MPI program" {
    unchanged 5 ./static-starter execv ./plain
    because "static-starter is linked statically"
    unchanged 0 ./static-starter execv ./app
    counted 3
    # Go's linker leaves this note, and its runtime starts programs past libc.
    cc -D_GNU_SOURCE -o go-starter "$workloads/starter.c" -xassembler - <<<'.section .note.GNU-stack
        .section .note.go.buildid, "a", %note; .balign 4; .long 4, 4, 4; .ascii "Go\0\0abcd"'
    unchanged 5 ./go-starter raw ./asan
    because "go-starter is written in Go"
    unchanged 0 ./go-starter raw ./app
    counted 3
    unchanged 0 "$(readelf -p .interp app | grep -o '/.*')" ./app
    counted 3
}

@test "a step that loses the shim on the way says how" {
    unchanged 0 sh -c 'LD_PRELOAD=libm.so.6 ./app'
    because "app was started with LD_PRELOAD overwritten"
    unchanged 0 bash -c 'unset LD_PRELOAD; exec ./app'
    because "app was started with LD_PRELOAD overwritten"
    unchanged 0 env -i ./app
    because "app was started with a cleared environment"
    cp plain apptainer
    unchanged 5 sh -c ./apptainer
    because "apptainer starts a container"
    WORKVIZ_SKIP=this,plain unchanged 5 sh -c ./plain
    because "plain is named in WORKVIZ_SKIP"
    unchanged 0 sh -c 'LD_PRELOAD=libm.so.6 /bin/true; LD_PRELOAD=$LD_PRELOAD:libm.so.6 ./app'
    counted 3
}

@test "the ways to an MPI function's address agree as they do without the shim, and all are measured" {
    for mpi in mpich openmpi; do
        mpicc.$mpi -D_GNU_SOURCE -DLIBRARY -shared -fPIC -o libaddresses.so "$workloads/addresses.c"
        for flags in -O2 '-O2 -fno-plt -Wl,-z,now' '-no-pie -fno-pie'; do
            # shellcheck disable=SC2086 # several words
            mpicc.$mpi -D_GNU_SOURCE $flags -o addresses "$workloads/addresses.c" -L. -laddresses -Wl,-rpath,"$PWD"
            OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self OMPI_MCA_pml=ob1 unchanged 0 ./addresses
            [[ ${lines[0]} == 1 && ${#lines[@]} == 9 ]]
            counted 11
        done
    done
}

@test "a program that defines MPI's functions itself, or finds them by dlsym, is measured or named" {
    mpicc.mpich -xc -o own - <<<'#include <mpi.h>
        int MPI_Init(int *count, char ***words) { return PMPI_Init(count, words); }
        int MPI_Barrier(MPI_Comm all) { return PMPI_Barrier(all); }
        int main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); return MPI_Finalize(); }'
    unchanged 0 ./own
    counted 3
    for prefix in MPI PMPI; do
        unchanged 0 /usr/bin/python3 -c "
import ctypes
mpi = ctypes.CDLL('libmpich.so.12')
mpi.${prefix}_Init(None, None), mpi.${prefix}_Barrier(0x44000000), mpi.${prefix}_Finalize()"
        counted 3
    done

    # Built for gprof, a program keeps to itself the hook by which the shim learns of a dlopen.
    cc -xc -pg -rdynamic -o hidden - <<<'void *dlopen(), *dlsym(); int main(void) {
        void *mpi = dlopen("libmpich.so.12", 0x101);
        ((int (*)())dlsym(mpi, "MPI_Init"))(0L, 0L); return ((int (*)())dlsym(mpi, "MPI_Finalize"))(); }'
    unchanged 0 ./hidden
    because "hidden started MPI by a way that workviz cannot follow"
    unchanged 0 sh -c 'env -i true; ./app; ./hidden'
    holds '.steps[0] | .status == "partial" and (.reason | contains("hidden started MPI"))'
}

@test "a tool that rewrites imports too, as Caliper does, and the shim both see every call" {
    mpicc.mpich -D_GNU_SOURCE -Wl,-z,lazy -o rewriter "$workloads/rewriter.c"
    unchanged 0 ./rewriter
    [[ $output == "the tool saw 3 calls" ]]
    counted 4

    # GOTCHA unprotects a table of imports once, and writes to it after each dlopen.
    cc -xc -Wl,-z,relro,-z,now -o opener - <<<'extern volatile char _DYNAMIC[];
        char *getenv(const char *); void *dlopen(); int mprotect(), getpagesize();
        int main(void) {
            mprotect((long)_DYNAMIC & -getpagesize(), 1L, 3);
            if (getenv("ABSENT") || !dlopen("libmpich.so.12", 1)) return 1;
            _DYNAMIC[0] = _DYNAMIC[0]; }'
    unchanged 0 ./opener
}
