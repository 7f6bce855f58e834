// The full-screen console. Its thread only paints pages and handles keys; a Worker does the rest.
#pragma once

#include "core/source/source.h"

typedef struct {
    Source source;
    const char *theme; // NULL for the saved one
    bool paused;
} ConsoleOptions;

// Returns when the user quits. Fails if there is no terminal or the pool does not load.
bool console_run(const ConsoleOptions *options, Error *error);
