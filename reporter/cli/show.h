// SPDX-License-Identifier: GPL-2.0-or-later
// `workviz show`, for the commands that end by showing what they measured.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Writes the steps in a folder as text, and returns the exit status.
int show_folder(const char *path, bool brief, FILE *out);
