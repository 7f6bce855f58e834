#include "core/sched/truths.h"

enum { UNKNOWN, IS_FALSE, IS_TRUE };

// What is known of one clause for one kind of request, over a range of words.
typedef struct {
    uint64_t *truth;     // an offer that the clause does not apply to counts as passing
    uint64_t *known;     // NULL once all are
    size_t classes_left; // to be learnt, if each is learnt whole
    const Partition *partition;
    uint8_t *by_class; // NULL if the range is so short that classes save nothing
} Truths;

// One clause being applied to a set.
typedef struct {
    Matcher *matcher;
    const Expr *expr;
    Side side;
    size_t first_word, end_word;
    const uint64_t *holders; // from first_word; NULL for all
    Truths *truths;
} Test;

static bool names_slots_attribute(const Test *test, Reference reference)
{
    if (reference.scope != SCOPE_EITHER)
        return (reference.scope == SCOPE_MY) == (test->side == SIDE_SLOT);
    const Record *job = test->matcher->job;
    Value value;
    return !job->find(job, reference.name, &test->matcher->offers->engine->eval.scratch, &value);
}

static bool is_one_number(const Test *test, Value value, double *number)
{
    Matcher *matcher = test->matcher;
    if (value.type != VALUE_EXPR)
        return ladder_takes(value, number);
    return classes_partition(&matcher->classes, value.expr, test->side, matcher->job)->count == 1 &&
           ladder_takes(matcher_evaluate_class(matcher, value.expr, test->side, 0), number);
}

// Settles `TARGET.Memory >= RequestMemory`, and its like, for every offer at once.
static bool compare_all(const Test *test)
{
    Matcher *matcher = test->matcher;
    size_t words = matcher->offers->words;
    Comparison readings[2];
    size_t count =
        test->end_word - test->first_word == words ? expr_comparisons(test->expr, readings) : 0;
    for (const Comparison *reading = readings; reading < readings + count; reading++) {
        double number;
        if (!names_slots_attribute(test, reading->attribute) ||
            !is_one_number(test, reading->other, &number))
            continue;
        const Ladder *ladder = classes_ladder(&matcher->classes, reading->attribute.name);
        if (!ladder)
            continue;
        ladder_select(ladder, reading->relation, number, test->truths->truth);
        return true;
    }
    return false;
}

static void begin_truths(Test *test, bool fleeting)
{
    Matcher *matcher = test->matcher;
    size_t words = test->end_word - test->first_word;
    Truths *truths = test->truths = matcher_allocate(matcher, fleeting, 1, sizeof *truths);
    truths->truth = matcher_allocate(matcher, fleeting, words, sizeof(uint64_t));
    if (!compare_all(test)) {
        truths->known = matcher_allocate(matcher, fleeting, words, sizeof(uint64_t));
        truths->partition =
            classes_partition(&matcher->classes, test->expr, test->side, matcher->job);
        truths->classes_left = truths->partition->count;
        if (!truths->partition->members && truths->classes_left <= words * 64 * 8)
            truths->by_class = matcher_allocate(matcher, fleeting, truths->classes_left, 1);
    }
    for (size_t i = 0; test->holders && i < words; i++)
        truths->truth[i] |= ~test->holders[i];
    for (size_t i = 0; test->holders && truths->known && i < words; i++)
        truths->known[i] = ~test->holders[i];
}

static void find_truths(Test *test)
{
    Matcher *matcher = test->matcher;
    Dependence dependence =
        classes_dependence(&matcher->classes, test->expr, test->side, matcher->job);
    uint64_t key = dependence.signature + (test->holders != NULL);
    test->truths = dependence.fleeting ? NULL : map_get(&matcher->truths, key);
    if (test->truths)
        return;
    begin_truths(test, dependence.fleeting);
    if (!dependence.fleeting)
        map_insert(&matcher->truths, key, NULL)->pointer = test->truths;
}

static bool holds_for(const Test *test, size_t offer)
{
    return value_is_true(matcher_evaluate(test->matcher, test->expr, test->side, (Id)offer));
}

