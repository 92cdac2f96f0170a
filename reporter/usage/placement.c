// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/placement.h"

#include "reporter/model/node_list.h"
#include "schema/base/order.h"

struct listing {
    GHashTable *numbers; // 1 + each node's, by its name
    uint32_t node_count;
    struct tenant *tenant;
    uint32_t found; // of its places
};

static bool add_node(void *context, const char *name)
{
    struct listing *listing = context;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(listing->numbers, name));
    if (number == 0) {
        number = g_hash_table_size(listing->numbers) + 1;
        g_hash_table_insert(listing->numbers, g_strdup(name), GUINT_TO_POINTER(number));
    }
    if (number > listing->node_count || listing->found == listing->tenant->place_count)
        return false;
    listing->tenant->places[listing->found++] = number - 1;
    return true;
}

static bool place_by_lists(const struct change *changes, size_t change_count, uint32_t node_count)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const struct change *change = changes; change < changes + change_count; change++) {
        struct tenant *tenant = change->tenant;
        const struct claim *claim = tenant->claim;
        struct listing listing = {numbers, node_count, tenant, 0};
        if (change->direction < 0)
            continue;
        if (tenant->place_count == node_count) {
            for (uint32_t i = 0; i < node_count; i++)
                tenant->places[i] = i;
        } else if (!node_list_each(claim->step->node_list, add_node, &listing) ||
                   (claim->lender &&
                    !node_list_each(claim->lender->node_list, add_node, &listing)) ||
                   listing.found < tenant->place_count) {
            return false;
        }
    }
    return true;
}

struct load {
    double weight;
    GSequenceIter *rank;
};

static int by_weight(const void *left, const void *right, void *context)
{
    (void)context;
    const struct load *a = left;
    const struct load *b = right;
    return a->weight != b->weight ? ORDER(a->weight, b->weight) : ORDER(a, b);
}

static void place_by_load(const struct change *changes, size_t change_count, uint32_t node_count)
{
    g_autofree struct load *loads = g_new0(struct load, node_count);
    g_autoptr(GSequence) ranking = g_sequence_new(NULL);
    for (uint32_t i = 0; i < node_count; i++)
        loads[i].rank = g_sequence_append(ranking, &loads[i]);

    for (const struct change *change = changes; change < changes + change_count; change++) {
        struct tenant *tenant = change->tenant;
        if (tenant->claim->is_script) {
            tenant->places[0] = 0;
            continue;
        }
        GSequenceIter *rank = g_sequence_get_begin_iter(ranking);
        for (uint32_t i = 0; change->direction > 0 && i < tenant->place_count; i++) {
            tenant->places[i] = (uint32_t)((struct load *)g_sequence_get(rank) - loads);
            rank = g_sequence_iter_next(rank);
        }
        for (uint32_t i = 0; i < tenant->place_count; i++) {
            struct load *load = &loads[tenant->places[i]];
            load->weight += change->direction * tenant->weight;
            g_sequence_sort_changed(load->rank, by_weight, NULL);
        }
    }
}

void placement_find(const struct change *changes, size_t change_count, uint32_t node_count)
{
    if (!place_by_lists(changes, change_count, node_count))
        place_by_load(changes, change_count, node_count);
}
