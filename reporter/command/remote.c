// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/remote.h"

#include "reporter/command/client.h"
#include "reporter/command/command.h"
#include "reporter/command/served.h"
#include "reporter/store/migrate.h"
#include "schema/base/text.h"

// False for one that the server does not take.
static bool add_option(GString *address, const char *name, const char *value)
{
    if (served_option(name) != OPTION_REFUSED)
        address_add(address, name, value);
    return !value || served_option(name) != OPTION_REFUSED || strcmp(name, "config") == 0;
}

static bool add_entry(GString *address, const GOptionEntry *option)
{
    if (option->arg == G_OPTION_ARG_FILENAME)
        return add_option(address, option->long_name, *(char **)option->arg_data);
    int number = *(int *)option->arg_data;
    g_autofree char *text = g_strdup_printf("%d", number);
    return add_option(address, option->long_name,
                      number == (option->arg == G_OPTION_ARG_NONE ? 0 : INT_MIN) ? NULL : text);
}

static bool add_options(GString *address, struct remote_question question)
{
    bool taken = true;
    for (const GOptionEntry *option = question.options; option && option->long_name; option++)
        taken &= add_entry(address, option);
    if (question.selection) {
#define X(member, option, ...) \
    taken &= add_option(address, option, question.selection->given.member);
        SELECTION_OPTIONS(X)
        USAGE_OPTIONS(X)
#undef X
        address_add(address, "anonymise", question.selection->given.anonymise ? "1" : NULL);
    }
    if (!g_regex_match_simple("[?&]format=", address->str, 0, 0))
        address_add(address, "format", question.format);
    address_add(address, "zone", g_getenv("TZ"));
    address_add(address, "utf8", g_get_charset(NULL) ? "1" : NULL);
    return taken;
}

static void pass_on_messages(const char *messages)
{
    g_auto(GStrv) lines = g_strsplit(messages, "\n", 0);
    for (char **line = lines; *line && **line; line++) {
        g_autofree char *plain = text_plain(*line);
        fprintf(stderr, "%s\n", plain);
    }
}

bool remote_answers(struct remote_question question, int *status)
{
    g_autoptr(Config) config = config_load_optional(question.config_path, NULL);
    g_autoptr(GString) address = g_string_new(question.address);
    if (!config || !client_url(config) || served_viewer() || store_is_readable(config) ||
        !add_options(address, question))
        return false;

    g_autoptr(GError) error = NULL;
    g_auto(Reply) reply = {0};
    if (!client_ask(config, address->str, &reply, &error)) {
        if (error_code(error) != ERROR_UNSUPPORTED)
            command_say("going on with Slurm's accounting alone: %s", error->message);
        return false;
    }
    fwrite(reply.body->str, 1, reply.status == HTTP_OK ? reply.body->len : 0, question.out);
    fflush(question.out);
    pass_on_messages(reply.messages);
    *status = reply.status == HTTP_OK            ? EXIT_SUCCESS
              : reply.status == HTTP_BAD_REQUEST ? EXIT_WRONG_CALL
                                                 : EXIT_FAILURE;
    return true;
}
