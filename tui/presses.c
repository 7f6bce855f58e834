#include "tui/presses.h"

#include <string.h>

#include "tui/canvas.h"
#include "tui/prompt.h"
#include "tui/state.h"

void press_move_by(Console *console, int rows)
{
    Frame *frame = console_frame(console);
    frame_select(frame, (int64_t)frame_cursor(frame)->row + rows);
}

void press_turn_page(Console *console, int direction)
{
    press_move_by(console, direction * console->page_rows);
}

void press_scroll_sideways(Console *console, int direction)
{
    Frame *frame = console_frame(console);
    const Table *table = frame_table(frame);
    size_t skipped = frame->skipped_columns + (size_t)direction;
    if (table && skipped < table->shown.count - 1)
        frame->skipped_columns = skipped;
}

void press_next_table(Console *console, int unused)
{
    (void)unused;
    frame_focus_next(console_frame(console));
}

void press_next_tab(Console *console, int direction)
{
    size_t count = console->tabs.count;
    console_show_tab(console, (console->tab + count + (size_t)direction) % count);
}

void press_act_on_row(Console *console, int action)
{
    Arena arena = {0};
    const char *line = frame_row_command(console_frame(console), (Action)action, &arena);
    const char *edit = frame_row_command(console_frame(console), ACTION_EDIT, &arena);
    if (line && edit && !strcmp(line, edit) && strchr(line, '\n'))
        console_execute(console, "edit", NULL);
    else if (line && edit && !strcmp(line, edit))
        prompt_open(":", line, true);
    else if (line)
        console_execute(console, line, NULL);
    arena_free(&arena);
}

void press_go_back(Console *console, int unused)
{
    (void)unused;
    Frame *frame = console_frame(console);
    Task task;
    if (console_is_busy(console, &task))
        worker_cancel(console->worker);
    else if (frame->side_part)
        frame->side_part = 0;
    else if (frame->filter)
        console_execute(console, "filter", NULL);
    else
        console_close_frame(console);
}

void press_open_prompt(Console *console, int filtering)
{
    const char *filter = console_frame(console)->filter;
    console->filtering = filtering;
    prompt_open(filtering ? "/" : ":", filtering && filter ? filter : "", !filtering);
}

void console_sort_by(Console *console, const char *column)
{
    const Page *page = console_frame(console)->page;
    const Column *own = row_type_column(page->table->type, column);
    bool again = page->table->sort_key && !strcmp(page->table->sort_key, column);
    bool descending = again ? !page->table->descending : own && own->format >= FORMAT_AMOUNT;
    char *line = mem_format("sort %s%s", descending ? "-" : "", column);
    console_execute(console, line, NULL);
    free(line);
}

// Steps through the columns that are on the screen; 0 turns the order round.
void press_shift_sort(Console *console, int direction)
{
    const Page *page = console_frame(console)->page;
    Strings keys = {0};
    size_t current = direction > 0 ? SIZE_MAX : 0;
    vec_each(region, &console->regions) {
        for (size_t i = 0; region->grid.table == page->table && i < page->table->shown.count; i++) {
            const Column *column = &page->table->shown.at[i].column;
            if (page->table->sort_key && !strcmp(page->table->sort_key, column->key))
                current = keys.count;
            if (region->grid.widths[i] && column->format != FORMAT_CHART)
                vec_push(&keys, column->key);
        }
    }
    if (keys.count)
        console_sort_by(console, keys.at[(current + keys.count + (size_t)direction) % keys.count]);
    vec_free(&keys);
}

void press_toggle_flat(Console *console, int unused)
{
    (void)unused;
    Query *query = &console_frame(console)->query;
    query_set_option(query, "--flat", query_option(query, "--flat") ? NULL : "");
    console_refresh(console);
}

void press_toggle_heat(Console *console, int unused)
{
    (void)unused;
    Query *query = &console_frame(console)->query;
    const char *heat = query_option(query, "--heat");
    query_set_option(query, "--heat", heat && !strcmp(heat, "load") ? "group" : "load");
    console_refresh(console);
}

void press_shift_speed(Console *console, int direction)
{
    static const int speeds[] = {1, 5, 30, 120, 600, 3600};
    size_t index = 0;
    while (index + 1 < COUNT_OF(speeds) && speeds[index] < console->speed)
        index++;
    index += index + (size_t)direction < COUNT_OF(speeds) ? (size_t)direction : 0;
    char *line = mem_format("speed %d", speeds[index]);
    console_execute(console, line, NULL);
    free(line);
}

// The argument is a Mark, or its negative to go backwards.
void press_run_to(Console *console, int mark)
{
    if (!frame_run_to(console_frame(console), (Mark)abs(mark), mark < 0 ? -1 : 1))
        console_say(console, ROLE_WARNING, "There is no %s stop of that kind.",
                    mark < 0 ? "earlier" : "later");
}

const char *console_follow_up(Console *console)
{
    const Page *page = console_frame(console)->page;
    return page ? page->follow_up : NULL;
}

void press_show_violation(Console *console, int unused)
{
    (void)unused;
    char *line = mem_string(console_follow_up(console) ? console_follow_up(console) : "guards");
    console_execute(console, line, NULL);
    free(line);
}

void press_redraw(Console *console, int unused)
{
    (void)console, (void)unused;
    canvas_forget();
}
