#include "core/sched/numeric_column.h"

#include "core/base/hash.h"

typedef struct {
    uint64_t read, numbers, others;
    uint64_t rounded; // numbers that a float does not hold exactly
    float of[64];
} Word;

struct NumericColumn {
    Matcher *matcher;
    const Column *column;
    Word *words[];
};

bool is_exact_number(Value value, double *number)
{
    return value_to_number(value, number) && *number > -0x1p53 && *number < 0x1p53;
}

NumericColumn *numeric_column_find(Matcher *matcher, Name name)
{
    const Column *column = finder_column(&matcher->finder, name);
    if (column->has_expressions || column->flags)
        return NULL;
    MapEntry *entry = map_insert(&matcher->memo, hash_mix(MEMO_NUMERIC_COLUMN, name), NULL);
    if (!entry->pointer) {
        NumericColumn *numeric = entry->pointer = arena_alloc(
            &matcher->kept, 1, sizeof(NumericColumn) + matcher->offers->words * sizeof(Word *));
        *numeric = (NumericColumn){matcher, column};
    }
    return entry->pointer;
}

static const Word *read_word(NumericColumn *numeric, size_t index, uint64_t offers)
{
    if (!numeric->words[index])
        numeric->words[index] = arena_new(&numeric->matcher->kept, Word, 1);
    Word *word = numeric->words[index];
    word_each(bit, offers & ~word->read) {
        Value value;
        if (!column_find(numeric->column, numeric->matcher->offers, (Id)(index * 64 + bit), &value))
            continue;
        double number;
        if (is_exact_number(value, &number)) {
            word->of[bit] = (float)number;
            word->numbers |= (uint64_t)1 << bit;
            word->rounded |= (uint64_t)(word->of[bit] != number) << bit;
        } else if (value.type != VALUE_UNDEFINED) {
            word->others |= (uint64_t)1 << bit;
        }
    }
    word->read |= offers;
    return word;
}

typedef struct {
    uint64_t below, above;
} Sides;

static Sides compare_all(const Word *word, float number)
{
    typedef float Floats __attribute__((vector_size(16)));
    typedef uint32_t Masks __attribute__((vector_size(16)));
    Sides sides = {0};
    for (size_t first = 0; first < 64; first += 32) {
        Masks below = {0}, above = {0}, bits = {1, 2, 4, 8};
        for (size_t i = first; i < first + 32; i += 4, bits <<= 4) {
            Floats four;
            memcpy(&four, word->of + i, sizeof four);
            below |= (Masks)(four < number) & bits;
            above |= (Masks)(four > number) & bits;
        }
        sides.below |= (uint64_t)(below[0] | below[1] | below[2] | below[3]) << first;
        sides.above |= (uint64_t)(above[0] | above[1] | above[2] | above[3]) << first;
    }
    return sides;
}

uint64_t numeric_column_compare(NumericColumn *numeric, Relation relation, double number,
                                size_t word, uint64_t offers, uint64_t *settled)
{
    const Word *read = read_word(numeric, word, offers);
    Sides sides = compare_all(read, (float)number);
    // Rounding keeps numbers in order, but may make two the same.
    uint64_t level = ~sides.below & ~sides.above;
    uint64_t unsure = level & ((float)number != number ? read->numbers : read->rounded);
    *settled = read->read & ~read->others & ~unsure;
    return read->numbers & ~unsure &
           ((relation.below ? sides.below : 0) | (relation.level ? level : 0) |
            (relation.above ? sides.above : 0));
}
