// One plan for each value of a knob, on top of what is staged.
#pragma once

#include "core/plan/plan.h"

enum { SWEEP_MOST_VALUES = 200 };

// Appends the values that "4..16", "0.1..0.9" or "true,false" stands for. `step` may be NULL.
bool sweep_values(const char *range, const char *step, Arena *arena, Strings *values, Error *error);

typedef struct {
    const Pool *pool;
    const Edits *staged;
    const Guards *guards; // may be NULL
    const Plan *base;     // of the same pool, guards and cycles; it lends its unedited future
    int max_cycles;
    const char *knob, *target; // as in an Edit
    const Strings *values;
} SweepRequest;

// What one value adds to what would happen anyway.
typedef struct {
    const char *value;
    const char *refusal; // why the value cannot be staged; if set, the figures are zero
    const char *broken;  // the names of the guards that it breaks, or NULL
    size_t evictions, pending;
    int64_t more_started;
    double lost_core_hours;
    bool settled;
    bool safe; // it evicts nobody, now or later, and breaks no guard
} SweepPoint;

// A zeroed one is empty and ready.
typedef struct {
    Vec(SweepPoint) points;
    const char *present; // the value in force; NULL if there is none
    Strings assumptions; // of any of the plans
    Arena strings;
} Sweep;

// Fills a zeroed `sweep`, which the caller frees either way. Fails if cancelled, or if every value
// is refused.
bool sweep_run(const SweepRequest *request, Progress *progress, Sweep *sweep, Error *error);
// The safe value that is furthest from the present one; NULL if none is, or they are not numbers.
const SweepPoint *sweep_largest_safe_change(const Sweep *sweep);
void sweep_free(Sweep *sweep);
