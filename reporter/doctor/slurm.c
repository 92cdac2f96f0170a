// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/doctor/checkup.h"
#include "reporter/read/slurm/admin_comment.h"
#include "reporter/read/slurm/libslurm.h"

static bool is_this_host(const char *name)
{
    const char *host = g_get_host_name();
    size_t length = strcspn(host, ".");
    return name && (strcmp(name, "127.0.0.1") == 0 || strcmp(name, "localhost") == 0 ||
                    (strcspn(name, ".") == length && strncmp(name, host, length) == 0));
}

static bool is_our_release(const char *version)
{
    struct slurm_release ours = slurm_release_name(SLURM_VERSION_NUMBER);
    return !version || g_str_has_prefix(version, ours.text);
}

static void check_nodes(struct checkup *checkup)
{
    g_autoptr(GError) error = NULL;
    node_info_msg_t *nodes = NULL;
    libslurm_enter();
    if (!libslurm_leave(slurm_load_node(0, &nodes, SHOW_ALL) == SLURM_SUCCESS, "slurmctld",
                        &error)) {
        checkup_fail(checkup, "slurm",
                     "see that sinfo works here; after an upgrade of Slurm, rebuild workviz", "%s",
                     error->message);
        return;
    }

    bool named = checkup->local_nodes->len > 0;
    const node_info_t *other = NULL;
    unsigned others = 0;
    for (const node_info_t *node = nodes->node_array;
         node < nodes->node_array + nodes->record_count; node++) {
        if (node->name && !named &&
            (is_this_host(node->node_hostname) || is_this_host(node->node_addr)))
            g_ptr_array_add(checkup->local_nodes, g_strdup(node->name));
        if (!is_our_release(node->version) && others++ == 0)
            other = node;
    }
    if (other)
        checkup_fail(checkup, "slurm",
                     "rebuild workviz for that release; until then their jobs run unmeasured",
                     "this workviz is for Slurm %s, but %s runs %s (nodes that differ: %u)",
                     slurm_release_name(SLURM_VERSION_NUMBER).text, other->name, other->version,
                     others);
    else
        checkup_ok("slurm", "every node runs Slurm %s, for which this workviz was built",
                   slurm_release_name(SLURM_VERSION_NUMBER).text);
    slurm_free_node_info_msg(nodes);
}

static void check_accounting(struct checkup *checkup)
{
    const struct config *config = checkup->config;
    if (g_strcmp0(config->cluster, slurm_conf.cluster_name) != 0)
        checkup_fail(checkup, "accounting", "correct 'cluster' in workviz.yaml",
                     "the cluster is %s in %s, but %s in slurm.conf", config->cluster, config->path,
                     slurm_conf.cluster_name);
    if (slurm_conf.accounting_storage_enforce & SLURM_COMPAT_STORES_NO_STEPS)
        checkup_fail(checkup, "accounting",
                     "take nosteps and nojobs out of AccountingStorageEnforce in slurm.conf",
                     "Slurm stores no steps, so parts have nothing to be joined to");

    g_autoptr(GError) error = NULL;
    g_autoptr(Slurmdb) slurm = slurmdb_open(config->cluster, &error);
    if (!slurm) {
        // Compute nodes need not reach it.
        (checkup->local_nodes->len ? checkup_warn : checkup_fail)(
            checkup, "accounting",
            "see that sacct works here, if this host merges or makes reports", "%s",
            error->message);
        return;
    }
    checkup_ok("accounting", "slurmdbd answers");
    const char *barred = admin_comment_barred(slurm, config->merge.digest);
    if (barred)
        checkup_skip("digest", "none would be written from here: %s", barred);
    else
        checkup_ok("digest", "the merge writes each job's to its AdminComment, or to its "
                             "SystemComment if other tools use that");
}

bool check_slurm(struct checkup *checkup)
{
    g_autoptr(GError) error = NULL;
    if (!libslurm_load(&error)) {
        checkup_fail(checkup, "slurm",
                     "rebuild workviz with this host's Slurm and reinstall it; until then jobs run "
                     "unmeasured",
                     "%s", error->message);
        return false;
    }
    if (!libslurm_start(&error)) {
        checkup_fail(checkup, "slurm", "set SLURM_CONF to this cluster's slurm.conf", "%s",
                     error->message);
        return false;
    }
    check_nodes(checkup);
    check_accounting(checkup);
    return true;
}
