// SPDX-License-Identifier: GPL-2.0-or-later
// Ships the spool from a thread of its own, so that a slow database never delays the sensors.
#pragma once

#include "spank/node/spool.h"

struct shipper *shipper_start(const struct config *config, struct spool *spool);

// Says that there is something new in the spool.
void shipper_wake(struct shipper *shipper);

void shipper_stop(struct shipper *shipper);
