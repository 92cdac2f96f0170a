// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/node_table.h"

#include "reporter/model/finding.h"
#include "reporter/model/json.h"
#include "reporter/render/paragraph.h"
#include "schema/base/shorthand.h"
#include "schema/base/text.h"

#define FIGURES(X)     \
    X(steps)           \
    X(held_steps)      \
    X(expected_steps)  \
    X(held_users)      \
    X(held_codes)      \
    X(lost_node_hours) \
    X(chance)          \
    X(power_percent)   \
    X(error_jobs)

static char *words_for(const struct odd_node *odd)
{
    GString *text = g_string_new(NULL);
    g_autofree char *expected = text_amount(odd->expected_steps);
    g_autofree char *hours = text_grouped(text_amount(odd->lost_node_hours));
    if (!isnan(odd->chance))
        g_string_append_printf(
            text,
            "It held up %.0f of its %.0f steps, where chance and the codes' habits "
            "explain %s. That hit %.0f users and %.0f codes, and those steps lost "
            "%s node-hours. ",
            odd->held_steps, odd->steps, expected, odd->held_users, odd->held_codes, hours);
    if (!isnan(odd->error_jobs))
        g_string_append_printf(text, "Its ports had errors in %.0f jobs, the last on %s. ",
                               odd->error_jobs, odd->port ? odd->port : "one that is not named");
    if (!isnan(odd->power_percent))
        g_string_append_printf(text,
                               "It drew %.0f%% %s%s than equally busy nodes of the same steps.",
                               fabs(odd->power_percent), odd->power_percent > 0 ? "more" : "less",
                               odd->power_simulated ? " (simulated)" : "");
    return g_strchomp(g_string_free(text, false));
}

static void write_csv(const struct node_findings *found, FILE *out)
{
    g_autoptr(Grid) grid = grid_new();
    grid_text(grid, "node");
#define X(name) grid_text(grid, #name);
    FIGURES(X)
#undef X
    grid_text(grid, "text");
    grid_end_heading(grid);
    EACH(const struct odd_node, odd, found->nodes) {
        g_autofree char *text = words_for(odd);
        grid_text(grid, odd->node);
#define X(name) grid_take_number(grid, text_exact(odd->name));
        FIGURES(X)
#undef X
        grid_text(grid, text);
    }
    grid_write(grid, GRID_CSV, out);
}

void node_findings_write_grid(const struct node_findings *found, enum grid_form form, FILE *out)
{
    if (form == GRID_CSV) {
        write_csv(found, out);
        return;
    }
    EACH(const struct odd_node, odd, found->nodes) {
        g_autofree char *text = words_for(odd);
        paragraph_line(out, "%s", odd->node);
        paragraph_wrap(out, " ", text);
    }
    if (found->known_nodes == 0)
        fputs("No step on several nodes was recorded in this period, so none could be compared.\n",
              out);
    else
        fprintf(out,
                "%s of %.0f nodes. Steps that could tell of waiting: %.0f; of power: %.0f; of "
                "ports: %.0f.\n",
                found->nodes->len > 0 ? "\nThese stand out" : "None stands out", found->known_nodes,
                found->waiting_steps, found->power_steps, found->port_steps);
}

void node_findings_write_json(const struct node_findings *found, FILE *out)
{
    g_autoptr(json_object) root = FACTS(FACT_NUMBER("compared_nodes", found->known_nodes),
                                        FACT_NUMBER("waiting_steps", found->waiting_steps),
                                        FACT_NUMBER("power_steps", found->power_steps),
                                        FACT_NUMBER("port_steps", found->port_steps));
    json_object *nodes = json_put(root, "nodes", json_object_new_array());
    EACH(const struct odd_node, odd, found->nodes) {
        g_autofree char *text = words_for(odd);
        json_object *node = json_append(nodes, FACTS(FACT_TEXT("node", odd->node)));
#define X(name) json_put(node, #name, json_number(odd->name));
        FIGURES(X)
#undef X
        FACTS_ADD(node, FACT_FLAG("power_simulated", odd->power_simulated),
                  FACT_TEXT("text", text));
        json_put(node, "port", json_text(odd->port));
    }
    json_print(out, root);
}
