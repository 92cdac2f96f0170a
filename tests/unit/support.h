// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <criterion/criterion.h>
#include <math.h>

#include "schema/base/error.h"

#define assert_near(actual, expected, tolerance)                                           \
    cr_assert(fabs((actual) - (expected)) <= (tolerance), "%s is %.9g, not %.9g", #actual, \
              (double)(actual), (double)(expected))

#define assert_error_has(error, text)                                                   \
    cr_assert((error) && strstr((error)->message, text), "expected '%s' in '%s'", text, \
              (error) ? (error)->message : "no error")

// A path in a folder that is removed when the test ends. It lives as long as the test.
const char *scratch_path(const char *name);

// Writes a file there, making its folders. A size of -1 takes the text's length.
const char *scratch_bytes(const char *name, const char *bytes, gssize size);
const char *scratch_file(const char *name, const char *text);
