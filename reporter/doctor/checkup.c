// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/doctor/checkup.h"

#include <stdio.h>

#include "schema/base/text.h"

G_GNUC_PRINTF(4, 0)
static void say(const char *verdict, const char *topic, const char *mend, const char *format,
                va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *plain = text_plain(message);
    printf("%-4s  %-13s  %s\n", verdict, topic, plain);
    if (mend)
        printf("%21sTo mend: %s.\n", "", mend);
    // A later check may wait long for a server, or be ended by libslurm.
    fflush(stdout);
}

#define SAY(verdict, mend)                        \
    va_list arguments;                            \
    va_start(arguments, format);                  \
    say(verdict, topic, mend, format, arguments); \
    va_end(arguments)

void checkup_ok(const char *topic, const char *format, ...)
{
    SAY("ok", NULL);
}

void checkup_skip(const char *topic, const char *format, ...)
{
    SAY("-", NULL);
}

void checkup_warn(struct checkup *checkup, const char *topic, const char *mend, const char *format,
                  ...)
{
    SAY("WARN", mend);
    checkup->warnings++;
}

void checkup_fail(struct checkup *checkup, const char *topic, const char *mend, const char *format,
                  ...)
{
    SAY("FAIL", mend);
    checkup->failures++;
}
