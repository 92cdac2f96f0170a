// SPDX-License-Identifier: GPL-2.0-or-later
// k-means, seeded with the farthest ranks so that one straggler among many gets a group, and with
// the number of groups chosen by the simplified silhouette.
#include "reporter/timeline/rank_groups.h"

#include <math.h>

#include "schema/base/order.h"

enum { FEATURES = 16, MOST_GROUPS = 6, MOST_ROUNDS = 6, MOST_RANGES = 8 };

#define LEAST_SILHOUETTE 0.45
#define LONE_SILHOUETTE 0.5 // a group of one has no spread to judge it by

struct point {
    float at[FEATURES];
};

struct clustering {
    unsigned count;
    struct point centres[MOST_GROUPS];
    uint32_t sizes[MOST_GROUPS];
};

static float squared_distance(const struct point *a, const struct point *b)
{
    float sum = 0;
    for (int i = 0; i < FEATURES; i++)
        sum += (a->at[i] - b->at[i]) * (a->at[i] - b->at[i]);
    return sum / FEATURES;
}

struct nearness {
    unsigned group;
    float own; // squared distances
    float next;
};

static struct nearness nearest(const struct clustering *clustering, const struct point *point)
{
    struct nearness found = {0, INFINITY, INFINITY};
    for (unsigned i = 0; i < clustering->count; i++) {
        float distance = squared_distance(point, &clustering->centres[i]);
        found = distance < found.own
                    ? (struct nearness){i, distance, found.own}
                    : (struct nearness){found.group, found.own, MIN(found.next, distance)};
    }
    return found;
}

static void settle(struct clustering *clustering, const struct point *points, guint count)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double sums[MOST_GROUPS][FEATURES] = {0};
        uint32_t sizes[MOST_GROUPS] = {0};
        for (guint i = 0; i < count; i++) {
            unsigned group = nearest(clustering, &points[i]).group;
            sizes[group]++;
            for (int j = 0; j < FEATURES; j++)
                sums[group][j] += points[i].at[j];
        }
        for (unsigned group = 0; group < clustering->count; group++)
            for (int j = 0; sizes[group] > 0 && j < FEATURES; j++)
                clustering->centres[group].at[j] = (float)(sums[group][j] / sizes[group]);
        if (memcmp(sizes, clustering->sizes, sizeof sizes) == 0)
            return;
        memcpy(clustering->sizes, sizes, sizeof sizes);
    }
}

static void add_farthest(struct clustering *clustering, const struct point *points, guint count)
{
    float farthest = -1;
    for (guint i = 0; i < count; i++) {
        float distance = nearest(clustering, &points[i]).own;
        if (distance > farthest) {
            farthest = distance;
            clustering->centres[clustering->count] = points[i];
        }
    }
    clustering->count++;
}

// That of the least distinct group, however small; 0 if two groups are too alike.
static double silhouette(const struct clustering *clustering, const struct point *points,
                         guint count, double least_difference)
{
    for (unsigned i = 0; i < clustering->count; i++)
        for (unsigned j = 0; j < i; j++)
            if (sqrtf(squared_distance(&clustering->centres[i], &clustering->centres[j])) <
                least_difference)
                return 0;

    double scores[MOST_GROUPS] = {0};
    for (guint i = 0; i < count; i++) {
        struct nearness found = nearest(clustering, &points[i]);
        scores[found.group] += 1 - sqrtf(found.own / found.next);
    }
    double worst = 1;
    for (unsigned i = 0; i < clustering->count; i++)
        worst =
            MIN(worst, clustering->sizes[i] == 1 ? 1 : scores[i] / MAX(clustering->sizes[i], 1));
    return clustering->count == count ? LONE_SILHOUETTE : worst;
}

static struct clustering cluster(const struct point *points, guint count, double least_difference)
{
    struct clustering trial = {.count = 1};
    settle(&trial, points, count);
    struct clustering best = trial;
    double best_score = LEAST_SILHOUETTE;
    while (trial.count < MIN(count, MOST_GROUPS)) {
        add_farthest(&trial, points, count);
        settle(&trial, points, count);
        double score = silhouette(&trial, points, count, least_difference);
        if (score > best_score) {
            best = trial;
            best_score = score;
        }
    }
    return best;
}

static struct rank_group describe(const struct clustering *clustering, unsigned index,
                                  const struct point *points, const GArray *profiles)
{
    struct rank_group group = {0};
    GString *ranks = g_string_new(NULL);
    float closest = INFINITY;
    unsigned ranges = 0;
    size_t range_end = 0; // in the text, before its "-LAST"
    uint32_t last = 0;
    for (guint i = 0; i < profiles->len; i++) {
        const struct rank_profile *profile = &g_array_index(profiles, struct rank_profile, i);
        struct nearness found = nearest(clustering, &points[i]);
        if (found.group != index)
            continue;
        bool follows = group.size > 0 && profile->rank == last + 1;
        ranges += !follows;
        if (ranges <= MOST_RANGES && follows) {
            g_string_append_printf(g_string_truncate(ranks, range_end), "–%u", profile->rank);
        } else if (ranges <= MOST_RANGES) {
            g_string_append_printf(ranks, "%s%u", group.size ? ", " : "", profile->rank);
            range_end = ranks->len;
        }
        last = profile->rank;
        group.size++;
        group.working += profile->working;
        if (found.own < closest) {
            closest = found.own;
            group.representative = *profile;
        }
    }
    group.working /= MAX(group.size, 1);
    group.ranks = g_string_free(g_string_append(ranks, ranges > MOST_RANGES ? ", …" : ""), false);
    return group;
}

static int by_rank(const void *left, const void *right)
{
    const struct rank_profile *a = left;
    const struct rank_profile *b = right;
    return ORDER(a->rank, b->rank);
}

static int largest_first(const void *left, const void *right)
{
    const struct rank_group *a = left;
    const struct rank_group *b = right;
    return a->size != b->size ? ORDER(b->size, a->size)
                              : by_rank(&a->representative, &b->representative);
}

static void clear_group(void *group)
{
    g_free(((struct rank_group *)group)->ranks);
}

GArray *rank_groups_find(GArray *profiles, double least_difference)
{
    enum { TOGETHER = MAP_WINDOWS / FEATURES };
    g_array_sort(profiles, by_rank);
    struct point *points = g_new0(struct point, profiles->len);
    for (guint i = 0; i < profiles->len; i++)
        for (int j = 0; j < MAP_WINDOWS; j++)
            points[i].at[j / TOGETHER] +=
                (float)g_array_index(profiles, struct rank_profile, i).shares[j] /
                (UINT8_MAX * TOGETHER);

    GArray *groups = g_array_new(false, false, sizeof(struct rank_group));
    g_array_set_clear_func(groups, clear_group);
    struct clustering clustering = cluster(points, profiles->len, least_difference);
    for (unsigned i = 0; i < clustering.count; i++) {
        struct rank_group group = describe(&clustering, i, points, profiles);
        if (group.size > 0)
            g_array_append_val(groups, group);
        else
            clear_group(&group);
    }
    g_free(points);
    g_array_sort(groups, largest_first);
    return groups;
}
