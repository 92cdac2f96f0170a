// SPDX-License-Identifier: GPL-2.0-or-later
// Library code returns errors; only the commands print them.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "schema/base/shorthand.h"

enum error_code {
    ERROR_NONE,

    // The same call would fail again.
    ERROR_LASTING, // for any other cause than these
    ERROR_BAD_INPUT,
    ERROR_NOT_FOUND, // what the caller asked for, such as a job; not a file that it needs
    ERROR_EXISTS,
    ERROR_DENIED,
    ERROR_TOO_LARGE,
    ERROR_DAMAGED,
    ERROR_UNSUPPORTED,

    // It is worth trying again.
    ERROR_PASSING, // a server is down or busy, or something has run out
    ERROR_LOCKED,  // a wait for a lock timed out
};

// Sets `*error` to a one-line message that names the cause.
void error_set_as(GError **error, enum error_code code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
#define error_set(error, ...) error_set_as(error, ERROR_LASTING, __VA_ARGS__)

// The same, as expressions that are false.
#define FAIL_AS(error, code, ...) (error_set_as(error, code, __VA_ARGS__), false)
#define FAIL(error, ...) FAIL_AS(error, ERROR_LASTING, __VA_ARGS__)

// Moves `*fault` to `*error`, with its code, and is false.
#define FAIL_WITH(error, fault) (g_propagate_error(error, g_steal_pointer(fault)), false)

// The domain of errors that hold an errno, as file_fail makes them.
#define ERRNO_DOMAIN g_quark_from_static_string("workviz-errno")

// These take any error, GLib's own too, or NULL.
enum error_code error_code(const GError *error);
#define error_is_passing(error) (error_code(error) >= ERROR_PASSING)

// ERROR_PASSING or ERROR_LASTING.
enum error_code error_code_of_errno(int cause);
