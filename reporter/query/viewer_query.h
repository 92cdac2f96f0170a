// SPDX-License-Identifier: GPL-2.0-or-later
// Finds out what the server may show someone.
#pragma once

#include "reporter/model/viewer.h"
#include "schema/base/config.h"

// It needs the read password. Where PrivateData cannot be read, jobs are private.
struct viewer *viewer_read(const struct config *config, const char *user, GError **error);
