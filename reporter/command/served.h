// SPDX-License-Identifier: GPL-2.0-or-later
// What a command, the server and the process that works out an answer agree on.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

// The server runs workviz with this set to the user whom it answers, or to # and a uid. It can only
// narrow what a command shows.
#define VIEWER_VARIABLE "WORKVIZ_VIEWER"

// Such a process fails with this status plus its error's code.
enum { EXIT_SERVED_ERROR = 10 };

// What that process wrote to standard error, in base64.
#define MESSAGES_HEADER "Workviz-Messages"

#define CREDENTIAL_SCHEME "MUNGE "

// The name of that user; NULL in any other process.
const char *served_viewer(void);

// Of serve.user or serve.proxy_user, which may be a name or a number. False for a name that this
// host lacks.
bool served_uid(const char *user, uid_t *uid);

enum served_option { OPTION_REFUSED, OPTION_OF_TEXT, OPTION_OF_FLAG };

// The server takes no option that names a file or a source.
enum served_option served_option(const char *name);

// What a credential must hold to be good for an address, such as "job?id=1". The caller frees it.
char *served_payload(const char *address);

// Appends ?NAME=VALUE or &NAME=VALUE, unless the value is NULL.
void address_add(GString *address, const char *name, const char *value);
