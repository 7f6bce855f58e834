// Macro expansion, as config files, submit files and job transforms have it: $(NAME),
// $(NAME:default), $INT() and its kin, $(DOLLAR). `$$(...)` is left for match time.
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

typedef struct {
    // The macro's unexpanded value, which must last until the expansion ends; NULL if it has none.
    // `name` may be in any letter case.
    const char *(*lookup)(const void *context, const char *name);
    const void *context;
    // Varies $RANDOM_INTEGER() and $RANDOM_CHOICE(), which are otherwise the same on every run.
    uint64_t seed;
} MacroSource;

// The expansion, in `arena`. NULL on a malformed function, a cycle or a result past the size limit.
const char *macro_expand(const MacroSource *source, const char *raw, Arena *arena, Error *error);
// What the line "NAME = RAW" stores: references to NAME take its present value, and the rest stay.
const char *macro_expand_self(const MacroSource *source, const char *name, const char *raw,
                              Arena *arena, Error *error);
