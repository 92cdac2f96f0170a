// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Prints the version, and then what this build supports.
void version_print(void);
