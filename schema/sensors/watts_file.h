// SPDX-License-Identifier: GPL-2.0-or-later
// The file in which workviz-node tells users the node's power, as most sensors are root's alone.
#pragma once

#include "schema/sensors/meters.h"

// -1 if it cannot be made. The caller closes it.
int watts_file_create(const char *run_dir);
void watts_file_write(int fd, struct power power);
void watts_file_remove(const char *run_dir);

// False if no workviz-node keeps the file.
bool watts_file_read(const char *run_dir, struct power *power);
