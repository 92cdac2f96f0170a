// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/doctor/checkup.h"
#include "reporter/read/slurm/libslurm.h"
#include "schema/abi/board.h"

void check_by_probe(struct checkup *checkup, const char *node_list)
{
    g_autoptr(SlurmHosts) hosts = slurm_hostlist_create(node_list);
    int count = hosts ? slurm_hostlist_count(hosts) : 0;
    g_autofree char *nodes = g_strdup_printf("--nodes=%d", count);
    // By variables, as an srun that lacks the plugin would refuse the options.
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "WORKVIZ", "on", true);
    environment = g_environ_setenv(
        environment, "SLURM_SPANK__SLURM_SPANK_OPTION_workviz_workviz_output", "none", true);
    const char *script = "env | grep -q ^" BOARD_VARIABLE " || echo \"$SLURMD_NODENAME\"";
    const char *command[] = {
        "srun",
        "--nodelist",
        node_list,
        nodes,
        "--ntasks-per-node=1",
        "--mpi=none",
        "--immediate=60",
        "--time=1",
        "--job-name=workviz-doctor",
        "--chdir=/",
        "sh",
        "-c",
        script,
        NULL,
    };

    g_autoptr(GError) error = NULL;
    g_autofree char *lacking = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      &lacking, &complaint, &status, &error) ||
        status != 0) {
        checkup_fail(checkup, "probe",
                     "choose nodes that are free, and give any account or partition in "
                     "SLURM_ACCOUNT and SLURM_PARTITION",
                     "%s", error ? error->message : g_strstrip(complaint));
    } else if (g_strstrip(lacking)[0]) {
        checkup_fail(checkup, "probe",
                     "the plugin is missing there, of another release, or set to leave this step "
                     "out; look for 'workviz' in slurmd's log, or run 'workviz doctor' there",
                     "a step was not profiled on %s", g_strdelimit(lacking, "\n", ' '));
    } else {
        checkup_ok("probe", "a step was profiled on each of %s", node_list);
    }
}
