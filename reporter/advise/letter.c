// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/advise/letter.h"

#include "reporter/read/text/lines.h"
#include "reporter/render/paragraph.h"
#include "schema/base/embed.h"
#include "schema/base/text.h"

EMBED_TEXT(built_in_letter, "etc/letter.txt");

#define SUBJECT "Subject:"

// The last two hold users' text, so only the body may have them.
enum name { CLUSTER, PERIOD, CORE_HOURS, SAVING, USER, HABITS, NAMES };
static const char *const names[NAMES] = {"cluster", "period", "core_hours",
                                         "saving",  "user",   "habits"};

void letter_clear(struct letter *letter)
{
    g_free(letter->subject);
    g_free(letter->body);
}

struct filling {
    char *const *values; // NULL to check only
    enum name allowed;   // how many
    char *unknown;
};

static gboolean put_value(const GMatchInfo *match, GString *text, void *context)
{
    struct filling *filling = context;
    g_autofree char *word = g_match_info_fetch(match, 1);
    for (enum name name = 0; name < filling->allowed; name++) {
        if (g_ascii_strcasecmp(word, names[name]) == 0) {
            g_string_append(text, filling->values ? filling->values[name] : "");
            return false;
        }
    }
    filling->unknown = g_steal_pointer(&word);
    return true;
}

// In one pass, so that no value is taken for a name.
static char *fill(const char *template, struct filling *filling)
{
    g_autoptr(GRegex) name = g_regex_new("\\{(\\w+)\\}", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(name, template, -1, 0, 0, put_value, filling, NULL);
}

static bool check_names(const char *path, const char *text, enum name allowed, GError **error)
{
    struct filling filling = {.allowed = allowed};
    g_free(fill(text, &filling));
    g_autofree char *unknown = filling.unknown;
    return !unknown ||
           FAIL_AS(error, ERROR_BAD_INPUT,
                   "%s: {%s} cannot stand in the %s, which may have {cluster}, {period}, "
                   "{core_hours}, {saving}%s",
                   path, unknown, allowed == NAMES ? "body" : "subject",
                   allowed == NAMES ? ", {user} and {habits}" : " and no more");
}

static char *read_text(const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Lines) lines = lines_open(path, &fault);
    g_autoptr(GString) text = g_string_new(NULL);
    size_t length = 0;
    for (const char *line;
         lines && text->len < LINE_MOST_BYTES && (line = lines_next(lines, &length, &fault));)
        g_string_append_c(g_string_append(text, line), '\n');
    if (!fault && text->len >= LINE_MOST_BYTES)
        error_set(&fault, "%s: over the limit of %d bytes", path, LINE_MOST_BYTES);
    if (!fault && lines_check_text(lines, &fault))
        return g_strdup(text->str);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

bool letter_read_template(struct letter *template, const struct config *config, GError **error)
{
    const char *path = config->advise.letter ? config->advise.letter : "the built-in letter";
    g_autofree char *text =
        config->advise.letter ? read_text(path, error) : g_strdup(built_in_letter);
    if (!text)
        return false;
    g_auto(GStrv) parts = g_strsplit(g_strchug(text), "\n", 2);
    if (!parts[0] || !parts[1] || g_ascii_strncasecmp(text, SUBJECT, strlen(SUBJECT)) != 0 ||
        !strcasestr(parts[1], "{habits}"))
        return FAIL_AS(error, ERROR_BAD_INPUT,
                       "%s: the first line must start with " SUBJECT
                       ", and a later one must have {habits}",
                       path);
    *template = (struct letter){g_strstrip(g_strdup(parts[0] + strlen(SUBJECT))),
                                g_strstrip(g_strdup(parts[1]))};
    return check_names(path, template->subject, USER, error) &&
           check_names(path, template->body, NAMES, error);
}

static char *amount(double value)
{
    return text_grouped(value >= 100 ? g_strdup_printf("%.0f", value) : text_amount(value));
}

static char *saving_words(struct saving_at_best saving, const struct config *config)
{
    g_autofree char *hours = amount(saving.core_hours);
    g_autofree char *kwh = amount(saving.kwh);
    g_autofree char *money = amount(saving.money);
    const char *currency = config->report.currency;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s core-hours", hours);
    if (!isnan(saving.kwh))
        g_string_append_printf(text, "%s %s kWh%s", isnan(saving.money) ? " and" : ",", kwh,
                               saving.simulated ? " (simulated)" : "");
    if (!isnan(saving.money))
        g_string_append_printf(text, " and %s %s", money, currency ? currency : "in charges");
    return g_string_free(text, false);
}

static void write_habit(const struct habit *habit, size_t number, const struct config *config,
                        FILE *out)
{
    g_autofree char *saving = saving_words(habit->saving, config);
    g_autofree char *lead = g_strdup_printf("%zu.", number);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *jobs = g_strjoin(" ", habit->application, "job", NULL);
    const char *noun = habit->application ? jobs : "job";
    g_string_printf(text, "Up to %s could have been saved in ", saving);
    if (habit->jobs == 1)
        g_string_append_printf(text, "%s %s:", noun, habit->examples[0].id);
    else
        g_string_append_printf(text, "%.0f %ss. The costliest was job %s", habit->jobs, noun,
                               habit->examples[0].id);
    for (size_t i = 1; i < MOST_EXAMPLES && habit->examples[i].id; i++)
        g_string_append_printf(text, "%s%s", i == 1 ? " (see also " : " and ",
                               habit->examples[i].id);
    paragraph_wrap(out, lead, g_string_append(text, habit->jobs == 1 ? "" : "):")->str);
    fputc('\n', out);
    paragraph_wrap(out, "  ", habit->text);
    if (habit->change)
        paragraph_line(out, "       %s", habit->change);
    fputc('\n', out);
}

static char *habits_words(const struct person *person, const struct config *config)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < MOST_HABITS && person->habits[i]; i++)
        write_habit(person->habits[i], i + 1, config, out);
    (void)fclose(out);
    return g_strchomp(text);
}

static char *period_words(struct period period)
{
    struct period month = month_around(period.start);
    if (period.start == month.start && period.end == month.end)
        return g_strconcat("in ", time_text(period.start, "%B %Y").text, NULL);
    struct time_text last = time_text(MIN(period.end - 1, time(NULL)), "%F");
    return period.start > 0
               ? g_strconcat("from ", time_text(period.start, "%F").text, " to ", last.text, NULL)
               : g_strconcat("up to ", last.text, NULL);
}

struct letter letter_write(const struct letter *template, const struct person *person,
                           const struct selection *selection)
{
    const struct config *config = selection->config;
    char *values[NAMES] = {text_plain(config->cluster ? config->cluster : "the cluster"),
                           period_words(selection->period),
                           amount(person->saving.core_hours),
                           saving_words(person->saving, config),
                           text_plain(person->user),
                           habits_words(person, config)};
    g_autofree char *subject = fill(template->subject, &(struct filling){values, USER, NULL});
    struct letter letter = {text_plain(subject),
                            fill(template->body, &(struct filling){values, NAMES, NULL})};
    for (enum name name = 0; name < NAMES; name++)
        g_free(values[name]);
    return letter;
}
