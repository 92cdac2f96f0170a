// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/node_record.h"

#include "reporter/model/catalog.h"
#include "reporter/model/node_list.h"
#include "reporter/model/numbering.h"
#include "reporter/model/usage.h"
#include "schema/abi/instant.h"
#include "schema/base/keyed.h"
#include "schema/base/order.h"
#include "schema/base/shorthand.h"

#define LEAST_LOST 0.05   // of a step, for it to have been held up
#define FALSE_ALARMS 0.01 // the chance that a healthy machine has any node named, for each test
#define EQUALLY_BUSY 0.1
#define ODD_POWER 0.15
#define MOST_AGREE 0.75
enum { LEAST_VOTES = 3, LEAST_PEERS = 3, LEAST_ERROR_JOBS = 3, MOST_STEP_NODES = 1 << 20 };

// Codes make their first and their last rank late by habit, and Slurm puts those on some nodes more
// often than on others.
enum position { FIRST, LAST, BETWEEN, POSITIONS };

// Many codes can also share a habit of another place, such as the middle of their box. So a node is
// compared too with the others that had its seat: the same part of a step of about the same size.
enum { PARTS = 16, SEATS = SIZE_CLASSES * PARTS };

struct seat {
    double steps;
    double held;
};

// One user's steps of one code. However many they are, they have one vote on each node.
struct habit {
    uint32_t user;
    uint32_t code;
    double steps[POSITIONS]; // that had a node there
    double held[POSITIONS];  // by a node there
};

struct vote {
    uint32_t node;
    uint32_t habit;
    float steps;
    float held;
    float exposure[POSITIONS]; // its steps there, each divided among the nodes there
    float power_steps;
    float power_ratios; // summed
};

struct node {
    const char *name;
    double steps;
    double lost_node_hours;
    double jobs; // that had their ports read
    double error_jobs;
    double last_job;
    double last_error_job;
    const char *port;
    bool power_simulated;
    struct seat seats[SEATS];
};

struct node_record {
    struct keyed nodes;
    struct keyed habits;
    struct numbering users;
    struct numbering codes;
    struct numbering vote_numbers;
    GArray *votes;
    GArray *listed; // the numbers of the nodes of the step in hand
    GStringChunk *strings;
    struct seat seats[SEATS]; // of all nodes
    struct node_findings counts;
};

struct node_record *node_record_new(void)
{
    struct node_record *record = g_new(struct node_record, 1);
    *record = (struct node_record){keyed_open(g_array_new(false, true, sizeof(struct node))),
                                   keyed_open(g_array_new(false, true, sizeof(struct habit))),
                                   numbering_new(),
                                   numbering_new(),
                                   numbering_new(),
                                   g_array_new(false, true, sizeof(struct vote)),
                                   g_array_new(false, false, sizeof(guint)),
                                   .strings = g_string_chunk_new(4096)};
    return record;
}

void node_record_free(struct node_record *record)
{
    GArray *arrays[] = {record->nodes.items, record->habits.items, record->votes, record->listed};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    keyed_close(&record->nodes);
    keyed_close(&record->habits);
    numbering_clear(&record->users);
    numbering_clear(&record->codes);
    numbering_clear(&record->vote_numbers);
    g_string_chunk_free(record->strings);
    g_free(record);
}

static struct node *node_at(const struct node_record *record, guint number)
{
    return &g_array_index(record->nodes.items, struct node, number);
}

static guint number_of(struct node_record *record, const char *name)
{
    guint number = keyed_index(&record->nodes, name);
    if (!node_at(record, number)->name)
        node_at(record, number)->name = g_string_chunk_insert(record->strings, name);
    return number;
}

static bool list_node(void *context, const char *name)
{
    struct node_record *record = context;
    guint number = number_of(record, name);
    return g_array_append_val(record->listed, number)->len < MOST_STEP_NODES;
}

