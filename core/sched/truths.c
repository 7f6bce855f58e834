#include "core/sched/truths.h"

#include "core/base/hash.h"
#include "core/sched/numeric_column.h"

enum { UNKNOWN, IS_FALSE, IS_TRUE };
enum {
    PAGE_WORDS = 32,
    CLASSES_KEPT_FOR_EACH_WORD = 512,
    REQUESTS_THAT_PAY = 5,
    MOST_CLASSES_RECHECKED = 64
};

typedef struct {
    uint64_t known, truth;
} Learnt;

// What is known of one clause for one kind of request.
struct Truths {
    Partition *partition; // NULL if it is the same for all
    uint64_t for_all;
    NumericColumn *numeric; // if it compares an attribute with one number, as the next two say
    Relation relation;
    double number;
    Answers *answers;
    size_t charges;  // the ledger's, when it was last known to hold
    size_t requests; // that have asked for it
    Learnt **pages;  // made as they are needed, since most requests look at few words
};

static bool is_current(const Matcher *matcher, const Test *test)
{
    return test->valid_for == matcher->request || test->valid_for == matcher->era;
}

static bool holds_for(Matcher *matcher, const Test *test, size_t offer)
{
    return value_is_true(matcher_evaluate(matcher, test->expr, test->side, (Id)offer));
}

static uint64_t keep_singly(Matcher *matcher, const Test *test, size_t word, uint64_t offers)
{
    uint64_t kept = 0;
    word_each(bit, offers)
        kept |= (uint64_t)holds_for(matcher, test, word * 64 + bit) << bit;
    return kept;
}

static bool names_slots_attribute(Matcher *matcher, Side side, Reference reference)
{
    if (reference.scope != SCOPE_EITHER)
        return (reference.scope == SCOPE_MY) == (side == SIDE_SLOT);
    Value value;
    return !matcher->job->find(matcher->job, reference.name, &matcher->offers->engine->eval.scratch,
                               &value);
}

static bool is_one_number(Matcher *matcher, Side side, Value value, Id offer, double *number)
{
    if (value.type != VALUE_EXPR)
        return is_exact_number(value, number);
    finder_search(&matcher->finder, value.expr, side);
    return !matcher->finder.uneven.count &&
           is_exact_number(matcher_evaluate(matcher, value.expr, side, offer), number);
}

// As in `TARGET.Memory >= RequestMemory`.
static void find_comparison(Matcher *matcher, const Test *test, Truths *truths, Id offer)
{
    Comparison readings[2];
    size_t count = expr_comparisons(test->expr, readings);
    for (size_t i = 0; i < count && !truths->numeric; i++) {
        truths->relation = readings[i].relation;
        if (names_slots_attribute(matcher, test->side, readings[i].attribute) &&
            is_one_number(matcher, test->side, readings[i].other, offer, &truths->number))
            truths->numeric = numeric_column_find(matcher, readings[i].attribute.name);
    }
}

// Comparisons that come to the same, as a job's and a slot's often do, share what they learn.
static Learnt **find_pages(Matcher *matcher, const Test *test, const Truths *truths)
{
    MapEntry unshared = {0}, *entry = &unshared;
    if (truths->numeric && test->places == matcher->offers->words) {
        uint64_t key = hash_mix((uintptr_t)truths->numeric, value_hash(value_real(truths->number)));
        entry =
            map_insert(&matcher->memo, key + hash_bytes(&truths->relation, sizeof(Relation)), NULL);
    }
    if (!entry->pointer)
        entry->pointer = arena_new(&matcher->kept, Learnt *, test->places / PAGE_WORDS + 1);
    return entry->pointer;
}

static Truths *begin_truths(Matcher *matcher, const Test *test, const Dependence *dependence,
                            Id offer)
{
    Truths *truths = arena_new(&matcher->kept, Truths, 1);
    truths->partition = matcher_partition(matcher);
    if (!truths->partition) {
        truths->for_all = holds_for(matcher, test, offer) ? UINT64_MAX : 0;
        return truths;
    }
    find_comparison(matcher, test, truths, offer);
    truths->answers = matcher_answers(matcher, MEMO_TRUTHS, dependence, truths->partition);
    truths->pages = find_pages(matcher, test, truths);
    return truths;
}

// Use changes with every match, but seldom enough to take a group past its quota.
static bool outlasts_matches(Matcher *matcher, const Test *test, const Truths *truths)
{
    if (truths->charges == matcher->offers->ledger->charges)
        return true;
    const Partition *partition = truths->partition;
    if (!partition || truths->numeric || partition->examples.count > MOST_CLASSES_RECHECKED)
        return false;
    const uint8_t *by_class = truths->answers->by_class;
    for (uint32_t i = 0; i < truths->answers->count; i++) {
        if (by_class[i] == UNKNOWN)
            continue;
        Id example = partition_example(partition, i);
        if (example == NO_ID || bitset_has(matcher->offers->altered, example) ||
            holds_for(matcher, test, example) != (by_class[i] == IS_TRUE))
            return false;
    }
    return true;
}

// `offer` may be any, since it serves only where all are alike.
static const Truths *find_truths(Matcher *matcher, Test *test, Id offer)
{
    if (is_current(matcher, test))
        return test->truths;
    Dependence dependence = finder_search(&matcher->finder, test->expr, test->side);
    test->valid_for = dependence.constant ? matcher->era : matcher->request;
    if (dependence.opaque)
        return test->truths = NULL;
    // Places mean the same to all that apply to every word.
    uint64_t key =
        dependence.signature + (test->places == matcher->offers->words ? 0 : (uintptr_t)test);
    test->truths = map_get(&matcher->memo, key);
    if (!test->truths || (dependence.on_usage && !outlasts_matches(matcher, test, test->truths))) {
        test->truths = begin_truths(matcher, test, &dependence, offer);
        map_insert(&matcher->memo, key, NULL)->pointer = test->truths;
    }
    test->truths->charges = matcher->offers->ledger->charges;
    test->truths->requests++;
    return test->truths;
}

