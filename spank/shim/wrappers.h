// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "spank/shim/objects.h"
#include "spank/shim/symbol.h"

// A function that measures a call and forwards its arguments, untouched, to `target`. NULL when
// the call already has as many different targets as there are wrappers for it.
function wrapper_for(struct symbol symbol, function target);

// What a wrapper forwards to; NULL for any other function.
function wrapper_target(function wrapper);
