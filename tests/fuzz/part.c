// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as a part, and as the body of one.
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bare = g_bytes_new_static(data, size);
    g_autoptr(GBytes) sealed = fuzz_seal("WVPART", data, size);
    fuzz_merge(bare);
    fuzz_merge(sealed);
    return 0;
}
