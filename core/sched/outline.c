#include "core/sched/outline.h"

#include "core/base/hash.h"

static Reads alternatives_of(Matcher *matcher, const Expr *expr)
{
    return expr ? *reads_of(&matcher->offers->engine->reads, expr) : (Reads){0};
}

static Condition *cheap_part(Matcher *matcher, Condition *whole, Id offer)
{
    Condition *part = condition_create(matcher, whole->count);
    for (size_t i = 0; i < whole->count; i++)
        if (test_identity(matcher, &whole->tests[i], offer) != IDENTITY_ANY)
            part->tests[part->count++] = whole->tests[i];
    return part;
}

const Outline *outline_of(Matcher *matcher, const Expr *expr, Id offer)
{
    Reads reads = alternatives_of(matcher, expr);
    Outline *outline = arena_alloc(&matcher->kept, 1,
                                   sizeof *outline + reads.alternative_count * sizeof(Condition *));
    for (size_t i = 0; i < reads.alternative_count; i++)
        outline->alternatives[outline->count++] = cheap_part(
            matcher, matcher_condition(matcher, reads.alternatives[i], SIDE_SLOT), offer);
    return outline;
}

static uint64_t identity_of_all(Matcher *matcher, Condition *condition, Id offer)
{
    uint64_t whole = IDENTITY_ANY;
    for (size_t i = 0; i < condition->count; i++) {
        uint64_t identity = test_identity(matcher, &condition->tests[i], offer);
        if (identity == IDENTITY_FALSE)
            return identity;
        if (identity != IDENTITY_ANY)
            whole = hash_mix(whole, identity);
    }
    return whole;
}

uint64_t outline_identity(Matcher *matcher, const Expr *expr, Id offer)
{
    Reads reads = alternatives_of(matcher, expr);
    uint64_t whole = IDENTITY_FALSE;
    for (size_t i = 0; i < reads.alternative_count; i++) {
        uint64_t identity = identity_of_all(
            matcher, matcher_condition(matcher, reads.alternatives[i], SIDE_SLOT), offer);
        if (identity != IDENTITY_FALSE)
            whole = hash_mix(whole, identity);
    }
    return whole;
}

uint64_t outline_keep(Matcher *matcher, const Outline *outline, size_t word, uint64_t offers)
{
    uint64_t kept = 0;
    for (size_t i = 0; i < outline->count; i++)
        kept |= condition_keep(matcher, outline->alternatives[i], word, offers & ~kept);
    return kept;
}