// Settles one offer and, where the classes are few, all of its class with it.
static void learn(const Test *test, size_t offer)
{
    Truths *truths = test->truths;
    const Partition *partition = truths->partition;
    uint32_t class = partition_class(partition, offer);
    uint8_t verdict = truths->by_class ? truths->by_class[class] : UNKNOWN;
    if (verdict == UNKNOWN) {
        Value value = matcher_evaluate_class(test->matcher, test->expr, test->side, (Id)offer);
        verdict = value_is_true(value) ? IS_TRUE : IS_FALSE;
    }
    if (truths->by_class)
        truths->by_class[class] = verdict;
    uint64_t mask = verdict == IS_TRUE ? UINT64_MAX : 0;
    if (!partition->members) {
        uint64_t peers = partition_peers(partition, offer);
        truths->known[offer / 64 - test->first_word] |= peers;
        truths->truth[offer / 64 - test->first_word] |= peers & mask;
        return;
    }
    const uint64_t *members =
        partition->members + class * test->matcher->offers->words + test->first_word;
    uint64_t *restrict known = truths->known, *restrict truth = truths->truth;
    for (size_t i = 0, words = test->end_word - test->first_word; i < words; i++) {
        known[i] |= members[i];
        truth[i] |= members[i] & mask;
    }
    if (!--truths->classes_left)
        truths->known = NULL;
}

// Which of the offers in one word pass. Altered offers belong to no class.
static uint64_t passing(Test *test, size_t word, uint64_t tested)
{
    const Offers *offers = test->matcher->offers;
    uint64_t singly = offers->engine->options.pairwise ? tested : tested & offers->altered[word];
    uint64_t classed = tested & ~singly, passed = 0;
    for (; singly; singly &= singly - 1)
        if (holds_for(test, word * 64 + (size_t)__builtin_ctzll(singly)))
            passed |= singly & -singly;
    if (!classed)
        return passed;
    if (!test->truths)
        find_truths(test);
    size_t i = word - test->first_word;
    for (uint64_t unknown; test->truths->known && (unknown = classed & ~test->truths->known[i]);)
        learn(test, word * 64 + (size_t)__builtin_ctzll(unknown));
    return passed | (classed & test->truths->truth[i]);
}

// Goes through words for as long as they hold nothing that is unknown or altered.
static size_t apply_known(const Test *test, uint64_t *set, size_t word)
{
    const Offers *offers = test->matcher->offers;
    const uint64_t *known = test->truths->known, *truth = test->truths->truth;
    size_t first = test->first_word, end = test->end_word;
    if (!known && !offers->merged_count && !offers->any_consuming) {
        bitset_keep(set + word, truth + (word - first), end - word);
        return end;
    }
    for (; word < end; word++) {
        if (set[word] & (offers->altered[word] | (known ? ~known[word - first] : 0)))
            break;
        set[word] &= truth[word - first];
    }
    return word;
}

static void apply(Test *test, uint64_t *set)
{
    const Expr **culprits = test->matcher->culprits;
    for (size_t word = test->first_word, end = test->end_word; word < end; word++) {
        if (test->truths && !culprits && (word = apply_known(test, set, word)) == end)
            return;
        uint64_t tested = set[word];
        if (test->holders)
            tested &= test->holders[word - test->first_word];
        if (!tested)
            continue;
        uint64_t dropped = test->expr ? tested & ~passing(test, word, tested) : tested;
        set[word] &= ~dropped;
        for (; culprits && dropped; dropped &= dropped - 1)
            culprits[word * 64 + (size_t)__builtin_ctzll(dropped)] = test->expr;
    }
}

void matcher_keep(Matcher *matcher, const Expr *expr, Side side, uint64_t *set)
{
    const Reads *reads = reads_of(&matcher->offers->engine->reads, expr);
    for (size_t i = 0; i < reads->clause_count; i++) {
        Test test = {matcher, reads->clauses[i], side, .end_word = matcher->offers->words};
        apply(&test, set);
    }
}

void matcher_keep_by_slot_clause(Matcher *matcher, const SlotClause *clause, uint64_t *set)
{
    Test test = {matcher,          clause->expr,
                 SIDE_SLOT,        clause->first_word,
                 clause->end_word, .holders = clause->holders.at};
    apply(&test, set);
}
