// The jobs that a forecast learns from: those of the history and of the queue, each once.
#pragma once

#include "core/plan/forecast.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

typedef struct {
    const Ad *ad;
    const char *submitter; // interned
    Id schedd;
    int32_t cluster; // negative if it is not known
    int64_t queued;  // 0 if it is not known
    int64_t left;    // when it left the queue; 0 if it has not
    double ran;      // its last run, so far; 0 if there is none to learn from
} PastJob;

typedef struct {
    Vec(PastJob) jobs;
    size_t finished;
    // By schedd, the oldest end in its history, or 0. Every job that has ended since is there.
    int64_t *history_begins;
} Past;

Past past_read(const Pool *pool, const Ads *history); // `history` may be NULL
void past_free(Past *past);
// "40 seconds", "12 minutes", "3.5 hours", "2 days", in the arena.
const char *span_in_words(double seconds, Arena *arena);
