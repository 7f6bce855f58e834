// A session on a real pool. On any other session these do nothing, and succeed.
// A call that reads again replaces session->pool; the old one lasts until the next live_poll.
#pragma once

#include "core/source/refresh.h"
#include "core/source/session.h"

typedef struct Live {
    Link link;
    int64_t least_delay; // seconds between refreshes
    Refresh *background; // NULL if none is under way
    int64_t due;         // of the next refresh
    int failures;        // in a row
    char *stale;         // why the last refresh failed; NULL if it did not
    int64_t configs_read_at;
    int64_t whole_until; // refreshes read whole ads until then
    Map wanted;          // Names that filters and columns have asked for
    Map asked;           // the machines that were asked for their config since the last refresh
    Vec(Sighting) retired;
    Scoreboard scoreboard;
    int64_t undoing; // the apply that the staged edits take back, by its number; else 0
    Strings notices; // sentences on what was found or done at the start
} Live;

// Gives the session its Live, its survey and its pool.
bool live_open(Session *session, Progress *progress, Error *error);
void live_close(Live *live); // NULL-safe

// Starts a background refresh if one is due, and takes in one that is over. Call it every second
// or so. Returns whether the session has changed.
bool live_poll(Session *session);
// Reads whole ads and every config afresh, and waits for them.
bool live_refresh(Session *session, Progress *progress, Error *error);

// These read again if the pool's ads lack something. They refuse what the source withholds, which
// a capture does too. `text` is an expression, or a list of attributes.
bool live_need_names(Session *session, const char *text, Progress *progress, Error *error);
bool live_need_whole_ads(Session *session, Progress *progress, Error *error);
// The same for an edit, with the config of the machines that it reaches.
bool live_need_for_edit(Session *session, const Edit *edit, Error *error);
bool live_need_for_edits(Session *session, const Edits *edits, Error *error);
// Fetches the config of each machine where the plan evicts or retires a job, and plans again.
const Plan *live_plan(Session *session, int max_cycles, Progress *progress, Error *error);
// Fetches the config of these daemons, if it has not been read.
bool live_need_configs(Session *session, const DaemonNames *daemons, Progress *progress,
                       Error *error);

// Watches the pool until the open prediction has been scored; makes one if there is none.
bool live_await_score(Session *session, Progress *progress, Error *error);
// Appends sentences on what is wrong with the data: why it is stale, and who did not answer.
void live_warnings(const Session *session, Arena *arena, Strings *warnings);
