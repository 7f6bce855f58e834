// Turns a run of similar ads into small differences from one another. Private to core/classad.
// Attributes are columns, which keep their values from ad to ad: only changes cost anything.
#pragma once

#include "core/classad/store_private.h"

// An ad's ancestors: say a first slot, the first of its machine, and its first dynamic slot.
enum { SERIES_LEVELS = 3 };

typedef struct {
    const Ad *ad;
    Vec(Value) values;     // by column
    Vec(uint64_t) differs; // the columns where the ad in the making differs, as a bitset
    size_t waste;          // what its children stored beyond how they differed from each other
} SeriesBase;

typedef struct {
    Store *store;
    Attributes columns;
    Vec(uint64_t) present, was_present; // bitsets
    size_t changed;                     // columns, since the previous ad
    SeriesBase bases[SERIES_LEVELS];
    size_t levels; // of the bases, how many are in use
    Attributes difference;
} AdSeries;

// Columns are numbered from 0, in the order that they are added.
void series_add_column(AdSeries *series, Name name);
// The value must belong to the store. Two that are equal should be the same bits.
void series_set(AdSeries *series, size_t column, Value value);

// The ad in the making has the column's last value.
static inline void series_keep(AdSeries *series, size_t column)
{
    series->present.at[column / 64] |= (uint64_t)1 << column % 64;
}

// Ends an ad. It has the columns that were set or kept since the previous one.
const Ad *series_finish_ad(AdSeries *series);
void series_free(AdSeries *series);
