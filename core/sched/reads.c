#include "core/sched/reads.h"

const Reads *reads_of(ReadsCache *cache, const Expr *expr)
{
    MapEntry *entry = map_insert(&cache->known, (uintptr_t)expr, NULL);
    if (entry->pointer)
        return entry->pointer;
    References references = {0};
    Exprs clauses = {0};
    Reads *reads = arena_new(&cache->arena, Reads, 1);
    reads->flags = expr_references(expr, &references);
    reads->references =
        arena_copy(&cache->arena, references.at, references.count, sizeof *references.at);
    reads->reference_count = references.count;
    expr_conjuncts(expr, &clauses);
    reads->clauses = arena_copy(&cache->arena, clauses.at, clauses.count, sizeof *clauses.at);
    reads->clause_count = clauses.count;
    clauses.count = 0;
    expr_alternatives(expr, &clauses);
    reads->alternatives = arena_copy(&cache->arena, clauses.at, clauses.count, sizeof *clauses.at);
    reads->alternative_count = clauses.count;
    vec_free(&references);
    vec_free(&clauses);
    return entry->pointer = reads;
}

void reads_cache_free(ReadsCache *cache)
{
    map_free(&cache->known);
    arena_free(&cache->arena);
}
