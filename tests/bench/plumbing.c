// SPDX-License-Identifier: GPL-2.0-or-later
// Prints, for each piece of plumbing that workviz has of its own, a library's time over workviz's.
#include <csv.h>
#include <stdio.h>

#include "reporter/model/numbering.h"
#include "reporter/model/period.h"
#include "reporter/read/text/records.h"
#include "reporter/usage/samples.h"
#include "schema/abi/clock.h"
#include "schema/base/order.h"

enum { COUNT = 1000 * 1000, ROUNDS = 5 };
static const char line[] =
    "4000123,vasp_std,someone,e05-abc,16,2048,86011,COMPLETED,612345678,1K,1K,2G,0";
static const char date[] = "2026-11-30T23:10:07";
static struct sample samples[COUNT];

static int by_value(const void *left, const void *right)
{
    return ORDER(((const struct sample *)left)->value, ((const struct sample *)right)->value);
}

static void sort(bool own)
{
    for (int i = 0; i < COUNT; i++)
        samples[i].value = 200 + (double)(XXH3_64bits(&i, sizeof i) % 4000000) / 1e4;
    if (own)
        samples_sort(samples, COUNT);
    else
        qsort(samples, COUNT, sizeof *samples, by_value);
}

static void split(bool own)
{
    g_autoptr(Records) records = records_new((struct dialect){",", true});
    struct csv_parser parser;
    csv_init(&parser, 0);
    for (int i = 0; i < COUNT; i++) {
        if (own)
            records_split(records, line);
        else if (csv_parse(&parser, line, sizeof line - 1, NULL, NULL, NULL))
            csv_fini(&parser, NULL, NULL, NULL);
    }
    csv_free(&parser);
}

static void number(bool own)
{
    struct numbering numbering = numbering_new();
    g_autoptr(GHashTable) table = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < 4 * COUNT; i++) {
        int thing = i % (COUNT / 4);
        uint64_t hash = XXH3_64bits(&thing, sizeof thing);
        if (own)
            numbering_find(&numbering, hash);
        else if (!g_hash_table_lookup(table, GSIZE_TO_POINTER(hash)))
            g_hash_table_insert(table, GSIZE_TO_POINTER(hash), GINT_TO_POINTER(thing + 1));
    }
    numbering_clear(&numbering);
}

static void parse_time(bool own)
{
    struct zone_cache cache = {0};
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    for (int i = 0; i < COUNT / 4; i++) {
        if (own)
            time_parse(&cache, date, 0, &(int64_t){0});
        else
            g_date_time_unref(g_date_time_new_from_iso8601(date, zone));
    }
}

static double ratio(void (*work)(bool own))
{
    int64_t least_ns[2] = {INT64_MAX, INT64_MAX};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
        work(turn % 2);
        int64_t ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
        least_ns[turn % 2] = MIN(least_ns[turn % 2], ns);
    }
    return (double)least_ns[0] / (double)least_ns[1];
}

int main(void)
{
    printf("%g qsort over samples_sort\n", ratio(sort));
    printf("%g libcsv over records_split\n", ratio(split));
    printf("%g GHashTable over numbering_find\n", ratio(number));
    printf("%g GDateTime over time_parse\n", ratio(parse_time));
}
