// SPDX-License-Identifier: GPL-2.0-or-later
// What the writer of workviz's own dump and the readers of dumps agree on.
#pragma once

enum { DUMP_VERSION = 2, FIELD_MOST_BYTES = 4096 };
