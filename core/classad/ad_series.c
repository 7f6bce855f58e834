#include "core/classad/ad_series.h"

#include "core/base/bitset.h"

void series_add_column(AdSeries *series, Name name)
{
    bool needs_word = series->columns.count % 64 == 0;
    vec_push(&series->columns, (Attribute){name, value_absent()});
    if (needs_word) {
        vec_push(&series->present, 0);
        vec_push(&series->was_present, 0);
    }
    for (SeriesBase *base = series->bases; base < series->bases + SERIES_LEVELS; base++) {
        vec_push(&base->values, value_absent());
        if (needs_word)
            vec_push(&base->differs, 0);
    }
}

static void note_change(AdSeries *series, size_t column, Value value)
{
    series->changed++;
    for (SeriesBase *base = series->bases; base < series->bases + SERIES_LEVELS; base++)
        (value_is_copy(value, base->values.at[column]) ? bitset_remove
                                                       : bitset_add)(base->differs.at, column);
}

void series_set(AdSeries *series, size_t column, Value value)
{
    series->columns.at[column].value = value;
    series_keep(series, column);
    if (bitset_has(series->was_present.at, column))
        note_change(series, column, value);
}

static Value value_now(const AdSeries *series, size_t column)
{
    return bitset_has(series->present.at, column) ? series->columns.at[column].value
                                                  : value_absent();
}

static void note_arrivals_and_departures(AdSeries *series)
{
    uint64_t *moved = series->was_present.at;
    size_t words = series->present.count;
    for (size_t i = 0; i < words; i++)
        moved[i] ^= series->present.at[i];
    bitset_each(column, moved, words)
        note_change(series, column, value_now(series, column));
}

// How many of the bases to build on. `costs` has the attributes that each choice would store.
static size_t choose_depth(AdSeries *series, const size_t *costs)
{
    size_t depth = 0;
    for (size_t deeper = 1; deeper <= series->levels; deeper++)
        if (costs[deeper] * 2 < costs[0] && costs[deeper] * 4 < costs[depth] * 3)
            depth = deeper;
    // A base that the ads have drifted from is replaced once that would have paid for itself.
    for (; depth; depth--) {
        SeriesBase *base = &series->bases[depth - 1];
        base->waste += costs[depth] > series->changed ? costs[depth] - series->changed : 0;
        if (base->waste <= costs[depth - 1])
            break;
    }
    return depth;
}

static void become_base(AdSeries *series, size_t level, const Ad *ad)
{
    SeriesBase *base = &series->bases[level];
    bitset_each(column, base->differs.at, base->differs.count) {
        base->values.at[column] = value_now(series, column);
        bitset_remove(base->differs.at, column);
    }
    base->ad = ad;
    base->waste = 0;
    series->levels = level + 1;
}

// An ad that stands alone lists the few columns that it lacks too, so that all such share an index.
static void list_difference(AdSeries *series, const SeriesBase *base, size_t present)
{
    const uint64_t *wanted = base ? base->differs.at : series->present.at;
    bool all = !base && present * 8 >= series->columns.count * 7;
    size_t words = series->present.count;
    series->difference.count = 0;
    for (size_t column = all ? 0 : bitset_next(wanted, words, 0); column < series->columns.count;
         column = all ? column + 1 : bitset_next(wanted, words, column + 1))
        vec_push(&series->difference,
                 (Attribute){series->columns.at[column].name, value_now(series, column)});
}

const Ad *series_finish_ad(AdSeries *series)
{
    note_arrivals_and_departures(series);
    size_t words = series->present.count;
    size_t costs[SERIES_LEVELS + 1] = {bitset_count(series->present.at, words)};
    for (size_t level = 0; level < series->levels; level++)
        costs[level + 1] = bitset_count(series->bases[level].differs.at, words);
    size_t depth = choose_depth(series, costs);
    const SeriesBase *base = depth ? &series->bases[depth - 1] : NULL;
    list_difference(series, base, costs[0]);
    const Ad *ad = ad_create(series->store, base ? base->ad : NULL, &series->difference);
    if (depth < SERIES_LEVELS)
        become_base(series, depth, ad);
    for (size_t i = 0; i < words; i++) {
        series->was_present.at[i] = series->present.at[i];
        series->present.at[i] = 0;
    }
    series->changed = 0;
    return ad;
}

void series_free(AdSeries *series)
{
    vec_free(&series->columns);
    vec_free(&series->present);
    vec_free(&series->was_present);
    vec_free(&series->difference);
    for (size_t level = 0; level < SERIES_LEVELS; level++) {
        vec_free(&series->bases[level].values);
        vec_free(&series->bases[level].differs);
    }
}
