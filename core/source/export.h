// Writes staged edits as files and commands, for a site that uses configuration management.
#pragma once

#include "core/source/session.h"

// Makes a new folder. Appends the names of its files, which live in `arena`.
bool export_write(const Session *session, const char *folder, Arena *arena, Strings *files,
                  Error *error);
