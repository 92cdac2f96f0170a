// SPDX-License-Identifier: GPL-2.0-or-later
// A report's first page, and the waits in the queue that follow it.
#pragma once

#include "reporter/render/document.h"
#include "reporter/usage/overview.h"

void overview_write(const struct report *report, const struct overview *overview,
                    struct document document);
