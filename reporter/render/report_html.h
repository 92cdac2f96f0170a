// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdio.h>

#include "reporter/usage/report.h"

// One page with the tables and their charts, which loads nothing and runs no script.
void report_write_html(const struct report *report, FILE *out);