static struct vote *vote_of(struct node_record *record, guint node, guint habit)
{
    uint32_t number = numbering_find(&record->vote_numbers, scramble((uint64_t)node << 32 | habit));
    if (number == record->votes->len)
        g_array_append_val(record->votes, ((struct vote){node, .habit = habit}));
    return &g_array_index(record->votes, struct vote, number);
}

// The node with over half of the blame of the ranks that were waited for most; NULL if none has.
static const char *holder_of(const struct summary *summary)
{
    EACH(const struct culprit, culprit, summary->culprits) {
        double lead = 0;
        EACH(const struct culprit, other, summary->culprits)
            lead += g_strcmp0(other->node, culprit->node) == 0 ? other->seconds : -other->seconds;
        if (lead > 0 && summary->lost_fraction >= LEAST_LOST)
            return culprit->node;
    }
    return NULL;
}

static void add_waiting(struct node_record *record, guint habit_number,
                        const struct summary *summary)
{
    struct habit *habit = &g_array_index(record->habits.items, struct habit, habit_number);
    const guint *listed = (const guint *)record->listed->data;
    guint count = record->listed->len;
    const char *holder = holder_of(summary);
    const char *first = node_at(record, listed[0])->name;
    EACH(const struct culprit, culprit, summary->culprits)
        first = culprit->rank == 0 && culprit->node ? culprit->node : first;
    double counts[POSITIONS] = {0};
    g_autofree enum position *positions = g_new(enum position, count);
    for (guint i = 0; i < count; i++) {
        positions[i] = text_is(node_at(record, listed[i])->name, first) ? FIRST
                       : i + 1 == count                                 ? LAST
                                                                        : BETWEEN;
        habit->steps[positions[i]] += counts[positions[i]]++ == 0;
    }
    for (guint i = 0; i < count; i++) {
        struct vote *vote = vote_of(record, listed[i], habit_number);
        struct node *node = node_at(record, listed[i]);
        bool held = text_is(holder, node->name);
        vote->steps++;
        vote->held += (float)held;
        vote->exposure[positions[i]] += (float)(1 / counts[positions[i]]);
        habit->held[positions[i]] += held;
        size_t seat = (size_t)size_class(count) * PARTS + (size_t)i * PARTS / count;
        node->seats[seat].steps++;
        node->seats[seat].held += held;
        record->seats[seat].steps++;
        record->seats[seat].held += held;
        node->lost_node_hours +=
            held ? fmax(summary_node_hours(summary) * summary->lost_share, 0) : 0;
    }
    record->counts.waiting_steps++;
}

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

// Sensors that cover different parts of their nodes cannot be compared.
static void add_power(struct node_record *record, guint habit, const struct summary *summary)
{
    bool compared = false;
    if (!summary->energy_covers || strchr(summary->energy_covers, ','))
        return;
    EACH(const struct node_use, own, summary->node_use) {
        g_autoptr(GArray) peers = g_array_new(false, false, sizeof(double));
        EACH(const struct node_use, other, summary->node_use)
            if (other->watts > 0 && other->cpus == own->cpus &&
                fabs(other->cpu_seconds - own->cpu_seconds) <= EQUALLY_BUSY * own->cpu_seconds)
                g_array_append_val(peers, other->watts);
        if (!(own->watts > 0) || !own->node || peers->len < LEAST_PEERS)
            continue;
        g_array_sort(peers, by_value);
        const double *watts = (const double *)peers->data;
        guint number = number_of(record, own->node);
        struct vote *vote = vote_of(record, number, habit);
        vote->power_steps++;
        vote->power_ratios +=
            (float)(2 * own->watts / (watts[(peers->len - 1) / 2] + watts[peers->len / 2]));
        node_at(record, number)->power_simulated |= summary->energy_simulated;
        compared = true;
    }
    record->counts.power_steps += compared;
}

