// The one command table. A row serves the prompt, keys, -c, scripts, help and completion.
#pragma once

#include "tui/words.h"
#include "views/page.h"

typedef struct Console Console;

// What a command that is not a view has to say. Set up by reply_start.
typedef struct {
    Line summary;  // for people
    Strings notes; // warnings, in the arena
    json_t *json;
    Page *page; // if set, scripts print it in place of the summary and the JSON
    bool quit;
    bool forbidden; // it failed because of a guard, and `json` says so
    Arena arena;
} Reply;

// `arguments` and `options` are lists of placeholders, from which usage, checks and completion
// follow. [X] may be left out, X... is the rest of the line, N is a count, and a|b is a choice.
// An option that takes a value is --name=X.
typedef struct {
    const char *name, *arguments, *options, *help;
    // One of these, or `run` and `act` together.
    const View *view; // also takes the options of every view
    bool (*run)(Desk *desk, const Query *query, Reply *reply, Error *error);
    bool (*act)(Console *console, const Query *query, Error *error); // in the console alone
    // Whether the options and arguments go together, where the placeholders cannot say.
    bool (*check)(const Query *query, Error *error);
    const char *tab; // its title, if the view has a tab in the console
    bool standalone; // `run` needs no pool
} Command;

const Command *command_table(size_t *count);
// Fails with the nearest name.
const Command *command_find(const char *name, Error *error);
// "stage [--on TARGET] [--map] FILE"
const char *command_usage(const Command *command, Arena *arena);
// Append the placeholders.
void command_arguments(const Command *command, Arena *arena, Strings *arguments);
void command_options(const Command *command, Arena *arena, Strings *options);
// Whether its last argument is the rest of the line.
bool command_is_verbatim(const Command *command);

// Fills an empty query, which the caller frees either way. NULL on wrong usage.
const Command *command_parse(Words words, Query *query, Error *error);
// The same for the words after the name, of a command that need not be in the table.
bool command_parse_as(const Command *command, Words words, Query *query, Error *error);

// Runs it, once the pool has been read as far as it needs. A view is built once, for its --out.
bool command_run(const Command *command, Desk *desk, const Query *query, Reply *reply,
                 Error *error);

void reply_start(Reply *reply);
void reply_free(Reply *reply);
