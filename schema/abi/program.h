// SPDX-License-Identifier: GPL-2.0-or-later
// What an executable file is, as far as preloading goes. It is async-signal-safe, and may change
// errno.
#pragma once

#include <limits.h>
#include <stdbool.h>

enum program_kind {
    PROGRAM_ABSENT,  // nothing that could be run
    PROGRAM_UNKNOWN, // unreadable, or left to a shell or to binfmt_misc
    PROGRAM_SCRIPT,
    PROGRAM_FOREIGN, // of another word size or processor
    PROGRAM_STATIC,
    PROGRAM_LOADER, // a dynamic linker, which runs the program among its arguments
    PROGRAM_DYNAMIC,
};

enum { INTERPRETER_BYTES = 256 }; // what the kernel reads of a script

struct program {
    enum program_kind kind;
    bool changes_ids;
    bool uses_glibc;
    bool uses_mpi;
    bool sanitized;
    bool in_go;                          // which starts programs without libc
    char interpreter[INTERPRETER_BYTES]; // a script's
};

// The path is taken from the open `folder`, or is empty if that is the file itself.
struct program program_read(int folder, const char *path);

// The file that execvp would run for a name with no slash, given the value of PATH.
bool program_find(const char *name, const char *folders, char path[PATH_MAX]);

// Whether a library's name, or a list of them, holds a sanitizer's runtime.
bool names_sanitizer(const char *libraries);
