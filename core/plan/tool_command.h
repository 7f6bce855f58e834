// The edits that HTCondor's own tools make, from their command lines.
#pragma once

#include "core/plan/edit.h"

// Reads "userprio -setfactor USER N" or "drain -fast MACHINE", with or without "condor_" in front.
// The edit points into `words`.
bool edit_from_tool_command(const char *const *words, size_t count, Edit *edit, Error *error);