static void add_ports(struct node_record *record, const struct summary *summary)
{
    EACH(const guint, number, record->listed) {
        struct node *node = node_at(record, *number);
        node->jobs += node->last_job != summary->job_id;
        node->last_job = summary->job_id;
    }
    EACH(const struct port_total, port, summary->ports) {
        if (!(port->errors > 0) || !port->node)
            continue;
        guint number = number_of(record, port->node);
        struct node *node = node_at(record, number);
        if (node->last_job != summary->job_id)
            continue;
        node->error_jobs += node->last_error_job != summary->job_id;
        node->last_error_job = summary->job_id;
        node->port = port->name ? g_string_chunk_insert_const(record->strings, port->name) : NULL;
    }
    record->counts.port_steps++;
}

void node_record_add(struct node_record *record, const char *user, const char *node_list,
                     const struct summary *summary)
{
    g_array_set_size(record->listed, 0);
    if (!node_list_each(node_list, list_node, record) || record->listed->len < 2)
        return;
    EACH(const guint, number, record->listed)
        node_at(record, *number)->steps++;
    const char *code =
        summary->executable ? path_last_component(summary->executable) : summary->name;
    g_autofree char *key = g_strjoin("/", user, code, NULL);
    guint habit = keyed_index(&record->habits, key);
    g_array_index(record->habits.items, struct habit, habit).user =
        numbering_find(&record->users, hash_text(0, user));
    g_array_index(record->habits.items, struct habit, habit).code =
        numbering_find(&record->codes, hash_text(0, code ? code : ""));
    if (summary->status == STATUS_COMPLETE && !isnan(summary->lost_fraction))
        add_waiting(record, habit, summary);
    add_power(record, habit, summary);
    if (!isnan(summary->port_errors))
        add_ports(record, summary);
}

// Hoeffding's bound on the chance that `count` independent shares add up to `seen` or more.
static double chance_of(double seen, double expected, double count)
{
    if (!(seen > expected && expected > 0))
        return 1;
    double rest = seen < count ? (count - seen) * log((count - seen) / (count - expected)) : 0;
    return exp(-seen * log(seen / expected) - rest);
}

// The distinct users and codes among some votes.
struct variety {
    struct numbering users;
    struct numbering codes;
};

static struct variety variety_new(void)
{
    return (struct variety){numbering_new(), numbering_new()};
}

static void variety_add(struct variety *variety, const struct habit *habit)
{
    numbering_find(&variety->users, scramble(habit->user));
    numbering_find(&variety->codes, scramble(habit->code));
}

// Frees it, but for its counts.
static bool variety_is_wide(struct variety *variety)
{
    numbering_clear(&variety->users);
    numbering_clear(&variety->codes);
    return variety->users.count > 1 && variety->codes.count > 1;
}

static const struct habit *habit_of(const struct node_record *record, const struct vote *vote)
{
    return &g_array_index(record->habits.items, struct habit, vote->habit);
}

static double expected_by_seats(const struct node_record *record, const struct node *node)
{
    double expected = 0;
    for (size_t i = 0; i < SEATS; i++) {
        double others = record->seats[i].steps - node->seats[i].steps;
        if (others > 0)
            expected +=
                node->seats[i].steps * (record->seats[i].held - node->seats[i].held) / others;
    }
    return expected;
}

static void judge_waiting(const struct node_record *record, const struct vote *votes,
                          const struct vote *end, struct odd_node *odd)
{
    struct variety variety = variety_new();
    double count = 0;
    double shares[2] = {0}; // seen, and expected
    double steps[2] = {0};
    for (const struct vote *vote = votes; vote < end; vote++) {
        const struct habit *habit = habit_of(record, vote);
        double own[2] = {vote->held, 0};
        for (enum position at = 0; at < POSITIONS; at++)
            own[1] +=
                habit->held[at] > 0 ? vote->exposure[at] * habit->held[at] / habit->steps[at] : 0;
        // A habit that no node ever held up says nothing of any.
        for (size_t i = 0; i < 2 && own[1] > 0; i++) {
            shares[i] += own[i] / vote->steps;
            steps[i] += own[i];
        }
        count += own[1] > 0;
        if (own[0] > own[1])
            variety_add(&variety, habit);
    }
    double more = fmax(expected_by_seats(record, node_at(record, votes->node)) / steps[1], 1);
    double chance = chance_of(shares[0], more * shares[1], count);
    if (!variety_is_wide(&variety) || chance * record->nodes.items->len >= FALSE_ALARMS)
        return;
    odd->held_steps = steps[0];
    odd->expected_steps = more * steps[1];
    odd->held_users = variety.users.count;
    odd->held_codes = variety.codes.count;
    odd->lost_node_hours = node_at(record, votes->node)->lost_node_hours;
    odd->chance = chance;
}

