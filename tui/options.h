// The program's own options. A row serves the command line, --help, the man page and completion.
#pragma once

#include "core/source/source.h"

// The Makefile reads this line.
#define EYRIE_VERSION "0.1.0"

typedef enum {
    OPTION_DEMO = SOURCE_DEMO,
    OPTION_SCENARIO = SOURCE_SCENARIO,
    OPTION_SNAPSHOT = SOURCE_SNAPSHOT,
    OPTION_POOL = SOURCE_POOL,
    OPTION_URL = SOURCE_URL,
    OPTION_CONFIG,
    OPTION_ALLOW_APPLY,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_COMMAND,
    OPTION_SCRIPT,
    OPTION_THEME,
    OPTION_PAUSED,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_MAN,
    OPTION_COMPLETE,
    OPTION_COUNT,
} OptionId;

typedef struct {
    const char *name, *value, *help; // `value` is a placeholder, or NULL if it takes none
} ProgramOption;

extern const ProgramOption program_options[OPTION_COUNT];

// For "--demo" or "--demo=campus". OPTION_COUNT if there is none.
OptionId option_find(const char *word);
