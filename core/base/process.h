// Runs a program with no shell, no terminal and no input, and kills it if it takes too long.
#pragma once

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/base/text.h"

// Reads the program's output while it is being written.
typedef bool OutputReader(void *context, int descriptor, Error *error);

typedef struct {
    const char *const *words; // the program, which is looked up on PATH, its arguments, and NULL
    int seconds;
    const Progress *progress; // may be NULL
} Process;

// Fails unless the program exits with 0 and the reader succeeds, so output that was cut short
// never passes for whole. The error has the start of what the program wrote to standard error.
bool process_stream(const Process *process, OutputReader *reader, void *context, Error *error);
// The same, appending the output to `output`.
bool process_collect(const Process *process, Text *output, Error *error);
bool process_is_on_path(const char *program);
