// The knobs that bear on who runs where: one row each, with its readers, type, default and help.
#pragma once

#include "core/config/config.h"

typedef enum {
    KNOB_TEXT,
    KNOB_BOOLEAN,
    KNOB_INTEGER,
    KNOB_REAL,
    KNOB_EXPRESSION,
    KNOB_LIST
} KnobType;

enum {
    KNOB_NOT_MODELLED = 1, // changes who runs where, and a plan says so when it is set
    KNOB_NEEDS_RESTART = 2,
    KNOB_PRIVATE_DEFAULT = 4, // the daemon knows the default, but $(NAME) expands to nothing
    KNOB_READ_ON_DEMAND = 8,  // only when a job names it, so such a name may be anything else
};

typedef struct {
    const char *name; // `*` stands for a group, a limit, a number or the like: GROUP_QUOTA_*
    Daemon readers;
    KnobType type;
    unsigned flags;
    const char *fallback; // HTCondor's default, raw; NULL if it has none
    const char *help;
    double minimum, maximum; // a number outside them stops the daemon; both 0 if any will do
} Knob;

// The most specific row for a name, which may have a daemon or SLOT_TYPE_n_ prefix; else NULL.
const Knob *knob_find(const char *name);
const Knob *knob_table(size_t *count);
// The daemons that read the name, narrowed by its prefix; DAEMON_NONE for a helper macro.
Daemon knob_readers(const char *name);
// Checks each knob that `daemon` reads and the config sets against the knob's type. Values from a
// summary are left to whoever reads them, since daemons tolerate some that are wrong.
bool knobs_check(const Config *config, Daemon daemon, Error *error);
// Whether the value comes from the template that every schedd uses after it has read its files.
bool knob_origin_is_stock(const char *origin);
// "negotiator", "schedd" or "startd".
const char *daemon_name(Daemon daemon);
