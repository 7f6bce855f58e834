#include "core/sched/matcher.h"

#include <math.h>

#include "core/base/bitset.h"
#include "core/sched/slot_clauses.h"

enum { MOST_KEPT_BYTES = 256 << 20 };
enum { UNKNOWN, IS_FALSE, IS_TRUE };

// What is known of one clause for one kind of request, over a range of words.
typedef struct {
    uint64_t *known, *truth;
    uint8_t *by_class; // NULL if the range is so short that classes save nothing
} Truths;

// One clause being applied to a set.
typedef struct {
    Matcher *matcher;
    const Expr *expr;
    Side side;
    size_t first_word, end_word;
    const uint64_t *holders; // from first_word; NULL for all
    Dependence dependence;
    Truths *truths;
} Test;

void matcher_init(Matcher *matcher, Offers *offers)
{
    *matcher = (Matcher){offers, .classes = {offers}};
}

static void forget(Matcher *matcher)
{
    map_free(&matcher->truths);
    map_free(&matcher->numbers);
    arena_free(&matcher->kept);
    matcher->kept_bytes = 0;
}

void matcher_free(Matcher *matcher)
{
    forget(matcher);
    arena_free(&matcher->fleeting);
    classes_free(&matcher->classes);
    vec_each(clause, &matcher->slot_clauses)
        vec_free(&clause->holders);
    vec_free(&matcher->slot_clauses);
}

void matcher_begin(Matcher *matcher, const Record *job)
{
    matcher->job = job;
    arena_clear(&matcher->fleeting);
    if (matcher->kept_bytes > MOST_KEPT_BYTES)
        forget(matcher);
}

static Value evaluate(Matcher *matcher, const Expr *expr, Side side, const Record *slot)
{
    Eval *eval = &matcher->offers->engine->eval;
    return side == SIDE_SLOT ? eval_expr(eval, expr, slot, matcher->job)
                             : eval_expr(eval, expr, matcher->job, slot);
}

Value matcher_evaluate(Matcher *matcher, const Expr *expr, Side side, Id offer)
{
    OfferRecord slot = offer_record(matcher->offers, offer);
    return evaluate(matcher, expr, side, &slot.record);
}

static Value evaluate_for_class(Matcher *matcher, const Expr *expr, Side side, Id offer)
{
    ClassRecord slot = class_record(&matcher->classes, offer);
    return evaluate(matcher, expr, side, &slot.record);
}

static void *allocate(Matcher *matcher, bool fleeting, size_t count, size_t size)
{
    matcher->kept_bytes += fleeting ? 0 : count * size;
    return arena_alloc(fleeting ? &matcher->fleeting : &matcher->kept, count, size);
}

static void find_truths(Test *test)
{
    Matcher *matcher = test->matcher;
    test->dependence = classes_dependence(&matcher->classes, test->expr, test->side, matcher->job);
    bool fleeting = test->dependence.fleeting;
    size_t words = test->end_word - test->first_word;
    uint64_t key = test->dependence.signature + (test->holders != NULL);
    MapEntry *entry = fleeting ? NULL : map_insert(&matcher->truths, key, NULL);
    test->truths = entry ? entry->pointer : NULL;
    if (test->truths)
        return;
    Truths *truths = test->truths = allocate(matcher, fleeting, 1, sizeof *truths);
    truths->known = allocate(matcher, fleeting, words, sizeof(uint64_t));
    truths->truth = allocate(matcher, fleeting, words, sizeof(uint64_t));
    size_t classes = test->dependence.partition->count;
    if (classes <= words * 64 * 8)
        truths->by_class = allocate(matcher, fleeting, classes, 1);
    if (entry)
        entry->pointer = truths;
}

static bool holds_for(const Test *test, size_t offer)
{
    return value_is_true(matcher_evaluate(test->matcher, test->expr, test->side, (Id)offer));
}

