// Evaluates ranks for the matcher's present request, once for each distinct input in a cycle.
#pragma once

#include "core/sched/matcher.h"

// Fills `numbers` with the expression's value on each of the offers, or NaN where that is not a
// number. `expr` may be NULL.
void matcher_numbers(Matcher *matcher, const Expr *expr, Side side, const Ids *offers,
                     double *numbers);
