// SPDX-License-Identifier: GPL-2.0-or-later
// The charts of a report's tables.
#pragma once

#include "reporter/render/chart.h"
#include "reporter/usage/report.h"

enum plot {
    PLOT_USAGE, // bars; lines where the second dimension is the month
    PLOT_TOP_SIZES,
    PLOT_ALL_SIZES,
    PLOT_POWER,
    PLOT_LOST,
    PLOT_COUNT,
};

struct chart *report_chart(const struct report *report, guint table, enum plot plot);

// Saves every chart of every table as PREFIX_GROUPING_PLOT.png. If there are `names`, those by
// application are PREFIX_NAME.png.
bool report_save_charts(const struct report *report, const char *prefix,
                        const char *const names[PLOT_COUNT], enum output_access allowed,
                        GError **error);
