// SPDX-License-Identifier: GPL-2.0-or-later
// Offers our Kokkos tool at the moment when Kokkos asks the environment for one. Setting its two
// variables in advance would make Kokkos 4 warn of the older one, and abort if a user changed
// either.
#pragma once

// Stands in for getenv in objects that may hold Kokkos.
char *kokkos_getenv(const char *name);
