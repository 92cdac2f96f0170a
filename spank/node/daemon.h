// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/base/config.h"

// Collects and ships until SIGTERM or SIGINT. Faults after the start are logged and retried.
bool daemon_run(const struct config *config, GError **error);
