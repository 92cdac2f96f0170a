// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Defines `name` as the text of a file, whose path is from the top of the source tree. Make cannot
// see this dependency: add it to embedded_files in the folder's local.mk.
#define EMBED_TEXT(name, path)                                                        \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" \
            ".incbin \"" TOP_SRCDIR "/" path "\"\n"                                   \
            ".byte 0\n"                                                               \
            ".popsection");                                                           \
    extern const char name[] __attribute__((visibility("hidden"))) // NOLINT(*-macro-parentheses)
