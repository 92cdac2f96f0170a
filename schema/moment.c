// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/moment.h"

#include <string.h>

// Reading moments is most of a merge, and nearly all their numbers are a byte long.
static inline void code_small(struct codec *codec, uint32_t *value, uint32_t most)
{
    if (codec->input != codec->input_end && *codec->input <= MIN(most, 0x7fU))
        *value = *codec->input++;
    else
        codec_u32(codec, value, most);
}

void moment_code(struct codec *codec, struct moment *moment, uint32_t rank_count,
                 uint32_t place_count)
{
    const uint32_t paused = 1U << REACH_COUNT;
    uint32_t present = 0;
    if (codec->output) {
        for (unsigned reach = 0; reach < REACH_COUNT; reach++)
            present |= (uint32_t)(moment->workers[reach] > 0) << reach;
        present |= moment->paused ? paused : 0;
    } else {
        memset(moment->workers, 0, sizeof moment->workers);
    }

    code_small(codec, &present, 2 * paused - 1);
    moment->paused = present & paused;
    uint32_t others = rank_count;
    for (present &= ~paused; present; present &= present - 1) {
        uint32_t *workers = &moment->workers[__builtin_ctz(present)];
        code_small(codec, workers, others);
        others -= *workers;
    }

    code_small(codec, &moment->named_count, MIN(rank_count - others, MOMENT_MOST_NAMED));
    for (uint32_t i = 0; i < moment->named_count; i++) {
        code_small(codec, &moment->named[i].rank, rank_count - 1);
        code_small(codec, &moment->named[i].place, place_count);
        code_small(codec, &moment->named[i].reach, REACH_COUNT - 1);
    }
}
