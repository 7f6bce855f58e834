// A column of numbers in order, so that the offers on one side of a number are found without
// looking at each.
#pragma once

#include "core/classad/comparison.h"
#include "core/sched/column.h"

typedef struct Ladder Ladder;

// Whether the value is a number that a ladder can hold and be asked about.
bool ladder_takes(Value value, double *number);
// NULL unless every offer has such a number, or none at all. It lives in `arena`.
const Ladder *ladder_build(const Column *column, const Offers *offers, Arena *arena);
// Fills an empty set with the offers whose numbers are in that relation to `number`.
void ladder_select(const Ladder *ladder, Relation relation, double number, uint64_t *set);
