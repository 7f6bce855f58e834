#include "views/forecast_figures.h"

#include <math.h>

#include "core/base/hash.h"
#include "views/chart.h"
#include "views/format.h"

typedef struct {
    Figures figures;
    const char *future; // "edited" or "unchanged"
    bool follows;       // it is the second row of a pair
    double scale;       // of its chart
} FigureRow;

static const char *format_figure(Arena *arena, double figure, Unit unit)
{
    if (unit == UNIT_SECONDS)
        return format_duration(arena, (int64_t)figure);
    return format_amount(arena, figure >= 10    ? round(figure)
                                : figure >= 0.1 ? round(figure * 10) / 10
                                                : figure);
}

const char *format_range(Arena *arena, Range range, Unit unit)
{
    if (isnan(range.mean))
        return "";
    const char *low = format_figure(arena, range.low, unit),
               *high = format_figure(arena, range.high, unit);
    bool one = !strcmp(low, high);
    return arena_format(arena, "%s%s%s%s", low, one ? "" : "-", one ? "" : high,
                        unit == UNIT_PERCENT ? "%" : "");
}

static void show_range(const Cell *cell, Line *line, Measure measure, Unit unit)
{
    const FigureRow *row = cell->data;
    Range range = row->figures.of[measure];
    bool harm = measure == MEASURE_EVICTIONS || measure == MEASURE_LOST_CORE_HOURS;
    if (!harm || range.high > 0)
        line_add(line,
                 row->follows ? ROLE_MUTED
                 : harm       ? ROLE_BAD
                              : ROLE_TEXT,
                 format_range(cell->arena, range, unit));
}

static void show_name(const Cell *cell, Line *line)
{
    const FigureRow *row = cell->data;
    if (row->follows)
        line_add(line, ROLE_MUTED, "  unchanged");
    else
        line_add(line, ROLE_TEXT, format_user(cell->arena, row->figures.name));
}

// Each cell is the mean of the points that it covers.
static void show_chart(const Cell *cell, Line *line)
{
    const FigureRow *row = cell->data;
    size_t width = (size_t)cell->width;
    double *levels = arena_new(cell->arena, double, width);
    for (size_t x = 0; x < width; x++) {
        size_t first = x * FORECAST_POINTS / width, end = (x + 1) * FORECAST_POINTS / width;
        end += end == first;
        for (size_t point = first; point < end; point++)
            levels[x] += row->figures.share[point].mean / (double)(end - first);
    }
    chart_sparkline(line, cell->width, row->scale, levels, width,
                    row->follows ? ROLE_MUTED : ROLE_USED);
}

static Value series(const Cell *cell, size_t member)
{
    Value points[FORECAST_POINTS];
    for (size_t i = 0; i < FORECAST_POINTS; i++) {
        const char *range = (const char *)&((const FigureRow *)cell->data)->figures.share[i];
        points[i] = value_real(round(*(const double *)(range + member) * 100) / 100);
    }
    return value_list(cell->arena, points, FORECAST_POINTS);
}

static Value mean_series(const Cell *cell)
{
    return series(cell, offsetof(Range, mean));
}

static Value low_series(const Cell *cell)
{
    return series(cell, offsetof(Range, low));
}

static Value high_series(const Cell *cell)
{
    return series(cell, offsetof(Range, high));
}

// clang-format off
#define MEASURES(X) \
    X(SHARE, "share", "SHARE", ESSENTIAL, UNIT_PERCENT) \
    X(WAIT, "wait", "WAIT", USEFUL, UNIT_SECONDS) \
    X(EVICTIONS, "evictions", "EVICTED", USEFUL, UNIT_COUNT) \
    X(LOST_CORE_HOURS, "lost_core_hours", "LOST", USEFUL, UNIT_COUNT) \
    X(WAITING, "waiting", "IDLE AT END", EXTRA, UNIT_COUNT) \
    X(CORE_HOURS, "core_hours", "CORE-HOURS", EXTRA, UNIT_COUNT) \
    X(LONG_WAIT, "wait_90", "90% WAIT", HIDDEN, UNIT_SECONDS) \
    X(STARTS, "starts", "STARTS", HIDDEN, UNIT_COUNT) \
    X(FINISHES, "finishes", "FINISHES", HIDDEN, UNIT_COUNT)

#define SHOW_MEASURE(name, key, title, standing, unit) \
    static void show_##name(const Cell *cell, Line *line) \
    { \
        show_range(cell, line, MEASURE_##name, unit); \
    }

#define MEASURE_COLUMNS(name, key, title, standing, unit) \
    {key, title, standing, FORMAT_AMOUNT, FIELD(FigureRow, figures.of[MEASURE_##name].mean), \
     .show = show_##name}, \
    {key "_low", "LOW", HIDDEN, FORMAT_AMOUNT, FIELD(FigureRow, figures.of[MEASURE_##name].low)}, \
    {key "_high", "HIGH", HIDDEN, FORMAT_AMOUNT, FIELD(FigureRow, figures.of[MEASURE_##name].high)},

MEASURES(SHOW_MEASURE)

static const Column columns[] = {
    {"name", "WHO", ESSENTIAL, FORMAT_TEXT, FIELD(FigureRow, figures.name), .show = show_name},
    {"future", "FUTURE", HIDDEN, FORMAT_TEXT, FIELD(FigureRow, future)},
    {"chart", "SHARE OVER TIME", ESSENTIAL, FORMAT_CHART, .show = show_chart},
    MEASURES(MEASURE_COLUMNS)
    {"share_over_time", "SHARES", HIDDEN, FORMAT_TEXT, .value = mean_series},
    {"share_over_time_low", "LOW", HIDDEN, FORMAT_TEXT, .value = low_series},
    {"share_over_time_high", "HIGH", HIDDEN, FORMAT_TEXT, .value = high_series},
};
// clang-format on

static const RowType figure_rows = {"share", COLUMNS(columns)};

static double peak_of(const Outlook *outlook)
{
    double peak = 0;
    vec_each(party, &outlook->parties)
        for (size_t i = 0; i < FORECAST_POINTS; i++)
            peak = fmax(peak, party->share[i].mean);
    return peak;
}

static void add_pair(Page *page, Table *table, const Figures *edited, const Figures *unedited,
                     double scale)
{
    for (int second = 0; second <= (unedited != NULL); second++) {
        FigureRow row = {*(second ? unedited : edited),
                         unedited && !second ? "edited" : "unchanged", second, scale};
        row.figures.name = row.figures.name ? row.figures.name : "(pool)";
        table_add(table, (Row){.key = hash_mix(hash_string(row.figures.name), (uint64_t)second),
                               .data = page_keep(page, &row)});
    }
}

// Parties share one scale, and the pool's is 100%.
Part *forecast_add_figures(Page *page, const Forecast *forecast)
{
    Part *part = page_table(page, &figure_rows);
    const Outlook *edited = &forecast->edited, *unedited = &forecast->unedited;
    double scale = fmax(peak_of(edited), peak_of(unedited));
    part->key = "shares";
    add_pair(page, &part->table, &edited->whole, forecast->has_edits ? &unedited->whole : NULL,
             100);
    for (size_t i = 0; i < edited->parties.count; i++)
        add_pair(page, &part->table, &edited->parties.at[i],
                 forecast->has_edits ? &unedited->parties.at[i] : NULL, scale);
    return part;
}
