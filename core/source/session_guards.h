// What a session's edits ask of its guards.
#pragma once

#include "core/source/session.h"

// Appends those of the GUARDS_FILE in the same folder as `path`, if there is one.
bool guards_read_beside(const char *path, Guards *guards, Error *error);
// Frees `guards`.
void session_take_guards(Session *session, Guards *guards, bool staged);
bool session_load_source_guards(Session *session, Error *error);
// Keeps the staged ones, as part of the apply that `applied_at` names.
void session_commit_guards(Session *session, uint64_t applied_at);
// Drops those that came with that apply; with 0, the staged ones.
void session_withdraw_guards(Session *session, uint64_t applied_at);
