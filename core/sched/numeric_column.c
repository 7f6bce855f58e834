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

static inline void note_number(Word *word, uint64_t bit, double number)
{
    word->of[bit] = (float)number;
    word->numbers |= (uint64_t)1 << bit;
    word->rounded |= (uint64_t)(word->of[bit] != number) << bit;
}

OUT_OF_LINE static void read_more(const NumericColumn *numeric, Word *word, size_t index,
                                  uint64_t unread)
{
    const Offers *offers = numeric->matcher->offers;
    word->read |= unread;
    word_each(bit, unread) {
        Id offer = (Id)(index * 64 + bit);
        const Stored *stored = column_of_kin(numeric->column, offers, offer);
        Value value;
        double number;
        if (stored->origin == ORIGIN_AMOUNT)
            value = value_real(column_amount(stored, offers, offer));
        else if (!column_find(numeric->column, offers, offer, &value))
            continue;
        if (is_exact_number(value, &number))
            note_number(word, bit, number);
        else if (value.type != VALUE_UNDEFINED)
            word->others |= (uint64_t)1 << bit;
    }
}

// The places that have more than `number`, or else less.
static inline uint64_t compare_all(const Word *word, float number, bool above)
{
    typedef float Floats __attribute__((vector_size(16)));
    typedef uint32_t Masks __attribute__((vector_size(16)));
    uint64_t found = 0;
    for (size_t first = 0; first < 64; first += 32) {
        Masks masks = {0}, bits = {1, 2, 4, 8};
#pragma GCC unroll 8
        for (size_t i = 0; i < 32; i += 4) {
            Floats four;
            memcpy(&four, word->of + first + i, sizeof four);
            masks |= (Masks)(above ? four > number : four < number) & bits << i;
        }
        found |= (uint64_t)(masks[0] | masks[1] | masks[2] | masks[3]) << first;
    }
    return found;
}

uint64_t numeric_column_compare(NumericColumn *numeric, Relation relation, double number,
                                size_t word, uint64_t offers, uint64_t *settled)
{
    if (!numeric->words[word])
        numeric->words[word] = arena_new(&numeric->matcher->kept, Word, 1);
    Word *read = numeric->words[word];
    if (offers & ~read->read)
        read_more(numeric, read, word, offers & ~read->read);
    // Rounding keeps numbers in order, but may make two the same.
    uint64_t inexact = (float)number != number ? read->numbers : read->rounded;
    uint64_t below =
        inexact || relation.below != relation.level ? compare_all(read, (float)number, false) : 0;
    uint64_t above =
        inexact || relation.above != relation.level ? compare_all(read, (float)number, true) : 0;
    uint64_t level = ~below & ~above, unsure = level & inexact;
    *settled = read->read & ~read->others & ~unsure;
    return read->numbers & ~unsure &
           ((relation.below ? below : 0) | (relation.level ? level : 0) |
            (relation.above ? above : 0));
}

uint64_t numeric_column_compare_altered(const NumericColumn *numeric, Relation relation,
                                        double number, size_t word, uint64_t offers,
                                        uint64_t *settled)
{
    const Offers *all = numeric->matcher->offers;
    uint64_t kept = *settled = 0;
    word_each(bit, offers) {
        Id offer = (Id)(word * 64 + bit);
        const Stored *stored = column_of_kin(numeric->column, all, offer);
        double amount;
        if (stored->origin != ORIGIN_AMOUNT ||
            !is_exact_number(value_real(all->all.at[offer].altered->of[stored->value.integer]),
                             &amount))
            continue;
        *settled |= (uint64_t)1 << bit;
        kept |= (uint64_t)(amount < number   ? relation.below
                           : amount > number ? relation.above
                                             : relation.level)
                << bit;
    }
    return kept;
}
