// A job's arguments and environment. In version 2 of their syntax, white space separates words,
// single quotes protect it, and a doubled quote within them is one.
#pragma once

#include "core/base/text.h"

#define ARGUMENT_SPACES " \t\r\n"

// Appends the words, which live in `arena`. False if a quote is not closed.
bool arguments_split(Arena *arena, const char *line, Strings *words);
// Adds a word to a line, with quotes around only the runs of characters that need them.
void arguments_add(Text *line, const char *word);
// Sorts NAME=VALUE words by name, and keeps the last of each name.
// Returns one that has not that form, or NULL; a `$$(...)` needs no value.
const char *environment_settle(Strings *words);
