// The offers of one word of a set, grouped by some class that each has.
#pragma once

#include <stdint.h>

#include "core/base/arena.h"

typedef struct {
    uint64_t offers; // 0 ends a list
    uint32_t class;
} Peers;

// Of a word's `count` offers. The list lives in `arena`.
const Peers *peers_list(const uint32_t *class_of, size_t count, Arena *arena);
