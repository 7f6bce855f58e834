// Regular expressions in HTCondor's dialect, PCRE2. A compiled one is safe to share.
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

typedef struct Pattern Pattern;

// `options` may hold `i` to ignore letter case and `U` to be ungreedy. NULL on failure.
Pattern *pattern_compile(const char *source, const char *options, Error *error);
// Appends the match and its groups, which live in `arena`, unless `groups` is NULL.
// A search that takes too long finds nothing, as in HTCondor.
bool pattern_match(const Pattern *pattern, const char *subject, Arena *arena, Strings *groups);
// Puts the groups in the places of \0 to \9.
const char *pattern_substitute(const char *value, const Strings *groups, Arena *arena);
void pattern_free(Pattern *pattern); // NULL-safe
