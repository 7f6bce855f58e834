// The conditions of `if` and `elif`, which are far simpler than expressions.
#pragma once

#include "core/config/expand.h"

// The version of HTCondor that eyrie reads configuration as.
#define HTCONDOR_VERSION "25.7.2"
#define VERSION_TAG "$CondorVersion:"

// A sentence, if the text has that tag with another major version; else NULL.
const char *version_caveat(const char *text, Arena *arena);

bool condition_test(const MacroSource *macros, const char *condition, bool *holds, Error *error);
