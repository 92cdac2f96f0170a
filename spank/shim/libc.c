// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/libc.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "schema/abi/preload.h"

static struct {
    const char *shim_file;
    function next[LIBC_COUNT];
} found;

static bool find_in(const struct object *object, void *unused)
{
    static const char names[LIBC_COUNT][16] = {
#define X(name) #name,
        LIBC_FUNCTIONS(X)
#undef X
    };
    (void)unused;
    if (!found.shim_file) {
        if (object_holds(object, (uintptr_t)&found))
            found.shim_file = file_name_of(object->path);
        return false;
    }
    bool all = true;
    for (size_t i = 0; i < LIBC_COUNT; i++) {
        if (!found.next[i])
            found.next[i] = (function)object_lookup(object, names[i]);
        all &= found.next[i] != NULL;
    }
    return all;
}

// Another library's constructor may start a program before this one has run.
__attribute__((constructor)) static void find_functions(void)
{
    if (!found.shim_file)
        objects_find(find_in, NULL);
}

function libc_next(enum libc_function which)
{
    find_functions();
    return found.next[which];
}

const char *libc_shim_file(void)
{
    find_functions();
    return found.shim_file;
}

// The rest of the shim calls these in place of libc's own, one import of which would keep a program
// on musl or an old glibc from starting.

typedef int (*clock_reader)(clockid_t, struct timespec *);

static int ask_kernel_for_time(clockid_t clock, struct timespec *now)
{
    return (int)syscall(SYS_clock_gettime, clock, now);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static _Atomic clock_reader reader;
    if (!reader) {
        clock_reader own = (clock_reader)objects_lookup("clock_gettime");
        reader = own ? own : ask_kernel_for_time;
    }
    return reader(clock, now);
}

void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

int fallocate(int fd, int mode, off_t offset, off_t length)
{
    return (int)syscall(SYS_fallocate, fd, mode, offset, length);
}

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    // musl's function has the usual name, and ignores the last argument.
    uintptr_t address = objects_lookup("__register_atfork");
    int (*add)(function, function, function, void *) =
        (int (*)(function, function, function, void *))(address ? address
                                                                : objects_lookup("pthread_atfork"));
    return add ? add(before, in_parent, in_child, NULL) : ENOSYS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
