// The parts of making edits.
#pragma once

#include "core/plan/edit.h"

// A pool that is being edited.
typedef struct {
    Pool *pool;
    const EngineOptions *options;
    Changes *changes;
    Error *error;
} Editor;

// One daemon of the pool: the negotiator, a schedd or a machine's startd.
typedef struct {
    Daemon daemon;
    Id id;
} Host;

size_t host_count(const Pool *pool);
Host host_at(const Pool *pool, size_t index);
const char *host_name(const Pool *pool, Host host);
const DaemonPolicy *host_policy(const Policy *policy, Host host);
// The config that edits build on, retained.
const Config *host_config(const Pool *pool, Host host);
bool host_is_target(const Pool *pool, Host host, const char *target);

// Gives a host's new config, or leaves it NULL, and if it gives one, what host_config gives as
// `old`. Both are retained.
typedef bool ConfigChooser(void *context, Host host, const Config **old, const Config **chosen);
// Gives the pool `policy`, which it takes over, with the chosen configs, and restarts the startds
// whose slots must change.
bool reconfigure(Editor *editor, Policy *policy, ConfigChooser *choose, void *context,
                 bool maps_changed);
// The config edits and map files among `edits`.
bool edit_configs(Editor *editor, const Edits *edits);

// Whether the startd would make other slots from `edited`.
bool restart_is_needed(const Config *old, const Config *edited);
// Gives a machine that has no claims the slots that `config` makes.
bool restart_startd(Editor *editor, const Policy *policy, Id machine, const Config *old,
                    const Config *config);

// Copies the strings.
void changes_add(Changes *changes, const Change *change);
void changes_note(Changes *changes, const char *format, ...) PRINTF_LIKE(2, 3);
