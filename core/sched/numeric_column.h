// An attribute's numbers, read from a cycle's offers as they are needed, so that a comparison with
// them needs no evaluator.
#pragma once

#include "core/classad/comparison.h"
#include "core/sched/matcher.h"

typedef struct NumericColumn NumericColumn;

// Whether the value is a number that compares exactly as a double.
bool is_exact_number(Value value, double *number);
// NULL if the attribute may be an expression. It lasts as the matcher's memo does.
NumericColumn *numeric_column_find(Matcher *matcher, Name name);
// The offers of one word that have a number in that relation to `number`, among those that it puts
// in `*settled`. It settles all of `offers` but a few, which only the evaluator can compare.
uint64_t numeric_column_compare(NumericColumn *numeric, Relation relation, double number,
                                size_t word, uint64_t offers, uint64_t *settled);
// The same for offers that are altered, of which it settles those where the attribute is an amount.
uint64_t numeric_column_compare_altered(const NumericColumn *numeric, Relation relation,
                                        double number, size_t word, uint64_t offers,
                                        uint64_t *settled);
