// The functions of the language: a table row each, in the builtin_*.c files.
// Private to core/classad.
#pragma once

#include "core/classad/run.h"

typedef struct {
    Run *run;
    const Nested *scope;
    const Expr *expr;
    const Value *args;
    size_t count;
    int variant;
} Call;

// What is done with a call's arguments before the function sees them.
typedef enum {
    ARGS_PLAIN,          // evaluated; undefined is a wrong type like any other
    ARGS_UNDEFINED_WINS, // evaluated; any undefined one makes the result undefined
    ARGS_ERROR_WINS,     // the same, unless another is an error
    ARGS_UNEVALUATED,
} ArgumentRule;

struct Builtin {
    const char *name;
    // One letter an argument: s(tring), i(nteger), l(ist) or a(ny). Those after `|` are optional,
    // and `*` takes any more. A wrong type or count is an error.
    const char *signature;
    Value (*function)(const Call *call);
    ArgumentRule rule;
    int variant;           // tells apart the rows that share a function
    unsigned dependencies; // EXPR_ flags
};

// Each ends with a NULL name.
extern const Builtin argument_builtins[], source_builtins[], context_builtins[], list_builtins[],
    number_builtins[], regex_builtins[], string_builtins[], string_list_builtins[], time_builtins[];

const Builtin *builtin_named(const char *name);
unsigned builtin_dependencies(const Builtin *builtin, size_t argument_count);
Value builtin_call(Run *run, const Expr *expr, const Nested *scope);

typedef Vec(Value) Values;

// An optional string argument.
const char *call_string_or(const Call *call, size_t index, const char *fallback);
// Functions evaluate a list's items where they are called, not where the list was written.
Value call_item(const Call *call, const List *list, size_t index);
Value call_span(const Call *call, const char *start, size_t length);
// How long a string the work limit still allows.
size_t call_room(const Call *call);
bool call_has_room(const Call *call, const Text *text);
// These free what they are given.
Value call_finish_text(const Call *call, Text *text);
Value call_finish_list(const Call *call, Values *items);

// As string(), real() and int() convert: undefined stays so, and what cannot be is an error.
Value convert_to_string(const Call *call, Value value);
Value convert_to_real(Value value);
Value convert_to_integer(Value value);

// Walks a string list. Items are never empty.
typedef struct {
    const char *item, *rest;
    size_t length;
    bool trims;       // white space from the ends of items
    uint64_t ends[4]; // the separators and NUL, as a bitset
} StringList;

void string_list_start(StringList *list, const char *string, const char *separators);
bool string_list_next(StringList *list);
// Moves on to the item that equals `wanted`, if there is one.
bool string_list_seek(StringList *list, const char *wanted, bool ignores_case);
