// SPDX-License-Identifier: GPL-2.0-or-later
// What slurmctld says of the cluster as it is now.
#pragma once

#include "schema/base/config.h"

// Adds a struct node_shape for each partition, by its name, to a table that owns both. It is the
// mean of its nodes, and unknown where that is not a whole number.
bool slurm_partition_shapes(GHashTable *shapes, GError **error);
