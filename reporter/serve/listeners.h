// SPDX-License-Identifier: GPL-2.0-or-later
// The sockets that the server listens on. Each function gives a descriptor, or -1.
#pragma once

#include "schema/base/config.h"

// It refuses an address off loopback, unless there is a certificate.
int listener_on_port(const struct config *config, GError **error);

// Anyone may connect to it. Who they are decides what is believed.
int listener_on_path(const char *path, GError **error);
