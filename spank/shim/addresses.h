// SPDX-License-Identifier: GPL-2.0-or-later
// Makes a wrapper the one address of its MPI function, however a program comes by it: from an
// import, a variable, dlsym or a tool that reads symbol tables, as GOTCHA does. So such addresses
// stay equal, and calls through them are measured. dladdr takes a wrapper for its function.
#pragma once

#include "spank/shim/objects.h"
#include "spank/shim/symbol.h"

// Points a library's symbol at a wrapper. False if it has no such symbol.
bool address_publish(const struct object *library, const char *name, struct symbol symbol);

// The same for all its C functions. Their PMPI_ names are left alone unless `profiling`, so that a
// backtrace still has a name for the function's code.
void address_publish_all(const struct object *library, bool profiling);

// For an import that the program can read, and that holds an address in `owner`.
void address_replace(const struct object *object, const struct import *import,
                     const struct object *owner, struct symbol symbol);

void address_publish_dladdr(void);

// Does nothing unless the import is of dladdr or dladdr1.
void address_bind_dladdr(const struct object *object, const struct import *import);
