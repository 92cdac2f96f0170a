// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/caliper/cali_tree.h"

#include "reporter/model/traced_rank.h"

enum {
    NAME_ATTRIBUTE = 8,
    LAST_BUILT_IN = 11,
    SMALL_IDS = 4096, // found without hashing
    MOST_NODES = 4 * 1000 * 1000,
    MOST_NAME_BYTES = 4096,
};

#define MOST_ID (UINT64_C(1) << 59)
#define MOST_TIME_NS (UINT64_C(1) << 55) // over a year

enum role {
    ROLE_NONE, // the node is not an attribute
    ROLE_IGNORED,
    ROLE_TIME,
    ROLE_RANK,
    ROLE_WORLD,
    ROLE_GROUP,
    ROLE_KIND,
    ROLE_BEGIN,
    ROLE_END,
};

// A name that ends in # is a prefix. An iteration's number would make each one a region of its own.
static const struct {
    const char *name;
    enum role role;
} roles[] = {
    {"time.offset.ns", ROLE_TIME},
    {"mpi.rank", ROLE_RANK},
    {"mpi.world.size", ROLE_WORLD},
    {"mpi.comm.size", ROLE_GROUP},
    {"kernel_type", ROLE_KIND},
    {"event.begin#iteration#", ROLE_IGNORED},
    {"event.end#iteration#", ROLE_IGNORED},
    {"event.begin#kernel_type", ROLE_IGNORED},
    {"event.end#kernel_type", ROLE_IGNORED},
    {"event.begin#", ROLE_BEGIN},
    {"event.end#", ROLE_END},
};

struct node {
    enum role role;
    const char *stack; // of an attribute that begins or ends events
    struct cali_facts facts;
};

struct cali_tree {
    GStringChunk *strings;
    GArray *nodes;
    uint32_t small_numbers[SMALL_IDS]; // 1 + the index of the node with each id
    GHashTable *large_numbers;
};

struct cali_tree *cali_tree_new(GStringChunk *strings)
{
    struct cali_tree *tree = g_new0(struct cali_tree, 1);
    tree->strings = strings;
    tree->nodes = g_array_new(false, false, sizeof(struct node));
    tree->large_numbers = g_hash_table_new(NULL, NULL);
    g_array_append_vals(tree->nodes, &(struct node){.role = ROLE_IGNORED}, 1);
    for (int id = 0; id <= LAST_BUILT_IN; id++)
        tree->small_numbers[id] = 1;
    return tree;
}

void cali_tree_free(struct cali_tree *tree)
{
    g_array_unref(tree->nodes);
    g_hash_table_unref(tree->large_numbers);
    g_free(tree);
}

// The pointer holds until a node is added.
static const struct node *find(const struct cali_tree *tree, const char *text, GError **error)
{
    uint64_t id = 0;
    if (!cali_number(text, MOST_ID, "id", &id, error))
        return NULL;
    guint number =
        id < SMALL_IDS
            ? tree->small_numbers[id]
            : GPOINTER_TO_UINT(g_hash_table_lookup(tree->large_numbers, GSIZE_TO_POINTER(id)));
    if (number == 0)
        error_set(error, "node %s is used before it is defined", text);
    return number ? &g_array_index(tree->nodes, struct node, number - 1) : NULL;
}

static const char *intern(struct cali_tree *tree, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, MOST_NAME_BYTES));
    return g_string_chunk_insert_const(tree->strings, valid);
}

static bool read_count(const char *text, const char *what, uint32_t *count, GError **error)
{
    uint64_t value = 0;
    bool sound = cali_number(text, TRACED_MOST_RANKS, what, &value, error);
    *count = (uint32_t)value;
    return sound;
}

