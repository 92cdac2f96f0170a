// SPDX-License-Identifier: GPL-2.0-or-later
// Any text as an AdminComment.
#include "reporter/model/digest.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(Digest) digest = digest_read(text, NULL);
    struct job_step steps[] = {{0, NO_COMPONENT, .measured = nothing_measured},
                               {12, NO_COMPONENT, .measured = nothing_measured}};
    struct job job = {.steps = steps, .step_count = G_N_ELEMENTS(steps)};
    for (size_t i = 0; digest && i < job.step_count; i++) {
        digest_attach(digest, &job, true);
        struct summary *summary = digest_summary(digest, &job, &steps[i]);
        g_clear_pointer(&summary, summary_free);
    }
    return 0;
}
