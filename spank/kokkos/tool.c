// SPDX-License-Identifier: GPL-2.0-or-later
// The Kokkos tool, which passes kernels and regions on to the shim. It is a library of its own so
// that these names are in no process that uses another tool.
#include <stdint.h>

#include "schema/abi/regions.h"

#pragma weak workviz_region_begin
#pragma weak workviz_region_end

// The first member of Kokkos_Tools_ToolSettings.
struct tool_settings {
    bool requires_global_fencing;
};

void kokkosp_request_tool_settings(uint32_t count, struct tool_settings *settings)
{
    if (count > 0)
        settings->requires_global_fencing = false;
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id)
{
    (void)device;
    *id = 0;
    if (workviz_region_begin)
        workviz_region_begin(name, true);
}

void kokkosp_end_parallel_for(uint64_t id)
{
    (void)id;
    if (workviz_region_end)
        workviz_region_end(true);
}

#define LIKE(original) __attribute__((alias(#original))) __typeof__(original)

LIKE(kokkosp_begin_parallel_for) kokkosp_begin_parallel_reduce;
LIKE(kokkosp_begin_parallel_for) kokkosp_begin_parallel_scan;
LIKE(kokkosp_end_parallel_for) kokkosp_end_parallel_reduce;
LIKE(kokkosp_end_parallel_for) kokkosp_end_parallel_scan;

void kokkosp_push_profile_region(const char *name)
{
    if (workviz_region_begin)
        workviz_region_begin(name, false);
}

void kokkosp_pop_profile_region(void)
{
    if (workviz_region_end)
        workviz_region_end(false);
}
