// Fits a table's columns to a width, and makes clean lines of its rows.
#pragma once

#include "tui/glyphs.h"
#include "views/table.h"

enum { GRID_UNBOUNDED = 1 << 20 };

typedef struct {
    const Table *table;
    int *widths; // by shown column; 0 for one that is left out
    Arena *arena;
} Grid;

// Widens the table's columns to hold every `stride`th row from `first` until `end`.
void grid_measure(Table *table, size_t first, size_t end, size_t stride);
// `skipped` columns after the first are left out, as the user scrolls sideways.
Grid grid_fit(const Table *table, int width, size_t skipped, Arena *arena);
Line grid_header(const Grid *grid);
Line grid_row(const Grid *grid, Cell *cell, size_t row);
// The key of the column at that cell of a line, or NULL.
const char *grid_column_at(const Grid *grid, int x);