static void judge_power(const struct node_record *record, const struct vote *votes,
                        const struct vote *end, struct odd_node *odd)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        struct variety variety = variety_new();
        double count = 0;
        double agreeing = 0;
        double sum = 0;
        for (const struct vote *vote = votes; vote < end; vote++) {
            double excess = (double)vote->power_ratios / vote->power_steps - 1;
            count += !isnan(excess);
            sum += isnan(excess) ? 0 : excess;
            if (sign * excess >= ODD_POWER) {
                agreeing++;
                variety_add(&variety, habit_of(record, vote));
            }
        }
        if (variety_is_wide(&variety) && agreeing >= fmax(LEAST_VOTES, MOST_AGREE * count))
            odd->power_percent = 100 * sum / count;
    }
}

// Against the other nodes, which are taken to have had one more such job than was seen.
static void judge_ports(const struct node_record *record, const struct node *node,
                        const struct node *all, struct odd_node *odd)
{
    double rate = (all->error_jobs - node->error_jobs + 1) / (all->jobs - node->jobs + 2);
    if (node->error_jobs >= LEAST_ERROR_JOBS &&
        chance_of(node->error_jobs, rate * node->jobs, node->jobs) * record->nodes.items->len <
            FALSE_ALARMS) {
        odd->error_jobs = node->error_jobs;
        odd->port = node->port;
    }
}

static int by_node(const void *left, const void *right)
{
    return ORDER(((const struct vote *)left)->node, ((const struct vote *)right)->node);
}

static int clearest_first(const void *left, const void *right)
{
    const struct odd_node *a = left;
    const struct odd_node *b = right;
    int order = ORDER(fmin(a->chance, 1), fmin(b->chance, 1));
    order = order ? order : ORDER(fmax(b->error_jobs, 0), fmax(a->error_jobs, 0));
    return order ? order : strverscmp(a->node, b->node);
}

struct node_findings node_record_judge(const struct node_record *record)
{
    struct node_findings found = record->counts;
    struct node all = {0};
    EACH(const struct node, node, record->nodes.items) {
        all.jobs += node->jobs;
        all.error_jobs += node->error_jobs;
    }
    found.nodes = g_array_new(false, false, sizeof(struct odd_node));
    found.known_nodes = record->nodes.items->len;
    g_autoptr(GArray) sorted = g_array_copy(record->votes);
    g_array_sort(sorted, by_node);
    for (guint number = 0, first = 0, next = 0; number < record->nodes.items->len;
         number++, first = next) {
        const struct vote *votes = (const struct vote *)sorted->data;
        const struct node *node = node_at(record, number);
        struct odd_node odd = {node->name, node->steps,           NAN, NAN, NAN, NAN, NAN, NAN,
                               NAN,        node->power_simulated, NAN, NULL};
        while (next < sorted->len && votes[next].node == number)
            next++;
        if (next > first) {
            judge_waiting(record, votes + first, votes + next, &odd);
            judge_power(record, votes + first, votes + next, &odd);
        }
        judge_ports(record, node, &all, &odd);
        if (!isnan(odd.chance) || !isnan(odd.power_percent) || !isnan(odd.error_jobs))
            g_array_append_val(found.nodes, odd);
    }
    g_array_sort(found.nodes, clearest_first);
    return found;
}
