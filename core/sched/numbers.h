// Evaluates ranks for the matcher's present request, once for each distinct input in a cycle.
#pragma once

#include "core/sched/matcher.h"

// Fills `numbers` with the expression's value on each of the offers, or NaN where that is not a
// number. `expr` may be NULL, here alone.
void matcher_numbers(Matcher *matcher, const Expr *expr, Side side, const Ids *offers,
                     double *numbers);
// The same for some offers of one word, each at the place of its bit.
void matcher_word_numbers(Matcher *matcher, const Expr *expr, Side side, size_t word,
                          uint64_t offers, double numbers[64]);
