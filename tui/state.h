// What the console's own files share.
#pragma once

#include "tui/frame.h"
#include "tui/grid.h"
#include "tui/worker.h"

enum { PROGRESS_DELAY = 300 }; // milliseconds of work before it shows, and Esc cancels it

typedef struct {
    const Command *command;
    Frame frame;
    int end_x; // of its label, as last painted
} Tab;

// Where a table was last painted, for the mouse.
typedef struct {
    size_t part;
    int y, height; // with its header
    size_t top;
    Grid grid; // only of a table that scrolls
} Region;

struct Console {
    Source source;
    Worker *worker;
    Vec(Tab) tabs;
    size_t tab;
    Vec(Frame) stack; // what has been opened from the tab
    uint64_t serial;  // of the request for the top frame's page
    int64_t asked_at;
    News *status, *message, *words; // the newest of each; the last two may be NULL
    json_t *preferences;
    int speed;
    bool paused, filtering, warned, over;
    Error fatal;
    // These last from one painting to the next.
    Vec(Region) regions;
    int page_rows;
    Arena painting;
};

// navigate.c
Frame *console_frame(Console *console);
// Asks for the top frame's page again.
void console_refresh(Console *console);
// The same, if its view follows the selection.
void console_selection_moved(Console *console);
void console_show_tab(Console *console, size_t index);
// Leaves the top frame; false if it is a tab's.
bool console_close_frame(Console *console);
void console_receive_page(Console *console, News *news);
// Runs a command line. See worker_order for `scrap`.
void console_execute(Console *console, const char *line, const char *scrap);
void console_say(Console *console, Role role, const char *format, ...) PRINTF_LIKE(3, 4);
// Takes the news, which may be NULL.
void console_set_message(Console *console, News *news);
// The worker's task, if it has gone on long enough to show.
bool console_is_busy(Console *console, Task *task);

// paint.c, paint_page.c
void console_paint(Console *console);
void console_paint_page(Console *console, int top, int height);
// Paints a line that may not be clean, with a margin.
void console_paint_line(Console *console, int y, const Line *line, Role ground);
