// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/finding.h"

#include "reporter/model/finding_kinds.h"

json_object *facts_add(json_object *object, const struct fact *facts)
{
    for (; facts->name; facts++)
        if (facts->value)
            json_object_object_add(object, facts->name, facts->value);
    return object;
}

// NOLINTNEXTLINE(misc-no-recursion): json-c parses no more than 32 levels
json_object *facts_copy(json_object *value)
{
    json_object *copy = NULL;
    if (json_object_is_type(value, json_type_array)) {
        copy = json_object_new_array();
        for (size_t i = 0; i < json_object_array_length(value); i++)
            json_object_array_add(copy, facts_copy(json_object_array_get_idx(value, i)));
    } else if (json_object_is_type(value, json_type_object)) {
        copy = json_object_new_object();
        json_object_iter fact;
        json_object_object_foreachC(
            value, fact) if (!fact.key[strspn(fact.key, G_CSET_a_2_z G_CSET_DIGITS "_")])
            FACTS_ADD(copy, {fact.key, facts_copy(fact.val)});
    } else if (json_object_is_type(value, json_type_string)) {
        copy = json_text(json_object_get_string(value));
    } else if (json_object_is_type(value, json_type_double)) {
        copy = json_number(json_object_get_double(value));
    } else {
        copy = json_object_get(value);
    }
    return copy;
}

json_object *facts_of_rank(double rank, const char *node)
{
    return FACTS(FACT_NUMBER("rank", rank), FACT_TEXT("node", node && node[0] ? node : NULL));
}

json_object *facts_of_place(struct finding *finding, const char *label, const struct site *site)
{
    if (!finding->site.object)
        finding->site = *site;
    return FACTS(FACT_TEXT("label", label), FACT_TEXT("object", site->object),
                 FACT_NUMBER("offset", site->offset));
}

struct finding finding_new(const char *kind, const char *cause, double core_seconds,
                           json_object *evidence)
{
    const struct finding_kind *row = finding_kind_named(kind, cause);
    g_assert(row);
    return (struct finding){kind, cause, row->severity, core_seconds, evidence, .site = NO_SITE};
}

void finding_clear(void *finding)
{
    json_object_put(((struct finding *)finding)->evidence);
}

struct finding *finding_add(GArray *findings, const char *kind, const char *cause,
                            double core_seconds, json_object *evidence)
{
    struct finding finding = finding_new(kind, cause, core_seconds, evidence);
    g_array_append_val(findings, finding);
    return &g_array_index(findings, struct finding, findings->len - 1);
}

void findings_advise(GArray *findings, const struct application *application)
{
    for (guint i = 0; application && i < findings->len; i++) {
        struct finding *finding = &g_array_index(findings, struct finding, i);
        EACH(const struct advice, advice, application->advice) {
            if (!text_is(finding->kind, advice->kind) ||
                !json_object_is_type(finding->evidence, json_type_object))
                continue;
            FACTS_ADD(finding->evidence, FACT_TEXT("application", application->name),
                      FACT_TEXT("advice", advice->text));
            return;
        }
    }
}
