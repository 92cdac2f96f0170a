// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/readings.h"

void readings_init(struct readings *readings)
{
    *readings = (struct readings){.energy.source = ""};
}

void readings_clear(struct readings *readings)
{
    readings_init(readings);
}

void readings_code(struct codec *codec, struct readings *readings)
{
    codec_string(codec, &readings->energy.source);
    codec_bool(codec, &readings->energy.simulated);
    codec_bool(codec, &readings->energy.shared);
    codec_u64(codec, &readings->energy.node_microjoules);
    codec_u64(codec, &readings->energy.step_microjoules);
}
