// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/selection.h"

#include <errno.h>

#include "reporter/query/viewer_query.h"
#include "reporter/read/catalog/areas.h"
#include "reporter/read/catalog/catalog_file.h"
#include "reporter/read/dump/dump_values.h"
#ifdef WITH_SLURM
#include "reporter/read/slurm/libslurm.h"
#endif

void selection_clear(struct selection *selection)
{
#define X(member, ...) g_free(selection->given.member);
    SELECTION_OPTIONS(X)
    USAGE_OPTIONS(X)
#undef X
    g_free(selection->given.omitted_states);
    filter_clear(&selection->filter);
    job_choice_clear(&selection->choice);
    g_clear_pointer(&selection->config, config_free);
    g_clear_pointer(&selection->labeller, labeller_free);
    g_clear_pointer(&selection->notes, g_ptr_array_unref);
}

// Slurm would take a day that does not exist for one of the next month.
static bool parse_as_sacct(const char *text, int64_t *result)
{
#ifdef WITH_SLURM
    return !g_regex_match_simple("^[0-9]{4}[-/]", text, G_REGEX_RAW, 0) &&
           libslurm_parse_time(text, result);
#else
    (void)text, (void)result;
    return false;
#endif
}

static bool check_time(const char *text, int64_t *result, GError **error)
{
    if (g_strcmp0(text, "now") == 0)
        *result = time(NULL) + 1;
    else if (text && !time_parse(&(struct zone_cache){0}, text, 0, result) &&
             !parse_as_sacct(text, result))
        return FAIL(error, "'%s' is not a time; write YYYY-MM-DD or YYYY-MM-DDTHH:MM", text);
    return true;
}

static bool check_period(struct selection *s, GError **error)
{
    s->period = PERIOD_ALL;
    if (s->given.month && (s->given.start || s->given.end))
        return FAIL(error, "give a month, or a start and an end, but not both");
    if (s->given.month)
        return month_parse(s->given.month, time(NULL), &s->period) ||
               FAIL(error, "'%s' is not a month; write YYYY-MM, last or this", s->given.month);
    if (!check_time(s->given.start, &s->period.start, error) ||
        !check_time(s->given.end, &s->period.end, error))
        return false;
    if (!s->given.start && !s->given.input)
        s->period.start = month_around(s->given.end ? s->period.end - 1 : time(NULL)).start;
    return s->period.start < s->period.end || FAIL(error, "the period must start before it ends");
}

static bool check_count(const char *text, const char *what, bool whole, double *count,
                        GError **error)
{
    *count = NAN;
    return !text ||
           (parse_number(text, count) && *count >= 1 && *count <= 1e6 &&
            (!whole || *count == floor(*count))) ||
           FAIL(error, "%s must be a %snumber from 1 to 1000000, not '%s'", what,
                whole ? "whole " : "", text);
}

static bool check_unit(const char *text, enum unit *unit, GError **error)
{
    static const char *const names[UNIT_COUNT] = {"node", "core", "gpu", "billing"};
    static const char *const endings[] = {"", "s", "h", "-hours", "hours", NULL};
    g_autofree char *word = g_ascii_strdown(text ? text : names[UNIT_NODE], -1);
    for (*unit = 0; *unit < UNIT_COUNT; ++*unit)
        if (g_str_has_prefix(word, names[*unit]) &&
            g_strv_contains(endings, word + strlen(names[*unit])))
            return true;
    return FAIL(error,
                "the unit must be node-hours, core-hours, gpu-hours or billing-hours, not '%s'",
                text);
}

static bool check_source(struct selection *s, GError **error)
{
    if (s->given.input && s->given.source)
        return FAIL(error, "give --input or --source, but not both");
    if (!s->given.input && (s->given.columns || s->given.delimiter))
        return FAIL(error, "--columns and --delimiter go with --input");
    if (g_strcmp0(s->given.delimiter, "\\t") == 0)
        g_strlcpy(s->given.delimiter, "\t", 2);
    return !s->given.delimiter || (s->given.delimiter[0] && strlen(s->given.delimiter) <= 8) ||
           FAIL(error, "a delimiter has from 1 to 8 bytes");
}

bool selection_check(struct selection *s, GError **error)
{
    s->notes = g_ptr_array_new_with_free_func(g_free);
    s->shape = UNKNOWN_SHAPE;
    filter_init(&s->filter);
    s->filter.accounts = filter_list(s->given.accounts);
    s->filter.users = filter_list(s->given.users);
    s->filter.partitions = filter_list(s->given.partitions);
    s->filter.qos = filter_list(s->given.qos);
    s->filter.omitted_states = filter_list(s->given.omitted_states);

    return check_period(s, error) && check_source(s, error) &&
           check_unit(s->given.unit, &s->unit, error) &&
           check_count(s->given.cores_per_node, "cores a node", true, &s->shape.cores, error) &&
           check_count(s->given.gpus_per_node, "GPUs a node", true, &s->shape.gpus, error) &&
           check_count(s->given.max_watts, "the limit on watts", false, &s->shape.max_watts, error);
}

