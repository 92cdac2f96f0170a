// SPDX-License-Identifier: GPL-2.0-or-later
// The terminal, through ncurses.
#pragma once

#include "reporter/top/frame.h"
#include "schema/base/error.h"

struct screen *screen_open(GError **error);
void screen_close(struct screen *screen);

size_t screen_width(void);

void screen_show(struct screen *screen, const struct frame *frame);

enum screen_event { SCREEN_NOTHING, SCREEN_REDRAW, SCREEN_QUIT };

// Takes in the keys pressed, and any change of size. It does not wait.
enum screen_event screen_poll(struct screen *screen);
