// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/advise/post.h"
#include "reporter/command/remote.h"
#include "reporter/command/selection_options.h"
#include "reporter/command/view_options.h"
#include "reporter/model/json.h"
#include "reporter/render/paragraph.h"
#include "schema/base/shorthand.h"

enum { FORMAT_TEXT, FORMAT_JSON, RECENT_DAYS = 30 };

static json_object *add_saving(json_object *object, struct saving_at_best saving)
{
    json_put(object, "core_hours", json_number(saving.core_hours));
    json_put(object, "kwh", json_number(saving.kwh));
    json_put(object, "cost", json_number(saving.money));
    return FACTS_ADD(object, FACT_FLAG("energy_simulated", saving.simulated));
}

static json_object *person_to_json(const struct person *person, const struct letter *letter)
{
    json_object *object = add_saving(FACTS(FACT_TEXT("user", person->user)), person->saving);
    json_object *habits = json_put(object, "habits", json_object_new_array());
    for (size_t i = 0; i < MOST_HABITS && person->habits[i]; i++) {
        const struct habit *habit = person->habits[i];
        json_object *own = json_append(habits, add_saving(FACTS(FACT_TEXT("kind", habit->kind),
                                                                FACT_NUMBER("jobs", habit->jobs),
                                                                FACT_TEXT("text", habit->text)),
                                                          habit->saving));
        json_put(own, "application", json_text(habit->application));
        json_put(own, "change", json_text(habit->change));
        json_object *examples = json_put(own, "examples", json_object_new_array());
        for (size_t j = 0; j < MOST_EXAMPLES && habit->examples[j].id; j++)
            json_append(examples, json_text(habit->examples[j].id));
    }
    return FACTS_ADD(object, FACT_TEXT("subject", letter->subject),
                     FACT_TEXT("letter", letter->body));
}

struct round {
    const struct selection *selection;
    struct letter template;
    struct post post;
    bool knows_post;
    bool mails;
    json_object *people; // NULL for text
};

// False if a letter could not be sent.
static bool advise(struct round *round, const struct person *person)
{
    g_auto(Letter) letter = letter_write(&round->template, person, round->selection);
    g_autofree char *withheld = round->knows_post ? post_withholds(&round->post, person) : NULL;
    g_autoptr(GError) error = NULL;
    bool sent = round->mails && !withheld && post_send(&round->post, person->user, &letter, &error);
    if (round->people) {
        json_object *object = json_append(round->people, person_to_json(person, &letter));
        json_put(FACTS_ADD(object, FACT_FLAG("sent", sent)), "withheld", json_text(withheld));
    } else if (!round->mails) {
        paragraph_line(stdout, "To: %s%s%s%s", person->user,
                       withheld ? " (--mail would not send it: " : "", withheld ? withheld : "",
                       withheld ? ")" : "");
        printf("Subject: %s\n\n%s\n\n", letter.subject, letter.body);
    } else if (!error) {
        paragraph_line(stdout, "%s: %s%s", person->user,
                       sent ? "sent" : "not sent: ", sent ? "" : withheld);
    }
    if (error)
        command_failed(error);
    return !error;
}

// Letters can be printed without it. The server's users are not told who has opted out.
static bool open_post(struct round *round, GError **error)
{
    g_autoptr(GError) fault = NULL;
    round->knows_post = !round->selection->viewer &&
                        post_open(&round->post, round->selection->config, round->mails, &fault);
    if (fault && !round->mails)
        command_say("it is not known who would get no letter: %s", fault->message);
    return !fault || !round->mails || FAIL_WITH(error, &fault);
}

static int advise_all(struct round *round, const GArray *people, guint limit)
{
    int status = EXIT_SUCCESS;
    for (guint i = 0; i < MIN(people->len, limit); i++)
        status = advise(round, &g_array_index(people, struct person, i)) ? status : EXIT_FAILURE;
    if (round->people) {
        g_autoptr(json_object) root =
            FACTS(FACT_NUMBER("matched", people->len), {"people", round->people});
        json_print(stdout, root);
    }
    fflush(stdout);
    if (people->len == 0)
        command_say("no job that ended in this period was wasteful in a way that has a cost");
    else if (people->len > limit)
        command_say("these are the first %u of %u people; --limit takes more", limit, people->len);
    selection_say_notes(round->selection->notes);
    return status;
}

int command_advise(int argc, char **argv)
{
    g_auto(Selection) selection = {.config_optional = true, .lists_steps = true};
    g_autofree char *format_name = NULL;
    gboolean mails = false;
    int limit = 10;
    const GOptionEntry options[] = {
        FLAG_OPTION("mail", 0, &mails, "Send the letters, in place of printing them"),
        {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "Write to this many (10)", "N"},
        TEXT_OPTION("format", 0, &format_name, "FORMAT", "text (the default) or json"),
        {0},
    };
    if (!command_parse((struct syntax){NULL,
                                       "Write to the people whose habits cost most, by default in "
                                       "the last 30 days.",
                                       options, selection_options(&selection, false)},
                       &argc, argv))
        return EXIT_WRONG_CALL;
    if (limit < 1 || limit > MOST_LISTED)
        return command_wrong_call("--limit must be from 1 to %d", MOST_LISTED);
    if (mails && selection.given.anonymise)
        return command_wrong_call("give --mail or --anonymise, but not both");
    selection_default_to_recent(&selection, RECENT_DAYS, false);
    int format = command_choice("--format", format_name, (const char *[]){"text", "json", NULL});
    if (format < 0 || !selection_accept(&selection))
        return EXIT_WRONG_CALL;
    int status = 0;
    if (remote_answers((struct remote_question){selection.given.config_path, "advise", options,
                                                &selection, "text", stdout},
                       &status))
        return status;

    g_autoptr(GError) error = NULL;
    g_auto(Habits) habits = {0};
    struct round round = {&selection, .mails = mails};
    if (habits_read(&habits, &selection, &error) &&
        letter_read_template(&round.template, selection.config, &error) &&
        open_post(&round, &error)) {
        round.people = format == FORMAT_JSON ? json_object_new_array() : NULL;
        status = advise_all(&round, habits.people, (guint)limit);
    }
    letter_clear(&round.template);
    post_clear(&round.post);
    return error ? command_failed(error) : status;
}
