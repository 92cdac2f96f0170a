// SPDX-License-Identifier: GPL-2.0-or-later
// Stored fixtures that no command reads from a file, and the refusal of newer versions.
#include "reporter/model/digest.h"
#include "reporter/model/finding.h"
#include "reporter/model/summary_json.h"
#include "schema/base/file.h"
#include "schema/record/part.h"
#include "schema/record/trace.h"
#include "tests/unit/support.h"

static char *fixture(const char *name)
{
    g_autofree char *path = g_build_filename(TOP_SRCDIR, "tests", "fixtures", name, NULL);
    return g_strchomp(file_read(path, 1 << 20, NULL, NULL));
}

Test(formats, a_summary_of_version_1_is_read_whole)
{
    g_autofree char *text = fixture("summary-1.json");
    g_autoptr(json_object) root = json_tokener_parse(text);
    json_object *stored = json_object_array_get_idx(json_object_object_get(root, "steps"), 0);
    g_autoptr(Summary) summary = summary_from_json(json_object_to_json_string(stored));
    g_autoptr(json_object) read = summary_to_json(summary);
    cr_assert_gt(json_object_object_length(stored), 30);
    json_object_object_foreach(stored, key, value)
    {
        if (strcmp(key, "places") != 0 && strcmp(key, "culprits") != 0) // which have gained fields
            cr_assert_str_eq(json_object_to_json_string(json_object_object_get(read, key)),
                             json_object_to_json_string(value), "%s differs", key);
    }
    cr_assert_eq(g_array_index(summary->places, struct blamed_place, 0).site.offset, 5834);
    const struct culprit *culprit = (const struct culprit *)summary->culprits->data;
    json_object *first = json_object_array_get_idx(json_object_object_get(stored, "culprits"), 0);
    cr_assert(culprit->rank == fact_number(first, "rank") && isnan(culprit->thread) &&
              culprit->seconds == fact_number(first, "seconds"));
}

Test(formats, a_digest_of_version_1_is_read_whole)
{
    g_autofree char *text = fixture("digest-1.txt");
    g_autoptr(Digest) digest = digest_read(text, NULL);
    struct job_step steps[] = {{0, NO_COMPONENT, .measured = nothing_measured},
                               {4, NO_COMPONENT, .measured = nothing_measured},
                               {5, NO_COMPONENT, .measured = nothing_measured}};
    struct job job = {.steps = steps, .step_count = G_N_ELEMENTS(steps)};
    g_autoptr(Summary) summary = digest_summary(digest, &job, steps);
    const struct culprit *culprit = &g_array_index(summary->culprits, struct culprit, 0);
    const double read[] = {summary->ranks,
                           summary->elapsed_seconds,
                           summary->lost_seconds,
                           summary->lost_share,
                           summary->communication_seconds,
                           summary->unresolved_seconds,
                           summary->mpi_calls,
                           summary->energy_joules,
                           summary->mean_node_watts,
                           culprit->rank,
                           culprit->seconds};
    const double stored[] = {4,  1.82464, 0.98968, 0.4055, 0.06082, 0.01494,
                             56, 1241.7,  350.8,   2,      0.9833};
    cr_assert_arr_eq(read, stored, sizeof stored);
    cr_assert(summary->status == STATUS_COMPLETE && summary->energy_simulated);
    cr_assert_eq(digest_attach(digest, &job, true), 1);
    cr_assert(steps[1].measured.lost_share == 0.25 && isnan(steps[2].measured.lost_share));
}

static void code_nothing(struct codec *codec, void *record)
{
    codec_u64(codec, record);
}

static GBytes *of_version_99(const char *magic)
{
    return envelope_seal(&(struct envelope){"", magic, 99, 1000, 1000, code_nothing},
                         &(uint64_t){0}, NULL);
}

Test(formats, newer_versions_are_refused_by_name)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) part = of_version_99("WVPART");
    cr_assert_null(part_decode(g_bytes_get_data(part, NULL), g_bytes_get_size(part), &error));
    assert_error_has(error, "part of version 99");

    g_clear_error(&error);
    g_autoptr(GBytes) trace = of_version_99("WVTRACE");
    cr_assert_null(trace_decode(g_bytes_get_data(trace, NULL), g_bytes_get_size(trace), &error));
    assert_error_has(error, "trace of version 99");

    g_clear_error(&error);
    cr_assert_null(digest_read("workviz:99 anything", &error));
    assert_error_has(error, "digest of version 99");
}
