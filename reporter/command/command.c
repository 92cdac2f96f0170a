// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"

#include <stdio.h>

#include "reporter/command/progress.h"
#include "reporter/command/served.h"
#include "schema/base/error.h"
#include "schema/base/text.h"

G_GNUC_PRINTF(1, 0) static void say(const char *format, va_list arguments, bool with_hint)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *plain = text_plain(message);
    const char *command = g_get_prgname();
    progress_hide();
    fprintf(stderr, "%.*s: %s", (int)strcspn(command, " "), command, plain);
    if (with_hint)
        fprintf(stderr, "; see '%s --help'", command);
    fputc('\n', stderr);
}

void command_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments, false);
    va_end(arguments);
}

int command_wrong_call(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments, true);
    va_end(arguments);
    return EXIT_WRONG_CALL;
}

void command_warn(void *context, const char *message)
{
    (void)context;
    command_say("%s", message);
}

int command_failed(const GError *error)
{
    command_say("%s", error->message);
    return served_viewer() ? EXIT_SERVED_ERROR + (int)error_code(error) : EXIT_FAILURE;
}

bool command_parse(struct syntax syntax, int *argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(syntax.operands);
    g_option_context_set_summary(context, syntax.summary);
    g_option_context_set_strict_posix(context,
                                      syntax.operands && g_str_has_prefix(syntax.operands, "-- "));
    if (syntax.more_options)
        g_option_context_set_main_group(context, syntax.more_options);
    g_option_context_add_main_entries(context, syntax.options, NULL);
    if (g_option_context_parse(context, argc, &argv, &error) && *argc > 1 && !syntax.operands)
        error_set(&error, "unexpected argument '%s'", argv[1]);
    if (error)
        command_wrong_call("%s", error->message);
    return !error;
}

int command_choice(const char *option, const char *word, const char *const *choices)
{
    for (int i = 0; choices[i]; i++)
        if (!word || g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    command_wrong_call("%s takes one of %s, not '%s'", option, list, word);
    return -1;
}
