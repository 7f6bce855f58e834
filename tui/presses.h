// What the key table's rows do, where that is not a command.
#pragma once

#include "tui/command.h"

typedef void Press(Console *console, int argument);

Press press_move_by, press_turn_page, press_scroll_sideways, press_next_table, press_next_tab,
    press_act_on_row, press_go_back;
Press press_open_prompt, press_shift_sort, press_toggle_flat, press_toggle_heat, press_shift_speed,
    press_run_to, press_show_violation, press_redraw;

// Sorts by the column, or turns its order round.
void console_sort_by(Console *console, const char *column);
// The command that shows how the page's broken guard came about, or NULL.
const char *console_follow_up(Console *console);
