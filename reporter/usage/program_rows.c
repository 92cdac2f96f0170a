// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/program_rows.h"

#include "reporter/model/programs.h"

// A script or module counts if the catalog knows its name, whole or up to the first dot.
static const struct application *application_of(struct labeller *labeller,
                                                const struct program_share *program)
{
    const char *script = program->script ? program->script : "";
    g_autofree char *stem = g_strndup(script, strcspn(script, "."));
    for (const char *const *name = (const char *[]){script, stem, NULL}; *name && script[0];
         name++) {
        const struct application *known = catalog_match(labeller->catalog, *name).application;
        if (known && !known->generic)
            return known;
    }
    return catalog_match(labeller->catalog, program->name).application;
}

// The step's name speaks only for a step of one program.
static void classify_as(struct labeller *labeller, struct usage *usage,
                        const struct program_share *program, bool is_alone)
{
    const struct application *seen = application_of(labeller, program);
    if (usage->kind == USAGE_OUTSIDE || text_is(usage->name, NO_SRUN)) {
        usage->kind = usage->kind == USAGE_OUTSIDE ? USAGE_SCRIPT : usage->kind;
        usage->name = g_string_chunk_insert_const(
            labeller->strings, program->script ? program->script : program->name);
        usage->application = seen;
    } else {
        usage->application = is_alone ? labeller_prefer(labeller, seen, usage->name) : seen;
    }
}

void usage_classify(struct labeller *labeller, struct usage *usage)
{
    struct programs programs;
    programs_read(&programs, usage->programs);
    if (programs.count == 0)
        labeller_classify(labeller, usage);
    else
        classify_as(labeller, usage, programs.list, programs.count == 1);
}

const struct application *step_application(struct labeller *labeller, const struct job_step *step)
{
    struct usage usage = {.name = step_program(step, step->measured.executable),
                          .executable = step->measured.executable,
                          .programs = step->measured.programs};
    usage_classify(labeller, &usage);
    return usage.application;
}

void usage_splitter_take(void *splitter, struct usage *usage)
{
    const struct usage_splitter *own = splitter;
    usage_split(own->labeller, usage, own->sink);
}

void usage_split(struct labeller *labeller, struct usage *usage, struct usage_sink sink)
{
    struct programs programs;
    programs_read(&programs, usage->programs);
    if (programs.count == 0) {
        labeller_classify(labeller, usage);
        sink.take(sink.context, usage);
    }
    for (size_t i = 0; i < programs.count; i++) {
        double share = programs.list[i].share;
        struct usage row = *usage;
        struct ledger ledger = {0};
        ledger_add(&ledger, usage->ledger, share);
        row.ledger = &ledger;
        row.program = programs.list[i].name;
        row.counted &= i == 0;
        row.joules *= share;
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            row.amounts[unit] *= share;
        classify_as(labeller, &row, &programs.list[i], programs.count == 1);
        sink.take(sink.context, &row);
    }
}
