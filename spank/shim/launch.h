// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdint.h>

// A number that is the same for all ranks that one launcher started together; 0 if it gives none.
uint64_t launch_identify(void);
