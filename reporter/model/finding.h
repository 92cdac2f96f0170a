// SPDX-License-Identifier: GPL-2.0-or-later
// A finding is data. Its words are made when it is shown, from its row in finding_kinds.c.
#pragma once

#include "reporter/model/catalog.h"
#include "reporter/model/json.h"
#include "reporter/model/summary.h"

#define SEVERITY_NOTE "note"         // qualifies the figures
#define SEVERITY_WARNING "warning"   // time was wasted, or may have been
#define SEVERITY_CRITICAL "critical" // the run did not go on

// Releases 0.2 and 0.3 stored only the kind, the text and the site.
struct finding {
    const char *kind;
    const char *cause; // which case of its kind
    const char *severity;
    double core_seconds;     // that were allocated to ranks while they waited; NaN if unknown
    json_object *evidence;   // facts by name
    struct site site;        // the first call site in the evidence
    const char *stored_text; // shown only if the evidence cannot be worded
};

// A NULL value is unknown, and is left out.
struct fact {
    const char *name;
    json_object *value;
};

#define FACT_NUMBER(name, value) ((struct fact){name, json_number((double)(value))})
#define FACT_TEXT(name, value) ((struct fact){name, json_text(value)})
#define FACT_FLAG(name, value) ((struct fact){name, json_object_new_boolean(value)})

// FACTS makes a JSON object of some struct fact. FACTS_ADD adds them to one, and returns it.
#define FACTS(...) FACTS_ADD(json_object_new_object(), __VA_ARGS__)
#define FACTS_ADD(object, ...) facts_add(object, (struct fact[]){__VA_ARGS__, {0}})
json_object *facts_add(json_object *object, const struct fact *facts);

// 0 if there is none.
static inline double fact_number(json_object *facts, const char *name)
{
    return json_object_get_double(json_object_object_get(facts, name));
}

// A copy of what anyone wrote, whose texts and numbers are safe to show and to write again.
json_object *facts_copy(json_object *value);

json_object *facts_of_rank(double rank, const char *node);

// Also makes the place's site the finding's, if that has none yet.
json_object *facts_of_place(struct finding *finding, const char *label, const struct site *site);

// The kind and cause must have a row. The finding takes over the evidence.
struct finding finding_new(const char *kind, const char *cause, double core_seconds,
                           json_object *evidence);
void finding_clear(void *finding);

// Appends a new one to an array. It stays where it is until another is appended.
struct finding *finding_add(GArray *findings, const char *kind, const char *cause,
                            double core_seconds, json_object *evidence);

// Adds an application's advice to the first of an array of findings that it has any for. The
// application may be NULL.
void findings_advise(GArray *findings, const struct application *application);

// All its words, or only the first sentence; NULL if it has none. The caller frees them.
char *finding_text(const struct finding *finding);
char *finding_first_sentence(const struct finding *finding);

// A line to paste into the job's script; NULL if there is none. The caller frees it.
char *finding_change(const struct finding *finding);
