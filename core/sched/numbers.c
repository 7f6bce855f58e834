#include "core/sched/numbers.h"

#include <math.h>

#include "core/base/hash.h"

// What is known of one expression for one kind of request.
typedef struct {
    Arena *arena;
    Partition *partition; // NULL if there is one class
    uint64_t *by_class;   // the complement of a double's bits, so that 0 means unknown
    size_t class_count;
} Numbers;

// NULL if nothing is to be kept.
static Numbers *find_numbers(Matcher *matcher, const Expr *expr, Side side)
{
    Dependence dependence = finder_search(&matcher->finder, expr, side);
    if (dependence.opaque)
        return NULL;
    Memo *memo = matcher_memo(matcher, dependence);
    MapEntry *entry = map_insert(&memo->found, hash_mix(MEMO_NUMBERS, dependence.signature), NULL);
    if (!entry->pointer) {
        Numbers numbers = {&memo->arena, .partition = matcher_partition(matcher)};
        entry->pointer = arena_copy(&memo->arena, &numbers, 1, sizeof numbers);
    }
    return entry->pointer;
}

static uint64_t *place_of_class(Numbers *known, uint32_t class)
{
    if (class >= known->class_count)
        known->by_class = arena_grow(known->arena, known->by_class, &known->class_count, class + 1,
                                     sizeof *known->by_class);
    return &known->by_class[class];
}

void matcher_numbers(Matcher *matcher, const Expr *expr, Side side, const Ids *offers,
                     double *numbers)
{
    Numbers *known = expr && offers->count ? find_numbers(matcher, expr, side) : NULL;
    for (size_t i = 0; i < offers->count; i++) {
        Id offer = offers->at[i];
        uint64_t *place = &(uint64_t){0};
        if (known && !bitset_has(matcher->offers->altered, offer))
            place = place_of_class(known,
                                   known->partition ? partition_class(known->partition, offer) : 0);
        union {
            uint64_t bits;
            double number;
        } value = {~*place};
        if (!*place && expr) {
            value.number = value_number_or(matcher_evaluate(matcher, expr, side, offer), NAN);
            *place = ~value.bits;
        }
        numbers[i] = value.number;
    }
}
