// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/profiles.h"

#include <sys/stat.h>

#include "reporter/query/copy_profiles.h"
#include "reporter/read/caliper/cali_files.h"
#include "reporter/read/copy/inputs.h"
#include "reporter/read/copy/json_steps.h"
#include "reporter/read/symbols/late_names.h"
#include "reporter/timeline/traced_run.h"

enum { SMALL_TRACES_BYTES = 16 * 1024 * 1024, POLL_US = 10 * 1000 };

static bool look_for_parts(const struct profile_query *query, struct copy *copy, bool *whole,
                           GError **error)
{
    *whole = false;
    for (const char *const *path = query->paths; *path; path++) {
        g_auto(Inputs) inputs = {0};
        if ((query->only_folders && !g_file_test(*path, G_FILE_TEST_IS_DIR)) ||
            !inputs_find(&inputs, (const char *[]){*path, NULL}, NULL))
            continue;
        if (!copy_add(copy, inputs.paths[INPUT_PART], error))
            return false;
        *whole |= !query->only_folders && inputs.paths[INPUT_CALIPER]->len > 0;
    }
    g_autoptr(GPtrArray) steps = copy_steps(copy, query->choice);
    *whole |= copy_is_whole(steps);
    return true;
}

bool profiles_await(const struct profile_query *query, struct copy *copy, double seconds,
                    bool *whole, GError **error)
{
    int64_t deadline_us = g_get_monotonic_time() + (int64_t)(seconds * 1e6);
    for (;;) {
        int64_t start_us = g_get_monotonic_time();
        if (!look_for_parts(query, copy, whole, error))
            return false;
        int64_t now_us = g_get_monotonic_time();
        if (*whole || now_us >= deadline_us)
            return true;
        // A large folder on a shared file system is looked at less often.
        int64_t pause_us = MAX(POLL_US, now_us - start_us);
        g_usleep((gulong)MIN(pause_us, deadline_us - now_us));
    }
}

static bool wants_traces(const GPtrArray *paths, enum depth depth)
{
    off_t bytes = 0;
    struct stat status;
    for (guint i = 0; depth == DEPTH_SMALL_TRACES && bytes <= SMALL_TRACES_BYTES && i < paths->len;
         i++)
        bytes += stat(paths->pdata[i], &status) == 0 ? MAX(status.st_size, 4096) : 0;
    return depth > DEPTH_SUMMARY && bytes <= SMALL_TRACES_BYTES;
}

static bool add_parts(const struct profile_query *query, const struct inputs *inputs,
                      struct copy *copy, GPtrArray *profiles, GError **error)
{
    if (!copy_add(copy, inputs->paths[INPUT_PART], error))
        return false;
    g_autoptr(GPtrArray) steps = copy_steps(copy, query->choice);
    const GPtrArray *traces = inputs->paths[INPUT_TRACE];
    return copy_profiles_add(profiles, steps, wants_traces(traces, query->depth) ? traces : NULL,
                             query->depth == DEPTH_DETAIL, error);
}

static bool add_json(const struct profile_query *query, const GPtrArray *paths, GPtrArray *profiles,
                     GError **error)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(summary_free);
    for (guint i = 0; i < paths->len; i++)
        if (!json_steps_read(paths->pdata[i], query->choice, summaries, error))
            return false;
    profiles_take_summaries(profiles, summaries);
    return true;
}

// Caliper's traces name no step, so a choice of one leaves them out.
static bool add_caliper(const struct profile_query *query, const GPtrArray *paths,
                        GPtrArray *profiles, GError **error)
{
    if (paths->len == 0 || query->choice.step)
        return true;
    g_autoptr(GPtrArray) ranks = cali_files_read(paths, error);
    struct traced_options options = {query->depth == DEPTH_DETAIL, query->subset};
    if (ranks)
        g_ptr_array_add(profiles, traced_run_profile(ranks, options));
    return ranks != NULL;
}

static bool fail_for_no_steps(const struct profile_query *query, const struct inputs *inputs,
                              GError **error)
{
    const char *first = query->paths[0];
    if (query->choice.step)
        return FAIL_AS(error, ERROR_NOT_FOUND, "%s: no part of step %u.%s", first,
                       query->choice.job_id, query->choice.step);
    if (inputs->paths[INPUT_PART]->len + inputs->paths[INPUT_JSON]->len > 0)
        return FAIL_AS(error, ERROR_NOT_FOUND, "%s: no step to show", first);
    if (inputs->paths[INPUT_TRACE]->len > 0)
        return FAIL_AS(error, ERROR_NOT_FOUND, "%s: traces need their parts; give the whole folder",
                       first);
    return FAIL_AS(error, ERROR_NOT_FOUND, "%s: no *.part or *.cali file", first);
}

GPtrArray *profiles_read(const struct profile_query *query, struct copy *copy, GError **error)
{
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func(profile_free);
    g_auto(Inputs) inputs = {0};
    bool read = inputs_find(&inputs, query->paths, error) &&
                add_parts(query, &inputs, copy, profiles, error) &&
                add_json(query, inputs.paths[INPUT_JSON], profiles, error) &&
                add_caliper(query, inputs.paths[INPUT_CALIPER], profiles, error) &&
                (profiles->len > 0 || fail_for_no_steps(query, &inputs, error));
    return read ? g_steal_pointer(&profiles) : NULL;
}

void profiles_name_places(const GPtrArray *profiles)
{
    g_autoptr(Symbols) symbols = symbols_new();
    EACH_POINTER(const struct profile, profile, profiles) {
        const char *user = profile->summary->user; // unknown for a copy
        if (profile->summary->names_stored || (user && !text_is(user, g_get_user_name())))
            continue;
        symbols_name_summary(symbols, profile->summary);
        for (guint j = 0; profile->detail && j < profile->detail->places->len; j++)
            symbols_name_place(symbols, profile->summary,
                               &g_array_index(profile->detail->places, struct blamed_place, j));
    }
}
