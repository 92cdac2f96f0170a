// SPDX-License-Identifier: GPL-2.0-or-later
// The user's own copy of a step on one node: its part, and a trace of each rank if there are any.
#pragma once

#include "schema/record/part.h"

// After NAME and an errno, the name of an empty file that stands for what could not be written. It
// needs no room on the disk.
#define NO_PART_SUFFIX ".no-part"
#define NO_TRACES_SUFFIX ".no-traces"

// Writes NAME.part into a folder, which it makes, and NAME.SLOT.trace for the traced ranks on the
// part's board. The part takes its room first and its name last, so traces never cost it, and are
// there when it is. False if the part was not written. Only the user may run this.
bool own_copy_write(const char *folder, const char *name, const struct part *part, int board,
                    GError **error);

// Leaves such a file, if it can.
void own_copy_note(const char *folder, const char *name, int cause, const char *suffix);

// False for a step with nothing to show: no rank, no reason for having none, and under a second of
// energy and traffic. A script's own step needs one of the first two.
bool own_copy_is_worthwhile(const struct part *part);

// The folder of this user's copies: `named` if that is an absolute path, else in the account's home
// folder, as a script may point $HOME at a folder that it uses. NULL if there is no such home.
char *own_copies_folder(const char *named, GError **error);
