#include "core/sched/matcher.h"

enum { MOST_KEPT_BYTES = 256 << 20, STEPS_FOR_EACH_OFFER = 500 };

void matcher_init(Matcher *matcher, Offers *offers)
{
    *matcher = (Matcher){offers, .finder = {offers}, .request = 1, .era = 1};
}

static void forget(Matcher *matcher)
{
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

void matcher_begin(Matcher *matcher, const Record *job, const Ad *ad)
{
    // A request that ran out of work left errors for clauses that others may share.
    if (arena_size(&matcher->kept) > MOST_KEPT_BYTES || matcher->credit.is_spent)
        forget(matcher);
    matcher->request++;
    matcher->job = job;
    finder_begin(&matcher->finder, job);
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
    return uneven->count ? partitions_find(&matcher->partitions, matcher->offers, uneven) : NULL;
}
