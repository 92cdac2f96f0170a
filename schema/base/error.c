// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/error.h"

#include <errno.h>

#define WORKVIZ_DOMAIN g_quark_from_static_string("workviz")

static const int passing_errnos[] = {
    EAGAIN,   EBUSY,       EINTR,     EIO,          ESTALE,       ETIMEDOUT,  EMFILE,
    ENFILE,   ENOMEM,      ENOBUFS,   ENOLCK,       ENOSPC,       EDQUOT,     ENOTCONN,
    ENETDOWN, ENETUNREACH, EHOSTDOWN, EHOSTUNREACH, ECONNREFUSED, ECONNRESET, ECONNABORTED,
};

void error_set_as(GError **error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(WORKVIZ_DOMAIN, (int)code, format, arguments));
    va_end(arguments);
}

enum error_code error_code_of_errno(int cause)
{
    for (size_t i = 0; i < G_N_ELEMENTS(passing_errnos); i++)
        if (cause == passing_errnos[i])
            return ERROR_PASSING;
    return ERROR_LASTING;
}

enum error_code error_code(const GError *error)
{
    if (!error)
        return ERROR_NONE;
    if (error->domain == WORKVIZ_DOMAIN)
        return (enum error_code)error->code;
    if (error->domain == ERRNO_DOMAIN)
        return error_code_of_errno(error->code);
    // GLib has a name for some errnos, and calls the others FAILED.
    for (size_t i = 0; error->code != G_FILE_ERROR_FAILED && i < G_N_ELEMENTS(passing_errnos); i++)
        if (g_error_matches(error, G_FILE_ERROR, (int)g_file_error_from_errno(passing_errnos[i])))
            return ERROR_PASSING;
    return g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FORK) ? ERROR_PASSING
                                                                     : ERROR_LASTING;
}
