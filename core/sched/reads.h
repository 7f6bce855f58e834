// Remembers what each expression reads, and how it splits at `&&` and at `||`.
#pragma once

#include "core/classad/ad.h"

typedef struct {
    const Reference *references;
    size_t reference_count;
    const Expr *const *clauses;
    size_t clause_count;
    const Expr *const *alternatives;
    size_t alternative_count;
    unsigned flags; // EXPR_READS_CLOCK and the like
} Reads;

// A zeroed one is empty and ready.
typedef struct {
    Map known;
    Arena arena;
} ReadsCache;

const Reads *reads_of(ReadsCache *cache, const Expr *expr);
void reads_cache_free(ReadsCache *cache);
