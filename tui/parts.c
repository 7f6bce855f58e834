#include "tui/parts.h"

#include "views/chart.h"

static size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

static void paragraph_lines(const Line *text, int width, Arena *arena, Lines *lines)
{
    Line clean = line_clean(text, arena);
    line_wrap(&clean, width, lines);
}

// Tiles stand apart while a few lines can hold them so.
static size_t tile_pitch(const Part *part, int width)
{
    enum { MOST_AIRY_LINES = 8 };
    return width > 1 && part->tiles.count * 2 <= (size_t)width * MOST_AIRY_LINES ? 2 : 1;
}

size_t part_height(const Part *part, int width, Arena *arena)
{
    const Table *table = &part->table;
    if (part->kind == PART_TABLE)
        return table->rows.count ? table->rows.count + !table->untitled : table->empty != NULL;
    if (part->kind == PART_TILES)
        return part->tiles.count
                   ? 1 + divide_up(part->tiles.count, (size_t)width / tile_pitch(part, width))
                   : 0;
    Lines lines = {0};
    paragraph_lines(&part->text, width, arena, &lines);
    size_t height = lines.count;
    vec_free(&lines);
    return height;
}

// Neighbours as one: their mean load, in the colour of the busiest.
static Span merged_tile(const Tile *tiles, size_t count)
{
    const Tile *busiest = tiles;
    double load = 0;
    bool closed = true;
    for (const Tile *tile = tiles; tile < tiles + count; tile++) {
        busiest = tile->load > busiest->load ? tile : busiest;
        load += tile->load / (double)count;
        closed &= tile->closed;
    }
    if (closed)
        return (Span){GLYPH_CLOSED, ROLE_WARNING, .graphic = true};
    return (Span){load > 0 ? chart_level(load) : GLYPH_FREE, busiest->role, true, busiest->letter};
}

static void push_clean(Lines *lines, const Line *line, Arena *arena)
{
    vec_push(lines, line_clean(line, arena));
}

static void tile_lines(const Part *part, int width, size_t height, Arena *arena, Lines *lines)
{
    size_t count = part->tiles.count, rows = height - 1;
    size_t pitch = rows + 1 < part_height(part, width, arena) ? 1 : tile_pitch(part, width);
    size_t across = (size_t)width / pitch, merged = rows ? divide_up(count, across * rows) : 1;
    Line heading = {.arena = arena};
    vec_each(span, &part->text) {
        line_push(&heading, *span);
        if (span == part->text.at && merged > 1)
            line_format(&heading, ROLE_MUTED, ", %zu a tile", merged);
    }
    push_clean(lines, &heading, arena);
    for (size_t row = 0, next = 0; row < rows; row++) {
        Line line = {.arena = arena};
        for (size_t i = 0; i < across && next < count; i++, next += merged) {
            line_push(&line, merged_tile(&part->tiles.at[next],
                                         count - next < merged ? count - next : merged));
            line_add(&line, ROLE_TEXT, pitch > 1 ? " " : "");
        }
        push_clean(lines, &line, arena);
    }
}

// The first line ends with the number of rows that do not fit.
static void table_lines(Table *table, int width, size_t height, Arena *arena, Lines *lines)
{
    Line remark = {.arena = arena};
    size_t room = height - !table->untitled, count = table->rows.count, first = lines->count;
    size_t shown = count < room ? count : room;
    if (!count) {
        line_add(&remark, ROLE_MUTED, table->empty);
        push_clean(lines, &remark, arena);
        return;
    }
    if (shown < count)
        line_format(&remark, ROLE_MUTED, "  +%zu more", count - shown);
    grid_measure(table, 0, shown, 1);
    Grid grid = grid_fit(table, width - line_width(&remark), 0, arena);
    Cell cell = cell_open(table);
    if (!table->untitled)
        vec_push(lines, grid_header(&grid));
    for (size_t i = 0; i < shown; i++)
        vec_push(lines, grid_row(&grid, &cell, i));
    cell_close(&cell);
    if (lines->count > first)
        line_append(&lines->at[first], &remark);
}

void part_lines(Part *part, int width, size_t height, Arena *arena, Lines *lines)
{
    size_t end = lines->count + height;
    if (!height)
        return;
    if (part->kind == PART_TABLE)
        table_lines(&part->table, width, height, arena, lines);
    else if (part->kind == PART_TILES)
        tile_lines(part, width, height, arena, lines);
    else
        paragraph_lines(&part->text, width, arena, lines);
    lines->count = lines->count < end ? lines->count : end;
}
