// What is asked of a view or a command: its arguments and options, and where the answer goes.
#pragma once

#include "core/base/text.h"

typedef struct View View;

typedef enum { MEDIUM_TEXT, MEDIUM_JSON, MEDIUM_CSV, MEDIUM_CONSOLE } Medium;

typedef struct {
    const char *name, *value; // a flag's value is ""
} Option;

// A zeroed one is empty and ready. It owns its strings.
typedef struct {
    const View *view;
    Medium medium;
    Strings arguments;
    Vec(Option) options;
    uint64_t focus; // the key of the console's selected row
    Arena strings;
} Query;

void query_add_argument(Query *query, const char *argument);
// NULL if it was not given.
const char *query_argument(const Query *query, size_t index);
const char *query_option(const Query *query, const char *name);
// NULL takes the option away.
void query_set_option(Query *query, const char *name, const char *value);
// Whether it wants one row for each thing, rather than a tree or batches.
bool query_is_flat(const Query *query);
// The option --cycles, or a plan's default.
int query_cycles(const Query *query);
// Stands for the arguments and for the options in the list: "--on --cycles".
uint64_t query_hash(const Query *query, const char *options);
// Replaces `query` with a copy of `other`.
void query_assign(Query *query, const Query *other);
void query_free(Query *query);
