// SPDX-License-Identifier: GPL-2.0-or-later
// One step on this node, followed from its ticket's arrival until it has become a part.
#pragma once

#include "schema/abi/ticket.h"
#include "schema/base/config.h"
#include "schema/sensors/gpus.h"
#include "schema/sensors/watch.h"
#include "spank/node/energy_sharing.h"
#include "spank/node/naming.h"
#include "spank/node/suspension_watch.h"
#include "spank/node/use_watch.h"

struct step {
    char *name; // of its files, less their suffix
    char *ticket_path;
    char *board_path;
    char *closing_folder; // of its job; or NULL
    struct ticket ticket;
    uint32_t array_job_id; // from its job's batch step, if that is on this node
    uint32_t array_task;
    bool cut_short;
    bool copied; // for its user
    unsigned copy_failures;
    int64_t seen_ns;         // when it was last known to run, in board time
    int64_t liveness_due_ns; // when its ranks are next checked for life
    int64_t *gone_ns;        // for each slot, when its rank was first found dead, or 0
    int64_t noticed_ns;      // when it was found to have ended, on the monotonic clock
    struct part *part;       // once it has ended, and its board has been read
    struct naming_wait naming;
    struct watch *watch;
    struct suspension_watch suspension;
    struct consumer energy;
    struct use_watch use;
    struct port_reading first_ports; // the first whole readings after its start and after its end
    struct port_reading last_ports;
};

// `abandoned` says whether slurmstepd had let go of the file before it was read. An error has an
// errno if a later try may work.
bool ticket_read(const char *path, struct ticket *ticket, bool *abandoned, GError **error);

// NULL, with that error, for a ticket that cannot be read.
struct step *step_open(const struct config *config, const char *ticket_file, GError **error);
void step_free(struct step *step);

// Looks at whether the step, and each of its ranks, has ended. `now_ns` is on the monotonic clock.
// False if its ticket cannot be read just now.
bool step_refresh(struct step *step, int64_t now_ns, const struct port_reading *ports,
                  GError **error);

// Keeps a reading if it is the one for the step's start or end.
void step_note_ports(struct step *step, const struct port_reading *reading);

bool step_ended(const struct step *step);
bool step_has_board(const struct step *step);

// All are but the probes of `workviz top`.
bool step_is_recorded(const struct step *step);

// What the meters tell of the node.
struct node_facts {
    bool has_sensor;         // false if it is known to have none
    struct gpu_reading gpus; // the latest; zeroed if there is none
};

// The encoded part of a step that is recorded and has ended. NULL, with no error, while it waits
// for the names of its places.
GBytes *step_record(struct step *step, const struct config *config, const struct node_facts *node,
                    GError **error);

void step_remove_files(const struct step *step);
