// SPDX-License-Identifier: GPL-2.0-or-later
// Which program a process runs.
#pragma once

#include <sys/types.h>

#include "schema/record/use.h"

// `kernel_name` stands in if its executable cannot be read.
struct program_name program_name_read(pid_t pid, const char *kernel_name);

// Of an interpreter's arguments, the script or the module; "" if there is none, or it is no
// interpreter. Nothing else of a command line is kept, as it may hold secrets.
const char *program_script(const char *executable, const char *const *argv);
