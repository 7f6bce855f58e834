// Macro expansion, as config files, submit files and job transforms have it: $(NAME),
// $(NAME:default), $INT() and its kin, $(DOLLAR). `$$(...)` is left for match time.
#pragma once

#include "core/classad/eval.h"

typedef struct {
    // The macro's unexpanded value, which must last until the expansion ends; NULL if it has none.
    // `name` may be in any letter case.
    const char *(*lookup)(const void *context, const char *name);
    const void *context;
    // Varies $RANDOM_INTEGER() and $RANDOM_CHOICE(), which are otherwise the same on every run.
    uint64_t seed;
    const char *daemon;  // if not NULL, DAEMON.NAME's references to NAME are to itself
    const Record *ad;    // what $EVAL() sees as MY; may be NULL
    bool no_environment; // the text is another host's, so $ENV() finds nothing
    size_t *tally;       // of the work of many expansions, which has a limit too; may be NULL
} MacroSource;

// The expansion, in `arena`. NULL on a malformed function, a cycle or a result past the size limit.
const char *macro_expand(const MacroSource *source, const char *raw, Arena *arena, Error *error);
// What the line "NAME = RAW" stores: references to NAME take its present value, and the rest stay.
const char *macro_expand_self(const MacroSource *source, const char *name, const char *raw,
                              Arena *arena, Error *error);
// Whether a macro may be called this: letters, digits, `_`, `.` and `/`.
bool macro_name_is_valid(const char *name);
