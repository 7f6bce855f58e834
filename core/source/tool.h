// Command lines for HTCondor's tools. No name that comes from a user or an ad can become an option.
#pragma once

#include "core/base/process.h"
#include "core/source/link.h"

// Start one with tool_command. The strings are borrowed.
typedef struct {
    Strings words;
    const char *unsafe; // the first name that was refused
} ToolCommand;

// `pool` is --pool's host, or NULL.
ToolCommand tool_command(const char *program, const char *pool);
// Adds the program's own words, up to a NULL.
__attribute__((sentinel)) void tool_add(ToolCommand *command, ...);
// Adds a name from outside.
void tool_add_name(ToolCommand *command, const char *name);
// A condor_config_val that asks a running daemon.
ToolCommand tool_config_val(const char *pool, DaemonName who);
bool tool_check_name(const char *name, Error *error);

// These run the command and free it. `output` may be NULL.
bool tool_run(ToolCommand *command, const Link *link, const Progress *progress, Text *output,
              Error *error);
bool tool_stream(ToolCommand *command, const Link *link, const Progress *progress,
                 OutputReader *reader, void *context, Error *error);
// The same, giving its trimmed output; NULL on failure.
const char *tool_ask(ToolCommand *command, const Link *link, Arena *arena, Error *error);
// Frees the command, and gives it as a line for a shell; NULL if a name in it was refused.
const char *tool_describe(ToolCommand *command, Arena *arena, Error *error);
