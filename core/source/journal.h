// The record of every apply on this host. It is only ever appended to, and is also the lock.
#pragma once

#include "core/source/operation.h"

#define OUTCOME_APPLIED "applied"
#define OUTCOME_ROLLED_BACK "rolled back"
#define OUTCOME_PARTLY_ROLLED_BACK "partly rolled back"

typedef struct {
    int64_t number, time;
    int64_t undoes; // the number of the apply that it takes back, or 0
    const char *user, *summary;
    const char *pool;          // --pool's host, or NULL
    const char *negotiator;    // tells one pool from another
    int64_t evictions, starts; // as predicted
    const Events *evicted;     // likewise; written, and not read back
    Operations operations;
    size_t begun;        // how many of them may have been carried out
    const char *outcome; // NULL if it is under way, or was cut short
    const char *cause;   // of a roll-back
    bool scored;
    int64_t agreed, missed;
} JournalEntry;

// Zero it before journal_open.
typedef struct {
    const char *path;
    int descriptor;
    bool locked;
    Vec(JournalEntry) entries; // by number, from 1
    Arena arena;
} Journal;

// The last of this host's LOCAL_CONFIG_DIRs; NULL on failure.
const char *local_config_folder(const Link *link, Arena *arena, Error *error);
// Reads it. With `lock` it can be written to, and no one else can until it is closed or the
// process ends; that fails at once if someone has the lock. Close it either way.
bool journal_open(Journal *journal, const Link *link, bool lock, Error *error);
void journal_close(Journal *journal);

// Each is on the disk when it returns. This one takes the entry's operations, and numbers it.
JournalEntry *journal_begin(Journal *journal, JournalEntry *entry, Error *error);
// Says that the next operation is about to be carried out.
bool journal_step(Journal *journal, JournalEntry *entry, Error *error);
bool journal_end(Journal *journal, JournalEntry *entry, const char *outcome, const char *cause,
                 Error *error);
bool journal_score(Journal *journal, int64_t number, size_t agreed, size_t missed, Error *error);
