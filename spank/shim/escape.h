// SPDX-License-Identifier: GPL-2.0-or-later
// Ends the call that an error handler, or a signal's, leaves by longjmp or by an exception.
#pragma once

#include "spank/shim/objects.h"

// Whether a name is one of longjmp's.
bool escape_knows(const char *name);

// A function that ends this thread's call and goes on to `target`, which has such a name. NULL if
// the name already has another target.
function escape_wrapper_for(const char *name, function target);

// Has the unwinder end this thread's call when an exception, or the thread's cancellation, passes
// through the function that this stands in. A cleanup attribute would need libgcc_s.
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define ESCAPE_ON_UNWINDING() __asm__(".cfi_personality 0x1b, escape_personality") // PC-relative
#else
#define ESCAPE_ON_UNWINDING() (void)0
#endif
