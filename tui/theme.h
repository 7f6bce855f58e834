// Themes: JSON files that give each role a style, such as "bold #87afd7 on #1c1c1c".
#pragma once

#include "core/base/error.h"
#include "views/line.h"

// A colour is one of these, one of the terminal's own 16, or COLOUR_RGB | 0xRRGGBB.
enum { COLOUR_UNSET = -2, COLOUR_DEFAULT = -1, COLOUR_RGB = 1 << 24 };
enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

// What is unset is as in the role "text".
typedef struct {
    int foreground, background;
    unsigned effects;
} Style;

typedef struct {
    Style styles[ROLE_COUNT];
} Theme;

#define DEFAULT_THEME "terminal"
#define COLOURLESS_THEME "mono"

// The user's own of that name, else the stock one.
bool theme_load(const char *name, Theme *theme, Error *error);
void theme_names(Arena *arena, Strings *names);
bool theme_has_colour(const Theme *theme);
// The number of the nearest colour on a terminal that has `count` of them.
int colour_reduce(int colour, int count);
