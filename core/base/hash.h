// 64-bit hashes. Where a hash stands for a value, two of a million values collide once in 4e7 runs.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Order matters: hash_mix(hash_mix(h, a), b) differs from hash_mix(hash_mix(h, b), a).
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    uint64_t x = (hash + 0x9e3779b97f4a7c15U) * 0xff51afd7ed558ccdU;
    x = (x ^ (x >> 32) ^ word) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 29)) * 0x94d049bb133111ebU;
    return x ^ (x >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_string(const char *string);
// Folds ASCII letters, as HTCondor does in names.
uint64_t hash_nocase(const char *bytes, size_t length);

// A deterministic random stream; `state` starts as the seed.
static inline uint64_t random_next(uint64_t *state)
{
    return hash_mix(++*state, 0);
}

// In [0, 1).
static inline double random_fraction(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}
