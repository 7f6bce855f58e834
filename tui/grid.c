#include "tui/grid.h"

enum {
    GAP = 2,
    NARROWEST = 7,
    SNUG_TEXT = 22,
    SNUG_CHART = 12,
    PLAIN_CHART = 20,
    WIDEST_CHART = 100,
};

static int least(int a, int b)
{
    return a < b ? a : b;
}

void grid_measure(Table *table, size_t first, size_t end, size_t stride)
{
    Cell cell = cell_open(table);
    cell.width = SNUG_CHART;
    for (size_t i = first; i < end && i < table->rows.count; i += stride) {
        cell_seek(&cell, i);
        vec_each(shown, &table->shown) {
            Line line = cell_show(&cell, &shown->column);
            line = line_clean(&line, cell.arena);
            int width = line_width(&line);
            shown->width = width > shown->width ? width : shown->width;
        }
    }
    cell_close(&cell);
}

static const char *title_of(const Table *table, const Column *column, Arena *arena)
{
    if (table->untitled)
        return "";
    bool sorted = table->sort_key && !strcmp(table->sort_key, column->key);
    return glyphs_clean(arena, arena_format(arena, "%s%s", column->title,
                                            !sorted             ? ""
                                            : table->descending ? "▼"
                                                                : "▲"));
}

static int natural_width(const Grid *grid, size_t index)
{
    const Shown *shown = &grid->table->shown.at[index];
    int title = glyphs_width(title_of(grid->table, &shown->column, grid->arena));
    if (!shown->width && shown->column.standing != ESSENTIAL)
        return 0;
    int width = shown->earlier > shown->width ? shown->earlier : shown->width;
    return title > width ? title : width;
}

static int snug_width(const Grid *grid, size_t index)
{
    const Column *column = &grid->table->shown.at[index].column;
    return least(natural_width(grid, index), column->snug ? column->snug : SNUG_TEXT);
}

static int total_width(const Grid *grid)
{
    int total = -GAP;
    for (size_t i = 0; i < grid->table->shown.count; i++)
        total += grid->widths[i] ? grid->widths[i] + GAP : 0;
    return total;
}

// Columns come back in order of standing, and from the left, while they fit.
static void leave_out(Grid *grid, int width)
{
    size_t count = grid->table->shown.count;
    const int *wanted = arena_copy(grid->arena, grid->widths, count, sizeof *wanted);
    for (size_t i = 0; i < count; i++)
        if (grid->table->shown.at[i].column.standing != ESSENTIAL)
            grid->widths[i] = 0;
    for (Standing standing = USEFUL; standing <= EXTRA; standing++)
        for (size_t i = 0; i < count; i++)
            if (grid->table->shown.at[i].column.standing == standing &&
                total_width(grid) + GAP + wanted[i] <= width)
                grid->widths[i] = wanted[i];
}

// The text that has most of what it asks for gives way first, then the last column. A number is
// never cut.
static void squeeze(Grid *grid, int width)
{
    while (total_width(grid) > width) {
        int *fullest = NULL, *last = NULL;
        double most = 0;
        for (size_t i = 0; i < grid->table->shown.count; i++) {
            const Column *column = &grid->table->shown.at[i].column;
            int *each = &grid->widths[i];
            double part = (double)*each / (column->snug ? column->snug : SNUG_TEXT);
            last = *each ? each : last;
            if (column->format<FORMAT_AMOUNT && * each> NARROWEST && part >= most) {
                fullest = each;
                most = part;
            }
        }
        if (!last)
            return;
        if (fullest)
            --*fullest;
        else
            *last = 0;
    }
}

static int widest_chart(const Column *column)
{
    return column->snug ? column->snug : WIDEST_CHART;
}

// Text that was cut shares what is spare; charts share what is left after that.
static void spread(Grid *grid, int width, bool charts)
{
    size_t count = grid->table->shown.count;
    int *most = arena_new(grid->arena, int, count), spare = width - total_width(grid), step = 1;
    for (size_t i = 0; i < count; i++)
        if (grid->widths[i] && charts == (grid->table->shown.at[i].column.format == FORMAT_CHART))
            most[i] = !charts                   ? natural_width(grid, i)
                      : width == GRID_UNBOUNDED ? PLAIN_CHART
                                                : widest_chart(&grid->table->shown.at[i].column);
    while (step) {
        step = 0;
        for (size_t i = 0; i < count; i++)
            step += grid->widths[i] < most[i];
        if (spare <= 0 || (charts && step > spare)) // charts that are compared must be equally wide
            return;
        for (size_t i = 0; i < count && spare > 0; i++) {
            spare -= grid->widths[i] < most[i];
            grid->widths[i] += grid->widths[i] < most[i];
        }
    }
}

Grid grid_fit(const Table *table, int width, size_t skipped, Arena *arena)
{
    size_t count = table->shown.count;
    Grid grid = {table, arena_new(arena, int, count), arena};
    for (size_t i = 0; i < count; i++)
        grid.widths[i] = snug_width(&grid, i);
    for (size_t i = 1; i + 1 < count && skipped; i++) {
        skipped -= grid.widths[i] > 0;
        grid.widths[i] = 0;
    }
    leave_out(&grid, width);
    squeeze(&grid, width);
    spread(&grid, width, false);
    spread(&grid, width, true);
    return grid;
}

static void append_cell(const Grid *grid, Line *line, size_t index, const Line *content)
{
    Line clean = line_clean(content, line->arena);
    if (line->count)
        line_format(line, ROLE_TEXT, "%*s", GAP, "");
    line_append_fitted(line, &clean, grid->widths[index],
                       grid->table->shown.at[index].column.format >= FORMAT_AMOUNT);
}

Line grid_header(const Grid *grid)
{
    Line line = {.arena = grid->arena};
    for (size_t i = 0; i < grid->table->shown.count; i++) {
        Line title = {.arena = grid->arena};
        line_add(&title, ROLE_HEADER,
                 title_of(grid->table, &grid->table->shown.at[i].column, grid->arena));
        if (grid->widths[i])
            append_cell(grid, &line, i, &title);
    }
    return line;
}

Line grid_row(const Grid *grid, Cell *cell, size_t row)
{
    Line line = {.arena = grid->arena};
    cell_seek(cell, row);
    for (size_t i = 0; i < grid->table->shown.count; i++) {
        if (!grid->widths[i])
            continue;
        cell->width = grid->widths[i];
        Line content = cell_show(cell, &grid->table->shown.at[i].column);
        append_cell(grid, &line, i, &content);
    }
    return line;
}

const char *grid_column_at(const Grid *grid, int x)
{
    for (size_t i = 0; i < grid->table->shown.count; i++) {
        const Column *column = &grid->table->shown.at[i].column;
        if (grid->widths[i] && (x -= grid->widths[i] + GAP) < 0)
            return column->format == FORMAT_CHART ? NULL : column->key;
    }
    return NULL;
}
