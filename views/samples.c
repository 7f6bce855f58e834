#include "views/samples.h"

#include <math.h>

#include "views/chart.h"

typedef struct {
    const char *name, *latest;
    double *values, scale;
    size_t count;
    Role role;
} Series;

static void show_series(const Cell *cell, Line *line)
{
    const Series *series = cell->data;
    chart_sparkline(line, cell->width, series->scale, series->values, series->count, series->role);
}

static const Column series_columns[] = {
    {"name", "", ESSENTIAL, FORMAT_TEXT, FIELD(Series, name), .role = ROLE_TITLE},
    {"history", "", ESSENTIAL, FORMAT_CHART, .show = show_series},
    {"latest", "", USEFUL, FORMAT_TEXT, FIELD(Series, latest), .role = ROLE_MUTED, .snug = 30},
};

static const RowType series_rows = {"series", COLUMNS(series_columns)};

void samples_add_sparklines(Page *page, const Session *session)
{
    size_t count = session->samples.count;
    Part *part = page_table(page, &series_rows);
    Table *table = &part->table;
    part->whole = true;
    Series all[] = {
        {"use", .role = ROLE_USED}, {"starts", .role = ROLE_GOOD}, {"evicts", .role = ROLE_BAD}};
    table->untitled = true;
    for (size_t which = 0; count && which < COUNT_OF(all); which++) {
        Series *series = &all[which];
        series->values = arena_new(&page->arena, double, series->count = count);
        for (size_t i = 0; i < count; i++) {
            const Sample *sample = &session->samples.at[i];
            double values[] = {100 * sample->cores_in_use / fmax(1, sample->cores),
                               (double)sample->starts, (double)sample->evictions};
            series->values[i] = values[which];
            series->scale = which ? fmax(series->scale, values[which]) : 100;
        }
        series->latest =
            which ? arena_format(&page->arena, "%.0f last %s, peak %.0f", series->values[count - 1],
                                 session->live ? "refresh" : "cycle", series->scale)
                  : arena_format(&page->arena, "%.0f%% of cores", series->values[count - 1]);
        table_add(table, (Row){.key = which, .data = page_keep(page, series)});
    }
}

static const Column sample_columns[] = {
    {"time", "TIME", ESSENTIAL, FORMAT_CLOCK, FIELD(Sample, time)},
    {"cores", "CORES", ESSENTIAL, FORMAT_AMOUNT, FIELD(Sample, cores)},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(Sample, cores_in_use)},
    {"starts", "STARTS", ESSENTIAL, FORMAT_AMOUNT, FIELD(Sample, starts)},
    {"evictions", "EVICTS", ESSENTIAL, FORMAT_AMOUNT, FIELD(Sample, evictions)},
};

static const RowType sample_rows = {"sample", COLUMNS(sample_columns)};

void samples_add_table(Page *page, const Session *session)
{
    Table *table = &page_table(page, &sample_rows)->table;
    vec_each(sample, &session->samples)
        table_add(table, (Row){.key = (uint64_t)sample->time, .data = page_keep(page, sample)});
}
