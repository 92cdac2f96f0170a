// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/meeting_counter.h"

#include "schema/base/order.h"

static const struct meeting *find(const struct meetings *rank, int64_t number,
                                  const struct part *part)
{
    for (const struct meeting *own = rank->kept; own < rank->kept + MEETINGS_KEPT; own++)
        if (own->number == number && own->entered_ns >= part->opened_ns &&
            own->left_ns >= own->entered_ns && own->left_ns <= part->closed_ns)
            return own;
    return NULL;
}

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

void meetings_gather(const GArray *ranks, const struct part *part, struct piece *piece)
{
    const struct meetings *first = (const struct meetings *)ranks->data;
    g_autofree int64_t *waits = g_new(int64_t, ranks->len);
    piece->meeting_count = CLAMP(first->count, 0, CODEC_MOST_NS);
    for (int64_t i = 0, least = 0; i < MEETINGS_KEPT; i++) {
        struct part_meeting all = {first->kept[i].number, .first_left_ns = INT64_MAX,
                                   .least_wait_ns = INT64_MAX};
        guint count = 0;
        for (const struct meeting *own;
             count < ranks->len && (own = find(first + count, all.number, part)); count++) {
            all.last_entered_ns = MAX(all.last_entered_ns, own->entered_ns);
            all.first_left_ns = MIN(all.first_left_ns, own->left_ns);
            waits[count] = own->left_ns - own->entered_ns;
            if (waits[count] < all.least_wait_ns) {
                all.least_wait_ns = waits[count];
                all.last_rank = count;
                all.place = own->site;
            }
        }
        if (count < ranks->len || all.number < least || all.number >= piece->meeting_count)
            continue;
        qsort(waits, count, sizeof *waits, by_value);
        all.middle_wait_ns = waits[count / 2];
        g_array_append_val(piece->meetings, all);
        least = all.number + 1;
    }
}
