// The names that a pool knows, for completion and for suggestions.
#pragma once

#include "core/pool/pool.h"

// It owns its words, which may repeat. A zeroed one is empty.
typedef struct {
    Strings knobs, groups, users, machines, attributes;
    Arena strings;
} Vocabulary;

Vocabulary vocabulary_of(const Pool *pool);
void vocabulary_free(Vocabulary *vocabulary);
// Appends the knobs that are known or set, with those of each group.
void vocabulary_knobs(const Pool *pool, Arena *arena, Strings *knobs);
// Appends the attributes of a sample of the slots and jobs.
void vocabulary_attributes(const Pool *pool, Strings *names);
// A sentence that suggests another knob, if the name looks misspelt; else NULL.
const char *vocabulary_doubt_knob(const Pool *pool, const char *name, Arena *arena);
