// Makes any text safe for a terminal, and measures, cuts and wraps it by cells.
#pragma once

#include "views/line.h"

typedef Vec(Line) Lines;

// Call it first. It notes whether the user's locale has UTF-8; if not, what is shown is ASCII.
void glyphs_start(void);
// Without colour, spans show their plain form.
void glyphs_use_colour(bool colour);

// Replaces controls, bidirectional marks and invalid bytes. For data: the rest stays UTF-8.
const char *glyphs_defuse(Arena *arena, const char *text);
// The same, in what the terminal can show.
const char *glyphs_clean(Arena *arena, const char *text);
Line line_clean(const Line *line, Arena *arena);

// These take clean text.
int glyphs_width(const char *text);
// The length in bytes of the longest start that fits.
size_t glyphs_fit(const char *text, int width);
int line_width(const Line *line);
// Appends `line` cut, with an ellipsis, or padded to exactly `width`.
void line_append_fitted(Line *out, const Line *line, int width, bool to_right);
// Breaks at spaces where it can.
void line_wrap(const Line *line, int width, Lines *lines);
