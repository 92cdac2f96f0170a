// SPDX-License-Identifier: GPL-2.0-or-later
// Library code returns errors; only the commands print them.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Sets `*error` to a one-line message that names the cause.
void error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same, as an expression that is false.
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
