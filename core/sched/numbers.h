// Evaluates ranks for the matcher's present request, once for each distinct input in a cycle.
#pragma once

#include "core/sched/matcher.h"

// An expression's values. They last until the matcher turns to another request.
typedef struct {
    const Expr *expr;
    Side side;
    double fallback; // where it is not a number
    const Partition *partition;
    double *by_class; // NaN until it is known
} Numbers;

// `expr` may be NULL.
Numbers matcher_numbers(Matcher *matcher, const Expr *expr, Side side, double fallback);
double matcher_number(Matcher *matcher, const Numbers *numbers, Id offer);