static bool holds_for_class(Matcher *matcher, const Test *test, const Peers *peers, Id offer)
{
    Truths *truths = test->truths;
    uint32_t class = partition_class_of_peers(truths->partition, peers, offer);
    if (class / CLASSES_KEPT_FOR_EACH_WORD >= test->places)
        return holds_for(matcher, test, offer);
    uint8_t *answer = answer_at(truths->answers, class, sizeof *answer);
    if (*answer == UNKNOWN)
        *answer = holds_for(matcher, test, offer) ? IS_TRUE : IS_FALSE;
    return *answer == IS_TRUE;
}

static void learn(Matcher *matcher, const Test *test, size_t word, uint64_t offers, Learnt *learnt)
{
    Truths *truths = test->truths;
    if (truths->numeric) {
        uint64_t settled;
        learnt->truth |= numeric_column_compare(truths->numeric, truths->relation, truths->number,
                                                word, offers, &settled);
        learnt->known |= settled;
    }
    uint64_t unknown = offers & ~learnt->known;
    for (const Peers *peers = unknown ? partition_peers(truths->partition, word) : NULL; unknown;
         peers++) {
        if (!(unknown & peers->offers))
            continue;
        if (holds_for_class(matcher, test, peers, offer_of_bit(word, unknown & peers->offers)))
            learnt->truth |= peers->offers;
        learnt->known |= peers->offers;
        unknown &= ~peers->offers;
    }
}

static uint64_t keep_by_class(Matcher *matcher, Test *test, size_t word, size_t place,
                              uint64_t offers)
{
    const Truths *truths = test->truths;
    if (!truths->partition)
        return offers & truths->for_all;
    Learnt **page = &truths->pages[place / PAGE_WORDS];
    if (!*page)
        *page = arena_new(&matcher->kept, Learnt, PAGE_WORDS);
    Learnt *learnt = *page + place % PAGE_WORDS;
    if (offers & ~learnt->known)
        learn(matcher, test, word, offers & ~learnt->known, learnt);
    return offers & learnt->truth;
}

static uint64_t keep_altered(Matcher *matcher, const Test *test, size_t word, uint64_t offers)
{
    const Truths *truths = test->truths;
    uint64_t settled = 0, kept = 0;
    if (truths->numeric)
        kept = numeric_column_compare_altered(truths->numeric, truths->relation, truths->number,
                                              word, offers, &settled);
    return kept | keep_singly(matcher, test, word, offers & ~settled);
}

static uint64_t keep(Matcher *matcher, Test *test, size_t word, size_t place, uint64_t offers)
{
    const Truths *truths =
        test->places ? find_truths(matcher, test, offer_of_bit(word, offers)) : NULL;
    if (!truths)
        return keep_singly(matcher, test, word, offers);
    uint64_t classless = partition_outlasts_altering(truths->partition)
                             ? 0
                             : offers & matcher->offers->altered[word];
    uint64_t kept = classless ? keep_altered(matcher, test, word, classless) : 0;
    return offers == classless
               ? kept
               : kept | keep_by_class(matcher, test, word, place, offers & ~classless);
}

OUT_OF_LINE static uint64_t work_out(Matcher *matcher, Test *test, size_t word, size_t place,
                                     uint64_t offers)
{
    uint64_t kept = test->expr && offers ? keep(matcher, test, word, place, offers) : 0;
    if (matcher->culprits)
        word_each(bit, offers & ~kept)
            matcher->culprits[word * 64 + bit] = test->expr;
    return kept;
}

inline uint64_t test_keep(Matcher *matcher, Test *test, size_t word, size_t place, uint64_t offers)
{
    const Truths *truths = test->truths;
    if (is_current(matcher, test) && truths && !matcher->culprits &&
        !(offers & matcher->offers->altered[word])) {
        if (!truths->partition)
            return offers & truths->for_all;
        const Learnt *page = truths->pages[place / PAGE_WORDS];
        if (page && !(offers & ~page[place % PAGE_WORDS].known))
            return offers & page[place % PAGE_WORDS].truth;
    }
    return work_out(matcher, test, word, place, offers);
}

bool test_is_constant(Matcher *matcher, const Test *test)
{
    if (is_current(matcher, test))
        return test->valid_for == matcher->era;
    return !test->expr || finder_search(&matcher->finder, test->expr, test->side).constant;
}

// One that takes an evaluation for nearly every offer has to have been wanted a few times first.
static bool is_worth_asking_of_all(const Matcher *matcher, const Test *test)
{
    const Truths *truths = test->truths;
    return test->valid_for == matcher->era || truths->numeric ||
           !partition_is_fine(truths->partition) || truths->requests >= REQUESTS_THAT_PAY;
}

uint64_t test_identity(Matcher *matcher, Test *test, Id offer)
{
    const Truths *truths = find_truths(matcher, test, offer);
    if (truths && !truths->partition)
        return truths->for_all ? IDENTITY_ANY : IDENTITY_FALSE;
    return truths && is_worth_asking_of_all(matcher, test) ? (uintptr_t)truths->pages
                                                           : IDENTITY_ANY;
}
