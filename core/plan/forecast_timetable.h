// The submits of one seed, which are the same with and without the edits.
#pragma once

#include "core/base/hash.h"
#include "core/plan/forecast_arrivals.h"

typedef struct {
    int64_t time;
    size_t place; // settles ties
    const Arrival *like;
    size_t size; // its jobs are those of `like`, over and over
    Id stream;   // NO_ID for a scenario's
} Due;

typedef struct {
    Vec(Due) dues; // in order
    size_t next;
    Arrival *scenario; // the pool's own, which the timetable replaces
    Arena handed;      // the jobs that the pool has been given last
} Timetable;

// Seeds are numbered from 1.
static inline uint64_t forecast_seed(int number)
{
    return hash_mix(0, (uint64_t)number);
}

// From the pool's present until `end`. `arrivals` must outlive it.
Timetable timetable_make(const Arrivals *arrivals, const Pool *pool, int number, int64_t end);
// Replaces the pool's arrivals by the next that are due by `until`, each to happen once.
void timetable_hand_over(Timetable *timetable, Pool *pool, int64_t until);
void timetable_free(Timetable *timetable);
// About how many jobs a timetable of that length has.
double timetable_expected_jobs(const Arrivals *arrivals, const Pool *pool, int64_t seconds);
