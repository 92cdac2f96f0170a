// SPDX-License-Identifier: GPL-2.0-or-later
// The flags of SCUA's two commands. Both commands take all of them.
#pragma once

#include "reporter/command/selection_options.h"
#include "reporter/render/output_file.h"
#include "reporter/scua/rules.h"

struct scua_options {
    bool plots, keep, csv, markdown, dump_only, energy, user_split, gpu;
    bool motifs, power, languages, frequencies, projects;
    struct scua_rules rules; // the unit and the shape are the selection's
    double threshold;
    char *prefix;
    enum output_access access; // to the files saved
};

// Returns -1 to go on, else the exit status, having printed the help or what is wrong.
int scua_parse(int argc, char **argv, struct scua_options *options, struct selection *selection);
