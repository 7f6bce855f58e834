// The line syntax that config files, submit files and job transforms share: comments,
// continuations, `@=` blocks, if/elif/else, include, use, error and warning. It runs no program.
#pragma once

#include "core/config/expand.h"

typedef struct StatementReader StatementReader;

typedef struct {
    const char *name; // of an assignment; NULL for any other line
    const char *text; // an assignment's raw value, self-references expanded; else the trimmed line
    const char *file; // interned
    int line;
    StatementReader *reader;
} Statement;

// Callbacks get `context`. A statement's strings last until its callback returns. An error that a
// callback leaves without a place gets the statement's.
typedef struct {
    MacroSource macros; // for conditions, self-references and the names of includes
    void *context;
    // `+Name = value` assigns to `MY.Name`, as in submit files and transforms.
    bool submit_syntax;
    bool (*assign)(void *context, const Statement *statement, Error *error);
    // A line that is neither an assignment nor a keyword above: `queue`, `SET`. If NULL, an error.
    bool (*other)(void *context, const Statement *statement, Error *error);
    // Gets a sentence for each thing that is passed over. May be NULL.
    void (*omit)(void *context, const char *sentence);
    // Gets each comment line, with its `#`. May be NULL.
    void (*comment)(void *context, const char *text);
    bool no_includes; // the text is another host's, so `include` is passed over
} StatementHandler;

// `file` names the text in errors, and its folder is where relative includes start.
bool statements_read_text(const StatementHandler *handler, const char *text, const char *file,
                          Error *error);
bool statements_read_file(const StatementHandler *handler, const char *path, Error *error);
// Reads one statement, which may be a `use`, as if it stood at the given place.
bool statements_read_line(const StatementHandler *handler, const char *text, const char *file,
                          int line, Error *error);
// Lets a callback take the lines that follow its statement, as `queue ... from (` does: the next
// line that is not a comment, trimmed, with continuations joined. NULL at the end of the text.
const char *statements_next_line(StatementReader *reader);
