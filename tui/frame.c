#include "tui/frame.h"

static void replace_string(char **string, const char *value)
{
    char *copy = value && *value ? mem_string(value) : NULL;
    free(*string);
    *string = copy;
}

void frame_open(Frame *frame, const Query *query, const char *title)
{
    query_assign(&frame->query, query);
    replace_string(&frame->title, title);
    replace_string(&frame->where, query_option(query, "--where"));
    if (query_option(query, "--from"))
        frame->cursor =
            (Cursor){.key = strtoul(query_option(query, "--from"), NULL, 10), .placed = true};
}

Table *frame_table(const Frame *frame)
{
    if (!frame->page)
        return NULL;
    return frame->side_part ? &frame->page->parts.at[frame->side_part - 1]->table
                            : frame->page->table;
}

Cursor *frame_cursor(Frame *frame)
{
    return frame->side_part ? &frame->side_cursor : &frame->cursor;
}

// The row stays on the same line of the screen, wherever it now is in the table.
static void follow_row(Cursor *cursor, const Table *table)
{
    size_t count = table->rows.count,
           line = cursor->placed ? cursor->row - cursor->top : cursor->row;
    bool moved = cursor->row >= count || table->rows.at[cursor->row].key != cursor->key;
    for (size_t i = 0; cursor->placed && moved && i < count; i++) {
        if (table->rows.at[i].key == cursor->key) {
            cursor->row = i;
            break;
        }
    }
    if (cursor->row >= count)
        cursor->row = count ? count - 1 : 0;
    cursor->top = cursor->row > line ? cursor->row - line : 0;
    if (count)
        cursor->key = table->rows.at[cursor->row].key;
}

// So that columns do not jump about as the figures change.
static void keep_widths(Table *table, const Table *old)
{
    for (size_t i = 0; table->type == old->type && i < table->shown.count && i < old->shown.count;
         i++)
        if (!strcmp(table->shown.at[i].column.key, old->shown.at[i].column.key))
            table->shown.at[i].earlier = old->shown.at[i].width;
}

Page *frame_set_page(Frame *frame, Page *page)
{
    if (page) {
        if (frame->side_part > page->parts.count ||
            (frame->side_part && !page->parts.at[frame->side_part - 1]->table.rows.count))
            frame->side_part = 0;
        if (frame->side_part)
            follow_row(&frame->side_cursor, &page->parts.at[frame->side_part - 1]->table);
        if (!frame->cursor.placed)
            frame->cursor.row = page->first_row;
        follow_row(&frame->cursor, page->table);
        if (frame->page && !page->query.view->previews && page->model != frame->page->model)
            keep_widths(page->table, frame->page->table);
    }
    Page *old = frame->page;
    frame->page = page;
    return old;
}

bool filter_is_expression(const char *filter)
{
    return strpbrk(filter, "=<>!&|(") || strstr(filter, " is ") || strstr(filter, " isnt ");
}

void frame_set_filter(Frame *frame, const char *filter)
{
    Query *query = &frame->query;
    const char *where = frame->where;
    bool is_expression = filter_is_expression(filter);
    if (is_expression)
        where = where ? arena_format(&query->strings, "(%s) && (%s)", where, filter) : filter;
    query_set_option(query, "--where", where);
    query_set_option(query, "--search", is_expression || !*filter ? NULL : filter);
    replace_string(&frame->filter, filter);
}

void frame_free(Frame *frame)
{
    query_free(&frame->query);
    page_free(frame->page);
    free(frame->title);
    free(frame->where);
    free(frame->filter);
    *frame = (Frame){0};
}

void frame_select(Frame *frame, int64_t row)
{
    const Table *table = frame_table(frame);
    if (!table || !table->rows.count)
        return;
    Cursor *cursor = frame_cursor(frame);
    cursor->row = row < 0                           ? 0
                  : (size_t)row < table->rows.count ? (size_t)row
                                                    : table->rows.count - 1;
    cursor->top = cursor->top < cursor->row ? cursor->top : cursor->row;
    cursor->key = table->rows.at[cursor->row].key;
    cursor->placed = true;
}

bool frame_run_to(Frame *frame, Mark mark, int direction)
{
    frame->side_part = 0;
    const Table *table = frame_table(frame);
    for (size_t row = frame->cursor.row; table && (row += (size_t)direction) < table->rows.count;) {
        if (table->rows.at[row].marks & mark) {
            frame_select(frame, (int64_t)row);
            return true;
        }
    }
    return false;
}

void frame_focus(Frame *frame, size_t part)
{
    size_t side_part = &frame->page->parts.at[part]->table == frame->page->table ? 0 : part + 1;
    if (side_part != frame->side_part)
        frame->side_cursor = (Cursor){0};
    frame->side_part = side_part;
}

void frame_focus_next(Frame *frame)
{
    const Table *table = frame_table(frame);
    size_t count = table ? frame->page->parts.count : 0, current = 0;
    while (current < count && &frame->page->parts.at[current]->table != table)
        current++;
    for (size_t step = 1; step < count; step++) {
        const Table *next = &frame->page->parts.at[(current + step) % count]->table;
        if (next->rows.count) {
            frame_focus(frame, (current + step) % count);
            return;
        }
    }
}

static const char *ask_row(Frame *frame, bool for_note, Action action, Arena *arena)
{
    const Table *table = frame_table(frame);
    if (!table || !table->rows.count || (for_note ? !table->type->note : !table->type->command))
        return NULL;
    Cell cell = cell_open(table);
    cell_seek(&cell, frame_cursor(frame)->row);
    const char *answer = for_note ? table->type->note(&cell) : table->type->command(&cell, action);
    answer = answer ? arena_string(arena, answer) : NULL;
    cell_close(&cell);
    return answer;
}

const char *frame_row_command(Frame *frame, Action action, Arena *arena)
{
    return ask_row(frame, false, action, arena);
}

const char *frame_row_note(Frame *frame, Arena *arena)
{
    return ask_row(frame, true, ACTION_OPEN, arena);
}
