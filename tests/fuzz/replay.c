// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for libFuzzer, so that gcc can build a target and the tests can replay its inputs.
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        if (!g_file_get_contents(argv[i], &bytes, &size, NULL))
            return EXIT_FAILURE;
        puts(argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
    }
    return EXIT_SUCCESS;
}
