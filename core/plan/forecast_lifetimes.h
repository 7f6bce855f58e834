// How long jobs run: what has been seen of some kind of job, and draws from it.
#pragma once

#include "core/base/vec.h"

typedef struct {
    double seconds;
    bool ended;      // else it was still running at that age
    double survival; // the chance of running longer than this
} Lifetime;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Lifetime) seen;
    size_t ended;
} Lifetimes;

void lifetimes_add(Lifetimes *lifetimes, double seconds, bool ended);
// Once, after the last is added.
void lifetimes_estimate(Lifetimes *lifetimes);
// The whole run time of a job that has run for `age`. `chance` is in (0, 1]: the fraction of such
// jobs that run longer.
double lifetimes_draw(const Lifetimes *lifetimes, double age, double chance);
// The same where only the median is known: four in five last from a third of it to three times it.
double lifetime_by_median(double median, double age, double chance);
