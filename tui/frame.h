// One view on the console: what was asked of it, its newest page, and the user's place in it.
#pragma once

#include "views/page.h"

typedef struct {
    size_t row, top;
    uint64_t key; // of the row, once the user has moved
    bool placed;
} Cursor;

// A zeroed one is empty.
typedef struct {
    Query query;
    Page *page;
    char *title;  // the command that opened it
    char *where;  // the condition that it was opened with, or NULL
    char *filter; // what the user has typed after a slash, or NULL
    Cursor cursor;
    size_t side_part; // 1 + the index of another table that has the selection; else 0
    Cursor side_cursor;
    size_t skipped_columns;
} Frame;

void frame_open(Frame *frame, const Query *query, const char *title);
// Takes the page, and finds the selected row in it; NULL keeps the place. Gives up the old page.
Page *frame_set_page(Frame *frame, Page *page);
// As an expression if it has an operator, else as text. "" takes the filter away.
void frame_set_filter(Frame *frame, const char *filter);
bool filter_is_expression(const char *filter);
void frame_free(Frame *frame);

// The table that has the selection, or NULL.
Table *frame_table(const Frame *frame);
Cursor *frame_cursor(Frame *frame);
// Stays within the table.
void frame_select(Frame *frame, int64_t row);
// Selects the next row with the mark, in the direction -1 or 1; false if there is none.
bool frame_run_to(Frame *frame, Mark mark, int direction);
// Gives the selection to the table of that part, or to the next that has rows.
void frame_focus(Frame *frame, size_t part);
void frame_focus_next(Frame *frame);
// The command for the selected row, or its note; NULL if it has none.
const char *frame_row_command(Frame *frame, Action action, Arena *arena);
const char *frame_row_note(Frame *frame, Arena *arena);
