// What the expander shares with the $FUNCTION() macros and with templates. Private to core/config.
#pragma once

#include "core/config/expand.h"

typedef struct {
    const MacroSource *source;
    Error *error;
    Arena scratch;
    Eval eval; // for $INT() and its kin, which share its limits
    uint64_t random_state;
    size_t work; // spent so far, so that a runaway expansion ends quickly
    int depth;   // of macros within macros
} Expansion;

// `letters` follow the F of $Fpq(). Returns NULL on failure.
typedef const char *MacroFunction(Expansion *expansion, const char *letters, char *arguments);

typedef struct {
    const char *name;
    MacroFunction *call;
    bool takes_name; // its argument has the form NAME or NAME:default
} MacroFunctionRow;

// The function that the word between `$` and `(` names, or NULL.
const MacroFunctionRow *macro_function_find(const char *word, size_t length);
MacroFunction macro_path_parts, macro_path_base, macro_path_folder;

const char *expansion_lookup(const Expansion *expansion, const char *name);
// The whole expansion of `raw`, in the scratch arena; NULL on failure.
char *expansion_run(Expansion *expansion, const char *raw);
// A function's argument: the expansion of the macro that it names, else of itself.
char *expansion_argument(Expansion *expansion, const char *argument);
// The `)` that ends a default, as in $(NAME:default), given the default's first character. NULL if
// there is none, or if `is_allowed` (which may be NULL) refuses a character outside parentheses.
const char *default_end(const char *at, bool (*is_allowed)(char c));
