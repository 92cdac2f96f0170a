// SPDX-License-Identifier: GPL-2.0-or-later
// What the shim exports to its Kokkos tool. Both do nothing but on the thread that initialised MPI.
#pragma once

#include <stdbool.h>

#define REGIONS_ENTRY __attribute__((visibility("default")))

REGIONS_ENTRY void workviz_region_begin(const char *name, bool kernel);
REGIONS_ENTRY void workviz_region_end(bool kernel);
