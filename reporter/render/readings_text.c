// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/readings_text.h"

#include <math.h>

#include "reporter/render/text.h"

void readings_write_text(const struct summary *summary, FILE *out)
{
    if (isnan(summary->energy_joules)) {
        fputs("  Energy: unknown.\n", out);
        return;
    }
    bool large = summary->energy_joules >= 3.6e5;
    g_autofree char *amount = text_amount(summary->energy_joules / (large ? 3.6e6 : 1e3));
    g_autofree char *source = text_plain(summary->energy_source ? summary->energy_source : "");
    fprintf(out, "  Energy: %s %s%s, %.0f W a node (%s%s).\n", amount, large ? "kWh" : "kJ",
            summary->energy_estimated ? " (estimated share)" : "", summary->mean_node_watts,
            summary->energy_simulated ? "simulated " : "", source);
}
