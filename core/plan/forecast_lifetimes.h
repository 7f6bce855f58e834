// How long jobs run: what has been seen of some kind of job, and draws from it.
#pragma once

#include "core/base/vec.h"

typedef struct {
    double unseen;  // it was this old when the history began, so an earlier end would not show
    double seconds; // more than that
    bool ended;     // else it was still running at that age
} Lifetime;

// A zeroed one is empty and ready.
typedef struct {
    Vec(Lifetime) seen;
    size_t ended;
} Lifetimes;

void lifetimes_add(Lifetimes *lifetimes, Lifetime lifetime);

typedef struct {
    double seconds;
    double survival; // the chance of running longer than this
} SurvivalPoint;

typedef Vec(SurvivalPoint) SurvivalCurve;

// With a `seed` other than 0, the curve that another sample of as many jobs might have given.
SurvivalCurve lifetimes_estimate(const Lifetimes *lifetimes, uint64_t seed);

// A job whose run time is being drawn.
typedef struct {
    double age;    // it lasts at least this long
    double chance; // in (0, 1]: the fraction of such jobs that last longer than it does
} Fate;

// Moves the job's age on to its end. If it outlasts the curve, the result is false, and `fate` is
// what is left to decide.
bool survival_draw(const SurvivalCurve *curve, Fate *fate);
// The whole run time where only the median is known: four in five last from a third of it to three
// times it.
double lifetime_by_median(double median, Fate fate);
