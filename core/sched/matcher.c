#include "core/sched/matcher.h"

#include "core/sched/truths.h"

enum { MOST_KEPT_BYTES = 256 << 20, STEPS_FOR_EACH_OFFER = 500 };
void matcher_init(Matcher *matcher, Offers *offers)
{
    *matcher = (Matcher){offers, .classes = {offers},
                         .requirements = expr_parse(store_lasting(), "MY.Requirements", NULL)};
}

static void forget(Matcher *matcher)
{
    map_free(&matcher->truths);
    map_free(&matcher->numbers);
    map_free(&matcher->passing);
    arena_free(&matcher->kept);
    matcher->kept_bytes = 0;
}

void matcher_free(Matcher *matcher)
{
    forget(matcher);
    arena_free(&matcher->fleeting);
    classes_free(&matcher->classes);
    slot_clauses_free(&matcher->slot_clauses);
}

void matcher_begin(Matcher *matcher, const Record *job, const Ad *ad)
{
    matcher->job = job;
    arena_clear(&matcher->fleeting);
    // A request that ran out of work left errors for clauses that others may share.
    if (matcher->kept_bytes > MOST_KEPT_BYTES || matcher->credit.is_spent)
        forget(matcher);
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
    OfferRecord slot = offer_record(matcher->offers, offer);
    return evaluate(matcher, expr, side, &slot.record);
}

Value matcher_evaluate_class(Matcher *matcher, const Expr *expr, Side side, Id offer)
{
    ClassRecord slot = class_record(&matcher->classes, offer);
    return evaluate(matcher, expr, side, &slot.record);
}

void *matcher_allocate(Matcher *matcher, bool fleeting, size_t count, size_t size)
{
    matcher->kept_bytes += fleeting ? 0 : count * size;
    return arena_alloc(fleeting ? &matcher->fleeting : &matcher->kept, count, size);
}

static void keep_by_job_clauses(Matcher *matcher, uint64_t *set)
{
    Arena *scratch = &matcher->offers->engine->eval.scratch;
    Value requirements;
    if (!matcher->job->find(matcher->job, NAME_Requirements, scratch, &requirements))
        requirements = value_undefined();
    if (requirements.type == VALUE_EXPR)
        matcher_keep(matcher, requirements.expr, SIDE_JOB, set);
    else if (!value_is_true(requirements))
        memset(set, 0, matcher->offers->words * sizeof *set);
}

const SlotClauses *matcher_slot_clauses(Matcher *matcher)
{
    if (!matcher->has_slot_clauses)
        matcher->slot_clauses = slot_clauses_collect(&matcher->classes);
    matcher->has_slot_clauses = true;
    return &matcher->slot_clauses;
}

static void keep_by_clauses(Matcher *matcher, Side side, uint64_t *set)
{
    if (side == SIDE_JOB) {
        keep_by_job_clauses(matcher, set);
        return;
    }
    const SlotClauses *clauses = matcher_slot_clauses(matcher);
    vec_each(clause, clauses)
        matcher_keep_by_slot_clause(matcher, clause, set);
}

// The offers that pass one side's Requirements; NULL if that is not to be kept.
static const uint64_t *all_passing(Matcher *matcher, Side side)
{
    const Offers *offers = matcher->offers;
    if (matcher->culprits || offers->engine->options.pairwise)
        return NULL;
    Dependence dependence =
        classes_dependence(&matcher->classes, matcher->requirements, side, matcher->job);
    if (dependence.fleeting)
        return NULL;
    uint64_t *passing = map_get(&matcher->passing, dependence.signature);
    if (passing)
        return passing;
    passing = matcher_allocate(matcher, false, offers->words, sizeof *passing);
    bitset_minus(passing, offers->every, offers->consuming, offers->words);
    keep_by_clauses(matcher, side, passing);
    return map_insert(&matcher->passing, dependence.signature, NULL)->pointer = passing;
}

// A request comes back in each spin and round, so what its clauses come to is kept as well.
static void keep_by_requirements(Matcher *matcher, Side side, uint64_t *set)
{
    const Offers *offers = matcher->offers;
    if (bitset_is_empty(set, offers->words))
        return;
    const uint64_t *passing = offers->merged_count ? NULL : all_passing(matcher, side);
    if (passing)
        bitset_keep(set, passing, offers->words);
    else
        keep_by_clauses(matcher, side, set);
}

void matcher_keep_wanted_by_job(Matcher *matcher, uint64_t *set)
{
    keep_by_requirements(matcher, SIDE_JOB, set);
}

void matcher_keep_wanting_job(Matcher *matcher, uint64_t *set)
{
    keep_by_requirements(matcher, SIDE_SLOT, set);
}
