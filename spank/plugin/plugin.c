// SPDX-License-Identifier: GPL-2.0-or-later
// The SPANK callbacks, which only route by context. On a node they run as root inside slurmstepd,
// where a failure could drain the node, so every one of them returns success whatever happens.
#include "spank/plugin/closing.h"
#include "spank/plugin/copy.h"
#include "spank/plugin/local.h"
#include "spank/plugin/options.h"
#include "spank/plugin/remote.h"

SPANK_PLUGIN(workviz, 1)

#define CALLBACK(name)                                            \
    int slurm_spank_##name(__attribute__((unused)) spank_t spank, \
                           __attribute__((unused)) int argc, __attribute__((unused)) char **argv)

CALLBACK(init)
{
    options_register(spank);
    if (spank_context() == S_CTX_REMOTE)
        remote_detect_container(spank);
    return ESPANK_SUCCESS;
}

CALLBACK(init_post_opt)
{
    if (spank_context() == S_CTX_REMOTE)
        remote_open(spank, argc, argv);
    if (spank_context() == S_CTX_LOCAL)
        local_prepare(spank, argc, argv);
    if (spank_context() == S_CTX_ALLOCATOR)
        copy_announce(spank, 0);
    return ESPANK_SUCCESS;
}

CALLBACK(local_user_init)
{
    local_begin(spank);
    return ESPANK_SUCCESS;
}

CALLBACK(task_init)
{
    remote_task(spank);
    return ESPANK_SUCCESS;
}

CALLBACK(task_exit)
{
    closing_note_exit(spank);
    return ESPANK_SUCCESS;
}

CALLBACK(exit)
{
    if (spank_context() == S_CTX_REMOTE)
        remote_close();
    if (spank_context() == S_CTX_LOCAL)
        local_end();
    return ESPANK_SUCCESS;
}
