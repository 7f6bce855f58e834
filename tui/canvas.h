// Paints lines on the terminal, in a theme's colours.
#pragma once

#include "tui/theme.h"

// NO_COLOR, or a terminal without colours, overrides it.
void canvas_set_theme(const Theme *theme);
int canvas_width(void);
int canvas_height(void);
void canvas_erase(void);
// Paints a clean line over the whole of row `y`. `ground` is ROLE_TEXT, or the role of a bar that
// the line lies on.
void canvas_paint(int y, const Line *line, Role ground);
// `cursor_x` is negative for no cursor.
void canvas_show(int cursor_y, int cursor_x);
// The next canvas_show sends everything again.
void canvas_forget(void);
