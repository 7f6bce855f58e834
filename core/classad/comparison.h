// Expressions that compare two things, which on numbers can be answered for many ads at once.
#pragma once

#include "core/classad/expr.h"

// For which places of an attribute's number, against the other side's, the comparison is true.
typedef struct {
    bool below, level, above;
} Relation;

typedef struct {
    Reference attribute;
    Relation relation;
    Value other; // a literal or a VALUE_EXPR
} Comparison;

// The readings of `a < b` and its kin as an attribute against something else: one for each side
// that is just an attribute. Returns how many there are.
size_t expr_comparisons(const Expr *expr, Comparison readings[2]);