// Settles one offer and, where the classes are few, all of its class with it.
static void learn(const Test *test, size_t offer)
{
    Truths *truths = test->truths;
    const Partition *partition = test->dependence.partition;
    uint32_t class = partition->class_of[offer];
    uint8_t verdict = truths->by_class ? truths->by_class[class] : UNKNOWN;
    if (verdict == UNKNOWN) {
        Value value = evaluate_for_class(test->matcher, test->expr, test->side, (Id)offer);
        verdict = value_is_true(value) ? IS_TRUE : IS_FALSE;
    }
    if (truths->by_class)
        truths->by_class[class] = verdict;
    if (!partition->members) {
        bitset_add(truths->known, offer - test->first_word * 64);
        if (verdict == IS_TRUE)
            bitset_add(truths->truth, offer - test->first_word * 64);
        return;
    }
    const uint64_t *members =
        partition->members + class * test->matcher->offers->words + test->first_word;
    uint64_t mask = verdict == IS_TRUE ? UINT64_MAX : 0;
    for (size_t i = 0; i < test->end_word - test->first_word; i++) {
        truths->known[i] |= members[i];
        truths->truth[i] |= members[i] & mask;
    }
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
    for (uint64_t unknown; (unknown = classed & ~test->truths->known[i]);)
        learn(test, word * 64 + (size_t)__builtin_ctzll(unknown));
    return passed | (classed & test->truths->truth[i]);
}

// Goes through words for as long as they hold nothing that is unknown or altered.
static size_t apply_known(const Test *test, uint64_t *set, size_t word)
{
    const uint64_t *altered = test->matcher->offers->altered;
    const uint64_t *known = test->truths->known, *truth = test->truths->truth;
    for (size_t first = test->first_word, end = test->end_word; word < end; word++) {
        uint64_t tested = test->holders ? set[word] & test->holders[word - first] : set[word];
        if (tested & (altered[word] | ~known[word - first]))
            break;
        set[word] &= ~tested | truth[word - first];
    }
    return word;
}

static void apply(Test *test, uint64_t *set)
{
    const Expr **culprits = test->matcher->culprits;
    for (size_t word = test->first_word; word < test->end_word; word++) {
        if (test->truths && !culprits && (word = apply_known(test, set, word)) == test->end_word)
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

void matcher_keep_wanted_by_job(Matcher *matcher, uint64_t *set)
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

void matcher_keep_wanting_job(Matcher *matcher, uint64_t *set)
{
    if (!matcher->has_slot_clauses)
        slot_clauses_collect(matcher);
    matcher->has_slot_clauses = true;
    vec_each(clause, &matcher->slot_clauses) {
        Test test = {matcher,          clause->expr,
                     SIDE_SLOT,        clause->first_word,
                     clause->end_word, .holders = clause->holders.at};
        apply(&test, set);
    }
}

Numbers matcher_numbers(Matcher *matcher, const Expr *expr, Side side, double fallback)
{
    Numbers numbers = {expr, side, .fallback = fallback};
    if (!expr || matcher->offers->engine->options.pairwise)
        return numbers;
    Dependence dependence = classes_dependence(&matcher->classes, expr, side, matcher->job);
    numbers.class_of = dependence.partition->class_of;
    MapEntry *entry =
        dependence.fleeting ? NULL : map_insert(&matcher->numbers, dependence.signature, NULL);
    numbers.by_class = entry ? entry->pointer : NULL;
    if (numbers.by_class)
        return numbers;
    size_t count = dependence.partition->count;
    numbers.by_class = allocate(matcher, dependence.fleeting, count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        numbers.by_class[i] = NAN;
    if (entry)
        entry->pointer = numbers.by_class;
    return numbers;
}

double matcher_number(Matcher *matcher, const Numbers *numbers, Id offer)
{
    if (!numbers->expr)
        return numbers->fallback;
    bool classed = numbers->by_class && !bitset_has(matcher->offers->altered, offer);
    double *known = classed ? &numbers->by_class[numbers->class_of[offer]] : NULL;
    if (known && !isnan(*known))
        return *known;
    double number = value_number_or((classed ? evaluate_for_class : matcher_evaluate)(
                                        matcher, numbers->expr, numbers->side, offer),
                                    NAN);
    if (isnan(number))
        number = numbers->fallback;
    if (known)
        *known = number;
    return number;
}
