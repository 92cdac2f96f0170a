// SPDX-License-Identifier: GPL-2.0-or-later
// SCUA's application definitions: a folder of INI files named *.code.
#pragma once

#include "reporter/model/catalog.h"

// Zeros give workviz's own reading.
struct code_style {
    bool last_file_wins;
    bool motif_for_each_word;
    bool keeps_spelling; // labels that differ only in letter case stay apart
};

bool code_files_read(struct catalog *catalog, const char *folder, struct code_style style,
                     GError **error);
