// What every stage of one submission shares.
#pragma once

#include "core/classad/eval.h"
#include "core/submit/submit.h"

typedef struct {
    const SubmitPolicy *policy;
    const Submission *submission;
    Store *store;
    const char *owner, *domain;
    Strings *warnings;
    size_t tally;       // of macro expansions
    size_t stored_size; // of the store, before this submission
    bool refused;       // the failure is the schedd's refusal, not a fault in the file

    // The proc in hand.
    int cluster, proc;
    bool varies; // its number or chance has been read, so the next proc may come out otherwise
    Eval eval;   // its scratch arena holds whatever lasts for just this proc
} SubmitRun;

// For `return refuse(run, error, ...)`.
#define refuse(run, ...) ((run)->refused = true, fail(__VA_ARGS__))

void submit_begin_proc(SubmitRun *run, int cluster, int proc);
// Fails once the submission's ads have taken too much memory.
bool submit_check_size(SubmitRun *run, Error *error);
// Adds a sentence to the result, once.
void submit_warn(SubmitRun *run, const char *format, ...) PRINTF_LIKE(2, 3);
// A string that lasts until the next proc begins.
NEVER_NULL char *submit_format(SubmitRun *run, const char *format, ...) PRINTF_LIKE(2, 3);
// Returns `raw`, a macro's value that is about to be expanded, and notes whether it rolls dice.
const char *submit_watch_macro(SubmitRun *run, const char *raw);
// Seeds the macro functions that roll dice: another for each proc, and for each `salt`.
uint64_t submit_seed(const SubmitRun *run, const char *salt);
Value submit_evaluate(SubmitRun *run, Value value, const Record *my, const Record *target);
// A string's text, or any other value's source.
const char *submit_value_text(SubmitRun *run, Value value);
// A list, an ad or an expression from elsewhere, as one that the run's store owns.
Value submit_reparse(SubmitRun *run, Value value);
