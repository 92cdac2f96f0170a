// SPDX-License-Identifier: GPL-2.0-or-later
// What has been booked to the running steps, in a file of the run directory, so that a workviz-node
// that is restarted can go on from there.
#pragma once

#include "spank/node/step.h"

// `samples` has each sensor's values as of the last reading that was booked. `steps` are struct
// step.
bool checkpoint_save(const char *run_dir, const struct sample samples[SENSOR_COUNT],
                     const GList *steps, GError **error);

// Fills in the samples, and those of the steps that it knows; they are by their ticket's file name.
// A file from before the node's last boot, or of another layout, is ignored.
void checkpoint_load(const char *run_dir, struct sample samples[SENSOR_COUNT], GHashTable *steps);
