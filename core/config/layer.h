// The inside of a Config. Private to core/config.
#pragma once

#include <stdatomic.h>

#include "core/config/config.h"

// Each daemon reads the files for itself, and `if $(IsStartd)` and the like can give each its own
// macros. So there is a view for no daemon, as HTCondor's tools have, and one for each daemon.
enum { VIEW_COUNT = 4 };

typedef struct {
    const Config *config;
    Daemon daemon;
} ConfigView;

typedef struct {
    Macro macro;        // `raw` is NULL where a name has been unset
    bool is_default;    // HTCondor would not have kept this line, as it repeats the default
    bool is_summarized; // it was read from a summary, so a daemon has been running with it
} Entry;

// For a macro that config_macros listed.
static inline const Entry *entry_of(const Macro *macro)
{
    return (const Entry *)macro;
}

struct Config {
    atomic_size_t references;
    const Config *base;
    Map entries[VIEW_COUNT]; // by macro_key; all share the first until `is_split`
    bool is_split;
    bool is_foreign; // it comes from another host's summary
    uint64_t seed;
    size_t size;
    ConfigView views[VIEW_COUNT]; // the contexts of MacroSources
    Strings omissions;
    Arena arena;
};

// The daemon of a "DAEMON." prefix, which `name` is moved past; else DAEMON_NONE.
Daemon daemon_prefix(const char **name);
// Stands for DAEMON.NAME, or for NAME alone.
uint64_t macro_key(Daemon daemon, const char *name);
// The built-in default with that key. Macros see only those that are not private.
const Macro *default_find(uint64_t key, bool private_too);

Daemon view_daemon(size_t view);
// Stores a macro whose references to itself have been expanded.
bool layer_store(Config *config, size_t view, Macro macro, bool is_summarized, Error *error);
void layer_omit(Config *config, const char *sentence);
