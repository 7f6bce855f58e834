// The order in which a collector hands over its ads, which settles the negotiator's ties.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Continues the hash of an ad's name, which begins at 0, over `length` more bytes.
uint64_t collector_hash(uint64_t hash, const char *bytes, size_t length);

// A slot's name, hashed in two parts, between which its dynamic slots put their numbers.
typedef struct {
    uint64_t before, after, shift;
} NameHash;

NameHash collector_name_hash(const char *name);
// Of that dynamic slot's name or, if `child_number` is 0, of the slot's own.
uint64_t collector_slot_hash(const NameHash *name, unsigned child_number);
// Given the hashes of ads in the order that they first arrived, gives their indexes in the order
// of the answer. The caller frees the result.
uint32_t *collector_order(const uint64_t *hashes, size_t count);
