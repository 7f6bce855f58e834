#include "core/sched/condition.h"

#include "core/base/hash.h"

Condition *condition_create(Matcher *matcher, size_t room)
{
    return arena_alloc(&matcher->kept, 1, sizeof(Condition) + room * sizeof(Test));
}

Condition *matcher_condition(Matcher *matcher, const Expr *expr, Side side)
{
    MapEntry *entry =
        map_insert(&matcher->memo, hash_mix(MEMO_CONDITION + side, expr_hash(expr)), NULL);
    if (entry->pointer)
        return entry->pointer;
    const Reads *reads = reads_of(&matcher->offers->engine->reads, expr);
    Condition *condition = entry->pointer = condition_create(matcher, reads->clause_count);
    condition->count = reads->clause_count;
    for (size_t i = 0; i < condition->count; i++)
        condition->tests[i] =
            (Test){reads->clauses[i], side, .places = (uint32_t)matcher->offers->words};
    return condition;
}

Condition *matcher_requirements(Matcher *matcher)
{
    Value value;
    bool found = matcher->job->find(matcher->job, NAME_Requirements,
                                    &matcher->offers->engine->eval.scratch, &value);
    if (found && value.type == VALUE_EXPR)
        return matcher_condition(matcher, value.expr, SIDE_JOB);
    Condition *plain = condition_create(matcher, 1);
    plain->count = !found || !value_is_true(value);
    return plain;
}

uint64_t condition_keep(Matcher *matcher, Condition *condition, size_t word, uint64_t offers)
{
    // Culprits go by the written order.
    size_t first = matcher->culprits ? 0 : condition->strictest;
    if (first && offers)
        offers = test_keep(matcher, &condition->tests[first], word, word, offers);
    for (size_t i = 0; offers && i < condition->count; i++) {
        if (first && i == first)
            continue;
        offers = test_keep(matcher, &condition->tests[i], word, word, offers);
        if (!offers && !matcher->culprits)
            condition->strictest = i;
    }
    return offers;
}

void matcher_keep(Matcher *matcher, const Expr *expr, Side side, uint64_t *set)
{
    Condition *condition = matcher_condition(matcher, expr, side);
    for (size_t word = 0; word < matcher->offers->words; word++)
        set[word] = condition_keep(matcher, condition, word, set[word]);
}
