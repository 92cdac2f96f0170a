# SPDX-License-Identifier: GPL-2.0-or-later
# The shim on an old glibc, and beside clang's sanitizers.
load ../files/loading

@test "programs on glibc 2.12 run unchanged, and start others as its posix_spawn does" {
    [[ $(uname -m) == x86_64 ]] || skip "this is not x86-64"
    local root
    root=$(conda_prefix glibc-2.12 sysroot_linux-64=2.12)/x86_64-conda-linux-gnu/sysroot
    old_cc() {
        cc --sysroot="$root" -B"$root/usr/lib64" -L"$root/usr/lib64" -L"$root/lib64" \
            -Wl,--dynamic-linker="$root/lib64/ld-2.12.so" -Wl,--disable-new-dtags,-rpath,"$root/lib64" "$@"
    }
    old_cc -xc -o old - <<<'int puts(const char *); const char *gnu_get_libc_version(void);
        int main(void) { puts(gnu_get_libc_version()); return 5; }'
    unchanged 5 ./old
    [[ $output == 2.12* ]]

    old_cc -xc -o spawner - <<<'int posix_spawn(), wait(); extern char **environ; int main(int count, char **words) {
        int status; return posix_spawn(0, words[1], 0, 0, words + 1, environ) ?: (wait(&status), status >> 8); }'
    echo 'exit 7' >headless
    chmod +x headless
    musl-gcc -xc -o musl - <<<"$teller"
    unchanged 5 ./spawner ./musl
    unchanged 7 ./spawner ./headless
    # The same program on the system's glibc.
    unchanged 7 /lib64/ld-linux-x86-64.so.2 --inhibit-rpath '' ./spawner ./headless
}

@test "programs with clang's sanitizers linked in run unchanged" {
    clang -xc -fsanitize=memory -o memory - <<<"$teller" || skip "there is no clang with its runtimes"
    for kind in address memory thread; do
        clang -xc -fsanitize=$kind -o $kind - <<<"$teller"
        unchanged 5 setarch -R ./$kind
        because "$kind runs under a sanitizer"
    done
}
