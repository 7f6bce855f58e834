// Makes clean lines of a page's parts, for the text output and for the console alike.
#pragma once

#include "tui/grid.h"
#include "views/page.h"

// How many lines the whole part takes; none if it has nothing to show.
size_t part_height(const Part *part, int width, Arena *arena);
// Appends exactly `height` lines, if that is no more than part_height. Rows that do not fit are
// counted; tiles are merged.
void part_lines(Part *part, int width, size_t height, Arena *arena, Lines *lines);
