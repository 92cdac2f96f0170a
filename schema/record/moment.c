// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/moment.h"

#include <string.h>

#define PAUSED (1U << REACH_COUNT)

static void write_number(struct codec *writer, uint32_t value)
{
    codec_u32(writer, &value, UINT32_MAX);
}

void moment_write(GByteArray *bytes, const struct moment *moment)
{
    struct codec writer = {.output = bytes};
    uint32_t present = moment->paused ? PAUSED : 0;
    for (unsigned reach = 0; reach < REACH_COUNT; reach++)
        present |= (uint32_t)(moment->workers[reach] > 0) << reach;
    write_number(&writer, present);
    for (present &= ~PAUSED; present; present &= present - 1)
        write_number(&writer, moment->workers[__builtin_ctz(present)]);
    write_number(&writer, moment->named_count);
    for (uint32_t i = 0; i < moment->named_count; i++) {
        write_number(&writer, moment->named[i].index);
        write_number(&writer, moment->named[i].place);
        write_number(&writer, moment->named[i].role * REACH_COUNT + moment->named[i].reach);
    }
}

// As codec_u32 reads, but in registers: reading moments is most of a merge.
static inline uint32_t read_number(const uint8_t **at, const uint8_t *end, uint32_t most,
                                   bool *failed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; G_LIKELY(*at != end && shift < 32); shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (G_UNLIKELY(value > most))
            break;
        if (G_LIKELY(byte < 0x80))
            return (uint32_t)value;
    }
    *at = end;
    *failed = true;
    return 0;
}

uint32_t moment_read(struct codec *reader, struct moment *moment, uint32_t worker_count,
                     uint32_t place_count)
{
    const uint8_t *at = reader->input;
    const uint8_t *end = reader->input_end;
    bool failed = false;
    uint32_t present = read_number(&at, end, 2 * PAUSED - 1, &failed);
    moment->paused = present & PAUSED;

    memset(moment->workers, 0, sizeof moment->workers);
    uint32_t others = worker_count;
    for (present &= ~PAUSED; present; present &= present - 1) {
        uint32_t workers = read_number(&at, end, others, &failed);
        moment->workers[__builtin_ctz(present)] = workers;
        others -= workers;
    }

    moment->named_count =
        read_number(&at, end, MIN(worker_count - others, MOMENT_MOST_NAMED), &failed);
    for (uint32_t i = 0; i < moment->named_count; i++) {
        moment->named[i].index = read_number(&at, end, worker_count - 1, &failed);
        moment->named[i].place = read_number(&at, end, place_count, &failed);
        uint32_t both = read_number(&at, end, ROLE_COUNT * REACH_COUNT - 1, &failed);
        moment->named[i].reach = both % REACH_COUNT;
        moment->named[i].role = both / REACH_COUNT;
    }
    reader->input = at;
    reader->failed |= failed;
    return worker_count - others;
}
