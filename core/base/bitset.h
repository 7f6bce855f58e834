// Sets of small numbers, as arrays of words that the caller owns.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline size_t bitset_words(size_t bits)
{
    return (bits + 63) / 64;
}

static inline bool bitset_has(const uint64_t *set, size_t bit)
{
    return set[bit / 64] >> (bit % 64) & 1;
}

static inline void bitset_add(uint64_t *set, size_t bit)
{
    set[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static inline void bitset_remove(uint64_t *set, size_t bit)
{
    set[bit / 64] &= ~((uint64_t)1 << (bit % 64));
}

// The first member from `bit` on, or SIZE_MAX.
static inline size_t bitset_next(const uint64_t *set, size_t words, size_t bit)
{
    size_t word = bit / 64;
    uint64_t rest = word < words ? set[word] & (UINT64_MAX << (bit % 64)) : 0;
    while (!rest && ++word < words)
        rest = set[word];
    return rest ? word * 64 + (size_t)__builtin_ctzll(rest) : SIZE_MAX;
}

static inline bool bitset_is_empty(const uint64_t *set, size_t words)
{
    return !words || (!set[0] && memcmp(set, set + 1, (words - 1) * sizeof *set) == 0);
}

// Sets `set` to what `from` has and `other` lacks. Returns whether there is any.
static inline bool bitset_minus(uint64_t *set, const uint64_t *from, const uint64_t *other,
                                size_t words)
{
    uint64_t any = 0;
    for (size_t i = 0; i < words; i++)
        any |= set[i] = from[i] & ~other[i];
    return any;
}

static inline size_t bitset_count(const uint64_t *set, size_t words)
{
    size_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += set[i] ? (size_t)__builtin_popcountll(set[i]) : 0;
    return count;
}

// Declares `bit` as each member in turn. The body may remove it.
#define bitset_each(bit, set, words) \
    for (size_t bit = bitset_next(set, words, 0); (bit) != SIZE_MAX; \
         (bit) = bitset_next(set, words, (bit) + 1))

// The same for one word, which is evaluated once.
#define word_each(bit, word) \
    for (uint64_t bit##_left = (word), bit; \
         bit##_left && ((bit) = (uint64_t)__builtin_ctzll(bit##_left), true); \
         bit##_left &= bit##_left - 1)