static struct config *open_config(const struct selection *s, GError **error)
{
#ifdef WITH_SLURM
    if (!s->config_optional && !s->given.input)
        return config_load(s->given.config_path, error);
#endif
    struct config *config = config_load_optional(s->given.config_path, error);
    if (config && !config->cluster && config_named_path())
        selection_warn(s, "going on without %s: %s", config_default_path(), g_strerror(ENOENT));
    return config;
}

static struct labeller *load_labeller(struct catalog *loaded, const char *projects, bool anonymous,
                                      GError **error)
{
    g_autoptr(Catalog) catalog = loaded;
    GHashTable *areas = catalog && projects ? areas_load(projects, error) : NULL;
    return catalog && (areas || !projects)
               ? labeller_new(g_steal_pointer(&catalog), areas, anonymous)
               : NULL;
}

struct labeller *labeller_of_site(const struct config *config, bool with_areas, GError **error)
{
    return load_labeller(catalog_load(config->report.catalog, NULL, (struct code_style){0}, error),
                         with_areas ? config->report.projects : NULL, false, error);
}

bool selection_open(struct selection *s, GError **error)
{
    s->config = open_config(s, error);
    if (!s->config)
        return false;
    const char *overlay =
        s->given.catalog || s->given.codes ? s->given.catalog : s->config->report.catalog;
    const char *projects = s->given.projects ? s->given.projects : s->config->report.projects;
    s->labeller = load_labeller(catalog_load(overlay, s->given.codes, s->code_style, error),
                                projects, s->given.anonymise, error);
    if (!s->labeller || !s->viewer)
        return s->labeller != NULL;
    s->filter.viewer = viewer_read(s->config, s->viewer, error);
    if (!viewer_sees_all(s->filter.viewer) && !text_is(s->given.users, s->viewer))
        selection_add_note(s,
                           "Other people's jobs are private here, or slurmdbd does not say, so "
                           "this has only your own%s.",
                           g_hash_table_size(s->filter.viewer->accounts) > 0
                               ? ", and those of the accounts that you coordinate"
                               : "");
    return s->filter.viewer != NULL;
}

char *selection_scope(const struct selection *s)
{
    const char *parts[][2] = {
        {"", s->given.application},
        {"account ", s->given.accounts},
        {s->given.anonymise ? "" : "user ",
         s->given.users && s->given.anonymise ? "chosen users" : s->given.users},
        {"partition ", s->given.partitions},
        {"QoS ", s->given.qos},
        {"", viewer_sees_all(s->filter.viewer) || text_is(s->given.users, s->viewer)
                 ? NULL
                 : "the jobs that you may see"},
    };
    GString *scope = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i][1])
            g_string_append_printf(scope, "%s%s%s", scope->len ? ", " : "", parts[i][0],
                                   parts[i][1]);
    return g_string_free(scope, scope->len == 0);
}

void selection_add_note(struct selection *selection, const char *format, ...)
{
    g_ptr_array_add(selection->notes, FORMATTED(format));
}

static void note_nothing_matched(struct selection *s)
{
    g_autofree char *scope = selection_scope(s);
    g_autoptr(GString) note = g_string_new("Nothing matched: ");
    const char *file = g_strcmp0(s->given.input, "-") == 0 ? "standard input" : s->given.input;
    g_string_append_printf(note, "%s has no usage", file ? file : "Slurm's accounting");
    if (scope)
        g_string_append_printf(note, " of %s%s", s->given.application ? "application " : "", scope);
    if (s->period.start > 0)
        g_string_append_printf(note, " from %s", time_text(s->period.start, "%F %R").text);
    if (s->period.end < INT64_MAX)
        g_string_append_printf(note, " before %s", time_text(s->period.end, "%F %R").text);
    selection_add_note(s, "%s.", note->str);
}

void selection_note_unmatched(struct selection *s, bool any)
{
    const struct {
        const char *what;
        char **words;
    } lists[] = {
        {"account", s->filter.accounts},
        {"user", s->given.anonymise ? NULL : s->filter.users},
        {"partition", s->filter.partitions},
        {"QoS", s->filter.qos},
    };
    if (!any)
        note_nothing_matched(s);
    for (size_t i = 0; any && i < G_N_ELEMENTS(lists); i++)
        for (char **word = lists[i].words; word && *word; word++)
            if (!filter_has_matched(&s->filter, *word))
                selection_add_note(s, "Nothing matched %s '%s'.", lists[i].what, *word);
}

void selection_warn(const struct selection *selection, const char *format, ...)
{
    g_autofree char *message = FORMATTED(format);
    selection->observer.warn(selection->observer.context, message);
}
