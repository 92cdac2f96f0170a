// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/placement.h"

#include "schema/base/order.h"

enum { LONGEST_NAME = 255 };

struct listing {
    GHashTable *numbers; // 1 + each node's, by its name
    uint32_t node_count;
    GString *name;
    struct tenant *tenant;
    uint32_t found; // of its places
};

static bool add_node(struct listing *listing)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(listing->numbers, listing->name->str));
    if (number == 0) {
        number = g_hash_table_size(listing->numbers) + 1;
        g_hash_table_insert(listing->numbers, g_strdup(listing->name->str),
                            GUINT_TO_POINTER(number));
    }
    if (number > listing->node_count || listing->found == listing->tenant->place_count)
        return false;
    listing->tenant->places[listing->found++] = number - 1;
    return true;
}

// Adds the nodes of the first pattern in a list such as r[1-2]n[01-04,07],login, after the name so
// far. Returns where the pattern ends, or NULL if it makes no sense.
// NOLINTNEXTLINE(misc-no-recursion): each level lengthens the name
static const char *add_pattern(struct listing *listing, const char *text)
{
    size_t plain = strcspn(text, "[,");
    size_t stem = g_string_append_len(listing->name, text, (gssize)plain)->len;
    text += plain;
    if (*text != '[')
        return add_node(listing) ? text : NULL;

    const char *close = strchr(text, ']');
    const char *end = NULL;
    while (close && text < close && stem <= LONGEST_NAME) {
        char *next = NULL;
        guint64 first = g_ascii_strtoull(++text, &next, 10);
        int width = (int)MIN(next - text, LONGEST_NAME);
        guint64 last = *next == '-' ? g_ascii_strtoull(next + 1, &next, 10) : first;
        for (guint64 number = first; number <= last; number++) {
            g_string_append_printf(g_string_truncate(listing->name, stem), "%0*" G_GUINT64_FORMAT,
                                   width, number);
            if (!(end = add_pattern(listing, close + 1)))
                return NULL;
        }
        text = next;
    }
    return end;
}

static bool add_list(struct listing *listing, const char *list)
{
    while (list && *list) {
        g_string_truncate(listing->name, 0);
        list = add_pattern(listing, list + (*list == ','));
    }
    return list != NULL;
}

static bool place_by_lists(const struct change *changes, size_t change_count, uint32_t node_count)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    for (const struct change *change = changes; change < changes + change_count; change++) {
        struct tenant *tenant = change->tenant;
        const struct claim *claim = tenant->claim;
        struct listing listing = {numbers, node_count, name, tenant, 0};
        if (change->direction < 0)
            continue;
        if (tenant->place_count == node_count) {
            for (uint32_t i = 0; i < node_count; i++)
                tenant->places[i] = i;
        } else if (!add_list(&listing, claim->step->node_list) ||
                   (claim->lender && !add_list(&listing, claim->lender->node_list)) ||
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
