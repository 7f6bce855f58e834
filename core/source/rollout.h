// Carries operations out on a real pool, and takes them back.
#pragma once

#include "core/source/journal.h"

// Lists everything that the session's edits take on its pool, or fails if any part cannot be done.
// It changes nothing.
bool rollout_prepare(const Session *session, Operations *operations, Error *error);
// The same for taking back an apply.
bool rollout_prepare_undo(const Session *session, const JournalEntry *entry, Operations *operations,
                          Error *error);

// Carries out the entry's operations and ends it. After a failure, what was done has been taken
// back; if that fails too, the entry stays open, and the error says so.
bool rollout_run(const Link *link, Journal *journal, JournalEntry *entry, Error *error);
// Takes back and ends an entry that was left open. Fails, with what remains, if not all of it could
// be taken back.
bool rollout_recover(const Link *link, Journal *journal, JournalEntry *entry, Error *error);
