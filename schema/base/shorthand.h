// SPDX-License-Identifier: GPL-2.0-or-later
// Short forms of what GLib's arrays and printf take several lines to say.
#pragma once

#include <glib.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` make a declaration

// Points `item` at each element of a GArray, which must not grow meanwhile.
#define EACH(type, item, array)                                                                   \
    for (type *item = (type *)(array)->data; item && item < (type *)(array)->data + (array)->len; \
         item++)

// The same for what a GPtrArray points to.
#define EACH_POINTER(type, item, array)                                     \
    for (type * item, **item##_at = (type **)(array)->pdata;                \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len && \
         (item = *item##_at, 1);                                            \
         item##_at++)

// NOLINTEND(bugprone-macro-parentheses)

// In a function whose `format` is followed by "...": the text, for the caller to free.
#define FORMATTED(format)                                      \
    ({                                                         \
        va_list arguments;                                     \
        va_start(arguments, format);                           \
        char *formatted = g_strdup_vprintf(format, arguments); \
        va_end(arguments);                                     \
        formatted;                                             \
    })
