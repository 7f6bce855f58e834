// The words of a command: from a line, split as a shell would with no expansion, or already split.
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

// Set `line`, or `list` and `count`.
typedef struct {
    const char *line;
    const char *const *list;
    size_t count;
} Words;

// `*word` is NULL at the end. Fails on a quote that is not closed.
bool words_next(Words *words, Arena *arena, const char **word, Error *error);
// All that is left, verbatim but for the white space around it.
const char *words_rest(Words *words, Arena *arena);
