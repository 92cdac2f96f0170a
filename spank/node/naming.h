// SPDX-License-Identifier: GPL-2.0-or-later
// Gives a part the names of its functions and lines, which a process of the step's user finds.
#pragma once

#include "schema/abi/ticket.h"
#include "schema/record/part.h"

#define NAMING_PROGRAM "workviz-names"

struct naming_wait {
    int fd;
    GByteArray *answer; // NULL unless the process runs
    int64_t begun_ns;
};

// Starts the process, if the part has anything to name and few enough others run.
void naming_start(struct naming_wait *wait, const struct ticket *ticket, const struct part *part);

// Whether the wait is over: the part has its names, or is to go without.
bool naming_is_over(struct naming_wait *wait, struct part *part);

void naming_give_up(struct naming_wait *wait);

// The process's main function.
int naming_main(void);
