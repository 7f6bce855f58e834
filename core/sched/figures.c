#include "core/sched/figures.h"

#include "core/base/hash.h"

typedef struct {
    uint64_t read, numbers, others;
    double of[64];
} Word;

struct Figures {
    Matcher *matcher;
    const Column *column;
    Word *words[];
};

bool figure_of(Value value, double *number)
{
    return value_to_number(value, number) && *number > -0x1p53 && *number < 0x1p53;
}

Figures *figures_find(Matcher *matcher, Name name)
{
    const Column *column = finder_column(&matcher->finder, name);
    if (column->has_expressions || column->flags)
        return NULL;
    MapEntry *entry = map_insert(&matcher->memo, hash_mix(MEMO_FIGURES, name), NULL);
    if (!entry->pointer) {
        Figures *figures = entry->pointer = arena_alloc(
            &matcher->kept, 1, sizeof(Figures) + matcher->offers->words * sizeof(Word *));
        *figures = (Figures){matcher, column};
    }
    return entry->pointer;
}

static const Word *read_word(Figures *figures, size_t index, uint64_t offers)
{
    if (!figures->words[index])
        figures->words[index] = arena_new(&figures->matcher->kept, Word, 1);
    Word *word = figures->words[index];
    word_each(bit, offers & ~word->read) {
        Value value;
        if (!column_find(figures->column, figures->matcher->offers, (Id)(index * 64 + bit), &value))
            continue;
        if (figure_of(value, &word->of[bit]))
            word->numbers |= (uint64_t)1 << bit;
        else if (value.type != VALUE_UNDEFINED)
            word->others |= (uint64_t)1 << bit;
    }
    word->read |= offers;
    return word;
}

uint64_t figures_compare(Figures *figures, Relation relation, double number, size_t word,
                         uint64_t offers, uint64_t *others)
{
    const Word *read = read_word(figures, word, offers);
    uint64_t numbers = offers & read->numbers, below = 0, above = 0;
    word_each(bit, numbers) {
        below |= (uint64_t)(read->of[bit] < number) << bit;
        above |= (uint64_t)(read->of[bit] > number) << bit;
    }
    *others = offers & read->others;
    return (relation.below ? below : 0) | (relation.above ? above : 0) |
           (relation.level ? numbers & ~below & ~above : 0);
}
