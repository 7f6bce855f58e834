// Regular expressions, compiled once a thread and paid for in work. Private to core/classad.
#pragma once

#include "core/classad/run.h"

typedef struct Regex Regex;

enum { REGEX_GROUPS = 10, REGEX_NO_MATCH = 0, REGEX_FAILED = -1 };

// `options` are letters: i, m, s and x. NULL if the pattern is wrong. Valid until the next call.
const Regex *regex_compile(Run *run, const char *pattern, const char *options);

typedef enum { MATCH_ANY, MATCH_NOT_EMPTY, MATCH_NOT_EMPTY_AT_OFFSET } Demand;

typedef struct {
    const char *subject;
    size_t length, offset;
    Demand demand;
    const size_t *bounds; // of the groups that matched, in pairs; valid until the next search
} Search;

// Returns one more than the highest group that matched, or one of the REGEX_ results.
int regex_search(Run *run, const Regex *regex, Search *search);
// True, false or error.
Value regex_test(Run *run, const Regex *regex, const char *subject, size_t length);
