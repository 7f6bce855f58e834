#include "core/sched/matcher.h"

#include "core/base/hash.h"

enum { MOST_KEPT_BYTES = 256 << 20, MOST_LASTING_BYTES = 32 << 20, STEPS_FOR_EACH_OFFER = 500 };

static void forget_answers(Lore *lore)
{
    map_free(&lore->answers);
    arena_free(&lore->arena);
}

void lore_free(Lore *lore)
{
    forget_answers(lore);
    partitions_free(&lore->partitions);
}

void matcher_init(Matcher *matcher, Offers *offers)
{
    *matcher = (Matcher){offers, offers->engine->lore, .finder = {offers}, .request = 1, .era = 1};
}

static void forget(Matcher *matcher)
{
    if (arena_size(&matcher->lore->arena) > MOST_LASTING_BYTES || matcher->credit.is_spent)
        forget_answers(matcher->lore);
    map_free(&matcher->memo);
    arena_free(&matcher->kept);
    matcher->era = ++matcher->request;
}

void matcher_free(Matcher *matcher)
{
    forget(matcher);
    partitions_free(&matcher->partitions);
    finder_free(&matcher->finder);
}

void matcher_view_as(Matcher *matcher, const Record *job)
{
    matcher->request++;
    matcher->job = job;
    finder_begin(&matcher->finder, job);
}

void matcher_begin(Matcher *matcher, const Record *job, const Ad *ad)
{
    // A request that ran out of work left errors for clauses that others may share.
    if (arena_size(&matcher->kept) + arena_size(&matcher->lore->arena) > MOST_KEPT_BYTES ||
        matcher->credit.is_spent)
        forget(matcher);
    matcher_view_as(matcher, job);
    int64_t steps = ORDINARY_WORK + STEPS_FOR_EACH_OFFER * (int64_t)matcher->offers->all.count;
    matcher->credit = (Credit){(uintptr_t)ad, .steps = steps};
}

static Value evaluate(Matcher *matcher, const Expr *expr, Side side, const Record *slot)
{
    Eval *eval = &matcher->offers->engine->eval;
    return side == SIDE_SLOT ? eval_expr(eval, expr, slot, matcher->job)
                             : eval_on_credit(eval, &matcher->credit, expr, matcher->job, slot);
}

Value matcher_evaluate(Matcher *matcher, const Expr *expr, Side side, Id offer)
{
    if (matcher->offers->engine->options.pairwise) {
        OfferRecord slot = offer_record(matcher->offers, offer);
        return evaluate(matcher, expr, side, &slot.record);
    }
    ColumnRecord slot = column_record(matcher->offers, offer);
    return evaluate(matcher, expr, side, &slot.record);
}

Partition *matcher_partition(Matcher *matcher)
{
    const Aspects *uneven = &matcher->finder.uneven;
    return uneven->count ? partitions_find(&matcher->partitions, &matcher->lore->partitions,
                                           matcher->offers, uneven)
                         : NULL;
}

static Answers *create_answers(Arena *arena)
{
    return arena_copy(arena, &(Answers){.arena = arena}, 1, sizeof(Answers));
}

Answers *matcher_answers(Matcher *matcher, int kind, const Dependence *dependence,
                         const Partition *partition)
{
    if (!partition || !partition->by_kin || dependence->on_usage || dependence->on_clock)
        return create_answers(&matcher->kept);
    MapEntry *entry =
        map_insert(&matcher->lore->answers,
                   hash_mix((uintptr_t)partition + (unsigned)kind, dependence->signature), NULL);
    if (!entry->pointer)
        entry->pointer = create_answers(&matcher->lore->arena);
    return entry->pointer;
}
