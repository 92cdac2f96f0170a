// SPDX-License-Identifier: GPL-2.0-or-later
// A report for people.
#pragma once

#include "reporter/render/document.h"
#include "reporter/usage/overview.h"

void report_write_document(const struct report *report, const struct overview *overview,
                           struct document document);
