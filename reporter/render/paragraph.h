// SPDX-License-Identifier: GPL-2.0-or-later
// Anyone's text, as lines for a terminal.
#pragma once

#include <stdio.h>

#include "schema/base/shorthand.h"

void paragraph_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Breaks the text at spaces. It starts a space after `lead`, and later lines start below that.
void paragraph_wrap(FILE *out, const char *lead, const char *text);
