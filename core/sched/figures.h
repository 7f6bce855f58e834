// An attribute's numbers, read from a cycle's offers as they are needed, so that a comparison with
// them needs no evaluator.
#pragma once

#include "core/classad/comparison.h"
#include "core/sched/matcher.h"

typedef struct Figures Figures;

// Whether the value is a number that compares exactly as a double.
bool figure_of(Value value, double *number);
// NULL if the attribute may be an expression. It lasts as the matcher's memo does.
Figures *figures_find(Matcher *matcher, Name name);
// Which of some offers of one word have a number in that relation to `number`. Those with a value
// that is no such number, which only the evaluator can compare, go in `*others`.
uint64_t figures_compare(Figures *figures, Relation relation, double number, size_t word,
                         uint64_t offers, uint64_t *others);
