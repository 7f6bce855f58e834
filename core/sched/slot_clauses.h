// Splits the offers' Requirements into clauses, through START and its kin.
#pragma once

#include "core/sched/classes.h"

// One clause of slots' Requirements, and the offers that have it.
typedef struct {
    const Expr *expr; // NULL stands for Requirements that are missing or plainly not true
    size_t first_word, end_word;
    Vec(uint64_t) holders; // from first_word
} SlotClause;

typedef Vec(SlotClause) SlotClauses;

SlotClauses slot_clauses_collect(Classes *classes);
void slot_clauses_free(SlotClauses *clauses);