static bool apply(struct cali_tree *tree, const char *attribute_id, const char *value,
                  struct cali_facts *facts, GError **error)
{
    const struct node *attribute = find(tree, attribute_id, error);
    uint64_t time_ns = 0;
    if (!attribute)
        return false;
    switch (attribute->role) {
    case ROLE_NONE:
        return FAIL(error, "node %s is not an attribute", attribute_id);
    case ROLE_IGNORED:
        break;
    case ROLE_TIME:
        if (!cali_number(value, MOST_TIME_NS, "time.offset.ns", &time_ns, error))
            return false;
        facts->known |= KNOWS_TIME;
        facts->time_ns = (int64_t)time_ns;
        break;
    case ROLE_RANK:
        facts->known |= KNOWS_RANK;
        return read_count(value, "mpi.rank", &facts->rank, error);
    case ROLE_WORLD:
        facts->known |= KNOWS_WORLD;
        return read_count(value, "mpi.world.size", &facts->world_size, error);
    case ROLE_GROUP:
        facts->known |= KNOWS_GROUP;
        return read_count(value, "mpi.comm.size", &facts->group_size, error);
    case ROLE_KIND:
        facts->known |= KNOWS_KIND;
        facts->kind = g_str_has_prefix(value, "kokkos.parallel_") ? EVENT_KERNEL
                      : strcmp(value, "kokkos.fence") == 0        ? EVENT_FENCE
                                                                  : EVENT_REGION;
        break;
    case ROLE_BEGIN:
    case ROLE_END:
        facts->known |= KNOWS_EVENT;
        facts->begins = attribute->role == ROLE_BEGIN;
        facts->stack = attribute->stack;
        facts->name = intern(tree, value);
        break;
    }
    return true;
}

static void declare(struct cali_tree *tree, struct node *node, const char *name)
{
    node->role = ROLE_IGNORED;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        if (g_str_has_suffix(roles[i].name, "#") ? g_str_has_prefix(name, roles[i].name)
                                                 : strcmp(name, roles[i].name) == 0) {
            node->role = roles[i].role;
            node->stack = intern(tree, name + strlen(roles[i].name));
            return;
        }
    }
}

bool cali_tree_add_node(struct cali_tree *tree, const struct cali_record *record, GError **error)
{
    const unsigned *counts = record->counts;
    if (counts[CALI_ID] != 1 || counts[CALI_ATTR] != 1 || counts[CALI_DATA] > 1 ||
        counts[CALI_PARENT] > 1)
        return FAIL(error, "a node needs one id and one attr, and at most one data and parent");
    if (tree->nodes->len == MOST_NODES)
        return FAIL(error, "over the limit of %d nodes", MOST_NODES);

    struct node node = {0};
    if (counts[CALI_PARENT]) {
        const struct node *parent = find(tree, record->items[CALI_PARENT][0], error);
        if (!parent)
            return false;
        node.facts = parent->facts;
    }
    uint64_t id = 0;
    uint64_t attribute = 0;
    const char *value = counts[CALI_DATA] ? record->items[CALI_DATA][0] : "";
    if (!cali_number(record->items[CALI_ID][0], MOST_ID, "id", &id, error) ||
        !cali_number(record->items[CALI_ATTR][0], MOST_ID, "id", &attribute, error) ||
        !apply(tree, record->items[CALI_ATTR][0], value, &node.facts, error))
        return false;
    if (attribute == NAME_ATTRIBUTE)
        declare(tree, &node, value);
    if (id <= LAST_BUILT_IN) // some writers spell these out
        return true;

    guint number = g_array_append_val(tree->nodes, node)->len;
    if (id < SMALL_IDS)
        tree->small_numbers[id] = number;
    else
        g_hash_table_insert(tree->large_numbers, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(number));
    return true;
}

static void merge_facts(struct cali_facts *facts, const struct cali_facts *more)
{
    facts->known |= more->known;
    if (more->known & KNOWS_TIME)
        facts->time_ns = more->time_ns;
    if (more->known & KNOWS_RANK)
        facts->rank = more->rank;
    if (more->known & KNOWS_WORLD)
        facts->world_size = more->world_size;
    if (more->known & KNOWS_GROUP)
        facts->group_size = more->group_size;
    if (more->known & KNOWS_KIND)
        facts->kind = more->kind;
    if (more->known & KNOWS_EVENT) {
        facts->begins = more->begins;
        facts->stack = more->stack;
        facts->name = more->name;
    }
}

bool cali_tree_expand(struct cali_tree *tree, const struct cali_record *record,
                      struct cali_facts *facts, GError **error)
{
    *facts = (struct cali_facts){.kind = EVENT_REGION};
    if (record->counts[CALI_ATTR] != record->counts[CALI_DATA])
        return FAIL(error, "%u attributes have %u values", record->counts[CALI_ATTR],
                    record->counts[CALI_DATA]);
    for (unsigned i = 0; i < record->counts[CALI_REF]; i++) {
        const struct node *node = find(tree, record->items[CALI_REF][i], error);
        if (!node)
            return false;
        merge_facts(facts, &node->facts);
    }
    for (unsigned i = 0; i < record->counts[CALI_ATTR]; i++)
        if (!apply(tree, record->items[CALI_ATTR][i], record->items[CALI_DATA][i], facts, error))
            return false;
    return true;
}
