// One attribute over all of a cycle's offers, as they were when it began.
#pragma once

#include "core/sched/kin.h"

typedef struct {
    const Value *values;     // unevaluated
    size_t count;            // of the values: one for each kin, or else for each offer
    const uint32_t *unit_of; // each offer's place among them; NULL if that is its own number
    Reads reads;             // of all its expressions together
    bool everywhere;
    bool stands_in; // its values only tell offers apart
} Column;

// All that it points to lives in `arena`.
Column column_read(const Kins *kins, Name name, Arena *arena);

static inline Value column_value(const Column *column, size_t offer)
{
    return column->values[column->unit_of ? column->unit_of[offer] : offer];
}

// Of an offer that lacks the attribute.
static inline bool column_value_is_missing(Value value)
{
    return value.type == VALUE_ERROR && value.integer;
}
