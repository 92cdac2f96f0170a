// SPDX-License-Identifier: GPL-2.0-or-later
// What srun does with a step's folder among the user's copies, before it returns.
#pragma once

#include "schema/base/error.h"

// Moves the files into another folder, and removes the first. It makes that folder, and with
// `parents` those above it. After a failure each file is in one or the other.
bool delivery_move(const char *from, const char *to, bool parents, GError **error);

// Removes a folder with its parts. One that has other files stays.
void delivery_discard(const char *folder);

// Whether a file can be written in a folder, or in the nearest above it that exists.
bool delivery_can_write(const char *folder, GError **error);
