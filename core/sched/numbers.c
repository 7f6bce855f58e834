#include "core/sched/numbers.h"

#include <math.h>

#include "core/base/hash.h"

// What is known of one expression for one kind of request.
typedef struct {
    Partition *partition; // NULL if there is one class
    Answers *answers;     // each the complement of a double's bits, so that 0 means unknown
    size_t charges;       // the ledger's, when they were worked out
} Numbers;

// NULL if nothing is to be kept.
static Numbers *find_numbers(Matcher *matcher, const Expr *expr, Side side)
{
    Dependence dependence = finder_search(&matcher->finder, expr, side);
    if (dependence.opaque)
        return NULL;
    MapEntry *entry =
        map_insert(&matcher->memo, hash_mix(MEMO_NUMBERS, dependence.signature), NULL);
    Numbers *numbers = entry->pointer;
    if (!numbers) {
        numbers = entry->pointer = arena_new(&matcher->kept, Numbers, 1);
        numbers->partition = matcher_partition(matcher);
        numbers->answers = matcher_answers(matcher, MEMO_NUMBERS, &dependence, numbers->partition);
    } else if (dependence.on_usage && numbers->charges != matcher->offers->ledger->charges &&
               numbers->answers->count) {
        memset(numbers->answers->by_class, 0, numbers->answers->count * sizeof(uint64_t));
    }
    numbers->charges = matcher->offers->ledger->charges;
    return numbers;
}

static uint64_t *place_of(Numbers *known, Id offer)
{
    return answer_at(known->answers,
                     known->partition ? partition_class(known->partition, offer) : 0,
                     sizeof(uint64_t));
}

static inline double number_on(Matcher *matcher, const Expr *expr, Side side, Numbers *known,
                               Id offer)
{
    bool classed = known && (partition_outlasts_altering(known->partition) ||
                             !bitset_has(matcher->offers->altered, offer));
    uint64_t *place = classed ? place_of(known, offer) : &(uint64_t){0};
    union {
        uint64_t bits;
        double number;
    } value = {~*place};
    if (!*place) {
        value.number = value_number_or(matcher_evaluate(matcher, expr, side, offer), NAN);
        *place = ~value.bits;
    }
    return value.number;
}

void matcher_numbers(Matcher *matcher, const Expr *expr, Side side, const Ids *offers,
                     double *numbers)
{
    Numbers *known = expr && offers->count ? find_numbers(matcher, expr, side) : NULL;
    for (size_t i = 0; i < offers->count; i++)
        numbers[i] = expr ? number_on(matcher, expr, side, known, offers->at[i]) : NAN;
}

void matcher_word_numbers(Matcher *matcher, const Expr *expr, Side side, size_t word,
                          uint64_t offers, double numbers[64])
{
    Numbers *known = find_numbers(matcher, expr, side);
    word_each(bit, offers)
        numbers[bit] = number_on(matcher, expr, side, known, (Id)(word * 64 + bit));
}
