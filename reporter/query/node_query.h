// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a period's steps on several nodes into a record of the nodes.
#pragma once

#include "reporter/query/selection.h"
#include "reporter/usage/node_record.h"

// Opens the selection, of which it heeds only the period.
bool node_record_read(struct node_record *record, struct selection *selection, GError **error);
