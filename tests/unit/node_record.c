// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/node_record.h"

#include "tests/unit/support.h"

enum { NODES = 500, STEPS = 8000, USERS = 240, SLOW = 317, HOT = 41, FAILING = 222 };

static const char *name_of(struct summary *summary, int node)
{
    return summary_printf(summary, "n%03d", node);
}

// The node that a user's code waits for by itself: rank 0's, the last, one between, any or none.
static int late_by_habit(GRand *random, int user, int first, int count)
{
    const int late[] = {first,
                        first,
                        first + count - 1,
                        first + count / 2,
                        first + g_rand_int_range(random, 0, count),
                        -1};
    return g_rand_int_range(random, 0, 5) ? late[user % 6] : -1;
}

static void add_readings(struct summary *summary, GRand *random, int node, bool has_faults)
{
    double watts = 400 + node * 7 % 50 + g_rand_double_range(random, 0, 20);
    struct node_use use = {
        name_of(summary, node), 128, 1000, 0, 0, has_faults && node == HOT ? 1.3 * watts : watts};
    g_array_append_val(summary->node_use, use);
    if (g_rand_int_range(random, 0, has_faults && node == FAILING ? 3 : 300) == 0)
        g_array_append_vals(summary->ports, &(struct port_total){use.node, "mlx5_0/1", .errors = 4},
                            1);
}

// Slurm gives out low numbers first, and some users always get the same nodes.
static struct node_findings judge_history(struct node_record *record, guint32 seed, bool has_faults)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (int step = 1; step <= STEPS; step++) {
        int user = MIN(g_rand_int_range(random, 0, USERS), g_rand_int_range(random, 0, USERS));
        int count = 2 << (user / 6 + step % 2) % 4;
        int first = user % 7 == 0 ? user
                    : step % 3    ? g_rand_int_range(random, 0, NODES - count + 1)
                                  : 0;
        bool is_slowed = has_faults && first <= SLOW && SLOW < first + count && step % 5 > 1;
        int late = is_slowed ? SLOW : late_by_habit(random, user, first, count);
        g_autoptr(Summary) summary = summary_new();
        summary->job_id = step;
        summary->status = STATUS_COMPLETE;
        summary->executable = summary_printf(summary, "/opt/code%d", user % 11);
        summary->energy_covers = "node";
        summary->port_errors = 0;
        summary->lost_fraction = late < 0 ? 0.01 : 0.2;
        int blamed = late < 0 ? first + g_rand_int_range(random, 0, count) : late;
        g_array_append_vals(
            summary->culprits,
            &(struct culprit){128 * (blamed - first), name_of(summary, blamed), 9, NAN}, 1);
        for (int node = first; node < first + count; node++)
            add_readings(summary, random, node, has_faults);
        node_record_add(record, summary_printf(summary, "%d", user),
                        summary_printf(summary, "n[%03d-%03d]", first, first + count - 1), summary);
    }
    return node_record_judge(record);
}

Test(node_record, one_slow_node_among_500_comes_first)
{
    for (guint32 seed = 1; seed <= 2; seed++) {
        g_autoptr(NodeRecord) record = node_record_new();
        g_autoptr(GArray) nodes = judge_history(record, seed, true).nodes;
        const struct odd_node *odd = (const struct odd_node *)nodes->data;
        cr_assert_eq(nodes->len, 3, "seed %u: %u nodes", seed, nodes->len);
        cr_assert_str_eq(odd[0].node, "n317");
        cr_assert(odd[0].held_steps > 3 * odd[0].expected_steps && isnan(odd[0].power_percent));
        cr_assert_str_eq(odd[1].node, "n222");
        cr_assert_str_eq(odd[1].port, "mlx5_0/1");
        cr_assert_str_eq(odd[2].node, "n041");
        cr_assert(odd[2].power_percent > 20 && odd[2].power_percent < 40 && isnan(odd[2].chance));
    }
}

Test(node_record, healthy_history_names_none)
{
    for (guint32 seed = 1; seed <= 2; seed++) {
        g_autoptr(NodeRecord) record = node_record_new();
        struct node_findings found = judge_history(record, seed, false);
        g_autoptr(GArray) nodes = found.nodes;
        cr_assert(found.known_nodes == NODES && found.waiting_steps == STEPS);
        cr_assert_eq(nodes->len, 0, "seed %u: %s", seed, ((struct odd_node *)nodes->data)->node);
    }
}
