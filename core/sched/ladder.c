#include "core/sched/ladder.h"

#include "core/base/bitset.h"

typedef struct {
    uint64_t key;
    Id offer;
} Rung;

struct Ladder {
    const Rung *rungs; // rising
    size_t count, words;
    // Set n has the offers of the first n * `words` rungs, so any other is one pass from it.
    const uint64_t *landings;
};

bool ladder_takes(Value value, double *number)
{
    return value_to_number(value, number) && *number > -0x1p53 && *number < 0x1p53;
}

// Keys are in the order of their numbers.
static uint64_t key_of(double number)
{
    number += 0.0; // -0.0 equals 0.0
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static void sort_by_byte(const Rung *from, Rung *to, size_t count, unsigned shift)
{
    uint32_t places[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].key >> shift & UINT8_MAX) + 1]++;
    for (size_t byte = 0; byte < UINT8_MAX; byte++)
        places[byte + 1] += places[byte];
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & UINT8_MAX]++] = from[i];
}

// Slots' numbers differ in few of their bytes, which makes this ten times as fast as qsort.
static void sort_rungs(Rung *rungs, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= rungs[i].key ^ rungs[0].key;
    Rung *spare = mem_resize(NULL, count, sizeof *spare), *from = rungs;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if (!(differing >> shift & UINT8_MAX))
            continue;
        Rung *to = from == rungs ? spare : rungs;
        sort_by_byte(from, to, count, shift);
        from = to;
    }
    if (from != rungs)
        memcpy(rungs, from, count * sizeof *rungs);
    free(spare);
}

static const uint64_t *build_landings(const Ladder *ladder, Arena *arena)
{
    size_t words = ladder->words, count = ladder->count / words + 1;
    uint64_t *landings = arena_new(arena, uint64_t, count * words);
    for (size_t n = 1; n < count; n++) {
        uint64_t *landing = landings + n * words;
        memcpy(landing, landing - words, words * sizeof *landing);
        for (size_t i = (n - 1) * words; i < n * words; i++)
            bitset_add(landing, ladder->rungs[i].offer);
    }
    return landings;
}

const Ladder *ladder_build(const Column *column, const Offers *offers, Arena *arena)
{
    if (column->stands_in || !offers->all.count)
        return NULL;
    Rung *rungs = arena_new(arena, Rung, offers->all.count);
    size_t count = 0;
    for (Id offer = 0; offer < offers->all.count; offer++) {
        Value value = column_value(column, offer);
        double number;
        if (ladder_takes(value, &number))
            rungs[count++] = (Rung){key_of(number), offer};
        else if (value.type != VALUE_UNDEFINED && value.type != VALUE_ERROR)
            return NULL;
    }
    sort_rungs(rungs, count);
    Ladder *ladder = arena_new(arena, Ladder, 1);
    *ladder = (Ladder){rungs, count, .words = offers->words};
    ladder->landings = build_landings(ladder, arena);
    return ladder;
}

static size_t count_below(const Ladder *ladder, uint64_t key)
{
    size_t low = 0, high = ladder->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ladder->rungs[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void flip_lowest(const Ladder *ladder, size_t count, uint64_t *set)
{
    size_t words = ladder->words, landed = count / words * words;
    for (size_t word = 0; word < words; word++)
        set[word] ^= ladder->landings[landed + word];
    for (size_t i = landed; i < count; i++)
        set[ladder->rungs[i].offer / 64] ^= (uint64_t)1 << ladder->rungs[i].offer % 64;
}

void ladder_select(const Ladder *ladder, Relation relation, double number, uint64_t *set)
{
    if (relation.below != relation.level)
        flip_lowest(ladder, count_below(ladder, key_of(number)), set);
    if (relation.level != relation.above)
        flip_lowest(ladder, count_below(ladder, key_of(number) + 1), set);
    if (relation.above)
        flip_lowest(ladder, ladder->count, set);
}
