// Asks a running daemon, or this host's config files, what is really in force.
#pragma once

#include "core/source/operation.h"

typedef enum { IN_DAEMON, IN_FILES } Whereabouts;

// A knob's raw value, which is NULL if it has none.
bool probe_knob(const Link *link, const Operation *knob, Whereabouts where, Arena *arena,
                const char **raw, Error *error);
// Fails, naming the file that sets it, unless the knob's value is `after`. A daemon is given the
// link's time-out to read its config.
bool probe_expect_knob(const Link *link, const Operation *knob, Whereabouts where, Error *error);
// The same for a USERPRIO.
bool probe_expect_account(const Link *link, const Operation *userprio, Error *error);
// Fails if this host's files hold policy that the running daemon has yet to read, since a
// reconfig would put that in force too, with no preview.
bool probe_files_are_read(const Link *link, const Survey *survey, DaemonName who, Error *error);
// Whether a value from this file is one that was set remotely.
bool origin_is_persistent(const char *origin);
