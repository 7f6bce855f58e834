// Applies clauses to offers, a word of a set at a time, for the matcher's present request. Each is
// evaluated once for each distinct input in a cycle, and only where it is asked about.
#pragma once

#include "core/sched/matcher.h"

typedef struct Truths Truths;

// One clause. It may be used for every request of a cycle.
typedef struct {
    const Expr *expr; // NULL is never true
    Side side;
    uint32_t places;    // how many words it applies to, or 0 if that is just one offer
    uint32_t valid_for; // the matcher's request or era
    Truths *truths;     // NULL if nothing is kept
} Test;

// Those of `offers` for which it is true. `place` numbers the word among the test's own.
uint64_t test_keep(Matcher *matcher, Test *test, size_t word, size_t place, uint64_t offers);

// Whether it gives every request of the cycle the same answers.
bool test_is_constant(Matcher *matcher, const Test *test);

enum { IDENTITY_FALSE, IDENTITY_ANY };

// Until the memo is emptied, tests with the same identity are true of the same unaltered offers;
// `offer` is any one of those. IDENTITY_ANY says that it is not worth applying to them all.
uint64_t test_identity(Matcher *matcher, Test *test, Id offer);
