// Checks policy for mistakes that HTCondor accepts in silence.
#pragma once

#include "core/pool/policy.h"

typedef enum { LINT_ERROR, LINT_WARNING, LINT_NOTE, LINT_SEVERITY_COUNT } Severity;

typedef struct {
    const char *rule; // "misspelt-knob"
    Severity severity;
    const char *file;  // NULL if no line of config is at fault
    int line;          // 0 if it is not known
    const char *where; // "negotiator", "node1.example.org", "12 machines"; NULL for a lone file
    const char *problem, *consequence, *fix; // sentences
    bool staged;                             // the staged edits bring it about
} Finding;

typedef struct {
    Vec(Finding) list; // the gravest first
    size_t counts[LINT_SEVERITY_COUNT];
    Arena strings;
} Findings;

// `edited` is `pool` with the staged edits made, or NULL. A pool with no machine and no schedd
// stands for a lone config file, which may be any daemon's, and one of several.
Findings lint_run(const Pool *pool, const Pool *edited);
void findings_free(Findings *findings);
// "error", "warning" or "note".
const char *severity_name(Severity severity);
