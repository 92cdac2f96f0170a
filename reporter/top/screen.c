// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <poll.h>
#include <unistd.h>

struct screen {
    SCREEN *terminal;
    bool coloured;
    int first_line;
};

struct screen *screen_open(GError **error)
{
    SCREEN *terminal = newterm(NULL, stdout, stdin);
    if (!terminal) {
        const char *name = g_getenv("TERM");
        error_set(error, "cannot drive a terminal of type '%s'; use --once", name ? name : "");
        return NULL;
    }
    cbreak();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    curs_set(0);

    const char *no_colour = g_getenv("NO_COLOR");
    struct screen screen = {terminal, .coloured = !(no_colour && no_colour[0]) && has_colors()};
    if (screen.coloured) {
        start_color();
        short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
        init_pair(STYLE_GOOD, COLOR_GREEN, background);
        init_pair(STYLE_WARNING, COLOR_YELLOW, background);
        init_pair(STYLE_ALARM, COLOR_RED, background);
    }
    return g_memdup2(&screen, sizeof screen);
}

void screen_close(struct screen *screen)
{
    endwin();
    delscreen(screen->terminal);
    g_free(screen);
}

size_t screen_width(void)
{
    return (size_t)MAX(COLS, 1);
}

static void put_line(const struct screen *screen, int row, enum style style, const char *text)
{
    attr_set(style == STYLE_HEADING || style == STYLE_ALARM ? A_BOLD : A_NORMAL,
             (short)(screen->coloured && style > STYLE_HEADING ? style : 0), NULL);
    mvaddstr(row, 0, text);
}

void screen_show(struct screen *screen, const struct frame *frame)
{
    int rows = MAX(LINES - 1, 1);
    int count = (int)frame->lines->len;
    screen->first_line = CLAMP(screen->first_line, 0, MAX(count - rows, 0));
    erase();
    for (int row = 0; row < MIN(rows, count); row++) {
        const struct frame_line *line =
            &g_array_index(frame->lines, struct frame_line, screen->first_line + row);
        put_line(screen, row, line->style, line->text);
    }
    put_line(screen, rows, STYLE_PLAIN, count > rows ? "q quits; arrows scroll" : "q quits");
    refresh();
}

enum screen_event screen_poll(struct screen *screen)
{
    struct pollfd keys = {STDIN_FILENO, 0, 0};
    if (poll(&keys, 1, 0) > 0) // the terminal has gone
        return SCREEN_QUIT;
    enum screen_event event = SCREEN_NOTHING;
    for (int key; (key = getch()) != ERR; event = SCREEN_REDRAW) {
        if (key == 'q' || key == 'Q')
            return SCREEN_QUIT;
        screen->first_line += (key == KEY_DOWN || key == 'j') - (key == KEY_UP || key == 'k') +
                              ((key == KEY_NPAGE) - (key == KEY_PPAGE)) * (LINES - 1);
    }
    return event;
}
