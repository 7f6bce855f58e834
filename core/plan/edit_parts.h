// The parts of making edits.
#pragma once

#include "core/plan/edit.h"
#include "core/plan/host.h"

// A pool that is being edited.
typedef struct {
    Pool *pool;
    const EngineOptions *options;
    Changes *changes;
    Error *error;
} Editor;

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
#define changes_note(changes, ...) \
    strings_format_once(&(changes)->notes, &(changes)->strings, __VA_ARGS__)
