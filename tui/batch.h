// Runs commands without the console, and prints their results.
#pragma once

#include "tui/command.h"

typedef enum { EXIT_DONE, EXIT_BAD_INPUT, EXIT_USAGE, EXIT_FAILED_CHECK } ExitStatus;

// Set `source` and `medium`, and zero the rest. The pool is loaded when a command first needs it.
typedef struct {
    Source source;
    Medium medium;
    Desk desk;
    ExitStatus status;
    Strings warned; // interned; each is printed once in a run
    bool over;      // a command has failed or quit, so no more run
} Batch;

void batch_run(Batch *batch, Words words);
// One command a line, less blank lines and comments. "-" is standard input.
void batch_run_script(Batch *batch, const char *path);
ExitStatus batch_finish(Batch *batch);
