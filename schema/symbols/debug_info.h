// SPDX-License-Identifier: GPL-2.0-or-later
// Reads users' binaries and debug files with libdw, which would wait on any pipe that they name and
// unpack any amount. So this limits the whole process, which must be one that does nothing else.
#pragma once

#include <glib.h>
#include <limits.h>

enum naming {
    NAMING_INNERMOST, // the function that the line is in, which may have been inlined
    NAMING_OUTERMOST, // the one that the symbol table has, and the line
    NAMING_SYMBOL,    // that alone, which needs no debug information read
};

struct debug_question {
    enum naming naming;
    char path[PATH_MAX];
    char build_id[256]; // empty if it is not known,
    double start_time;  // and then the binary must be older than this
    guint64 address;
};

// Texts are empty where they are not known.
struct debug_answer {
    char function[4096];
    char file[PATH_MAX];
    int line;
};

// Answers each question that comes as a packet, and exits when the socket closes.
_Noreturn void debug_info_serve(int socket);
