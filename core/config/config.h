// One host's HTCondor configuration: macros over the built-in defaults, with their origins.
// Counted. Fill one, then share it: from then on it is only read, by any thread.
#pragma once

#include "core/config/expand.h"

typedef struct Config Config;

typedef enum {
    DAEMON_NONE = 0,
    DAEMON_NEGOTIATOR = 1,
    DAEMON_SCHEDD = 2,
    DAEMON_STARTD = 4,
    DAEMON_ALL = 7,
} Daemon;

typedef struct {
    const char *name;
    const char *raw;  // unexpanded, but for references to itself
    const char *file; // NULL for a built-in default
    int line;         // 0 if not known
} Macro;

typedef Vec(const Macro *) Macros;

// `host` gives FULL_HOSTNAME and HOSTNAME; it may be NULL.
Config *config_create(const char *host);
// A layer that is read after `base`, which it retains. Constant time.
Config *config_derive(const Config *base);
const Config *config_retain(const Config *config);
void config_release(const Config *config); // NULL-safe

// These never run a program. They also read `condor_config_val -summary` output, whose
// "# from FILE" lines give origins. After a failure the config is fit only to release.
bool config_read_file(Config *config, const char *path, Error *error);
bool config_read_text(Config *config, const char *text, const char *file, Error *error);
// Reads a host's whole configuration, as if CONDOR_CONFIG named `path`: the file, then what
// LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE name. A summary is whole already, and is read alone.
bool config_read_root(Config *config, const char *path, Error *error);
// Gives a fact that HTCondor finds out for itself, such as DETECTED_MEMORY, unless a file sets it.
void config_set_detected(Config *config, const char *name, const char *value);
// As the line "NAME = RAW" would.
bool config_set(Config *config, const char *name, const char *raw, const char *file, Error *error);
// Back to the built-in default, daemon-prefixed forms too.
void config_unset(Config *config, const char *name);

// What `daemon` reads for the name: DAEMON.NAME, else NAME, else the default; NULL if none.
const Macro *config_find(const Config *config, Daemon daemon, const char *name);
// Expanded into `arena`, and trimmed. NULL if it is not set or comes to nothing, which HTCondor
// treats alike.
const char *config_value(const Config *config, Daemon daemon, const char *name, Arena *arena);
const char *config_expand(const Config *config, Daemon daemon, const char *raw, Arena *arena);
// As config_value, which gives NULL for a cycle or a malformed function; this says what and where.
bool config_string(const Config *config, Daemon daemon, const char *name, Arena *arena,
                   const char **value, Error *error);
// Parsed in store_lasting(); NULL if the knob is not set. Errors are at the line that set it.
bool config_expression(const Config *config, Daemon daemon, const char *name, const Expr **expr,
                       Error *error);
// Appends the items of a list that `items` lacks, whatever their letter case.
void config_list(const Config *config, Daemon daemon, const char *name, Arena *arena,
                 Strings *items);
// The macros that the value uses, at any depth, that are not set and have no $(NAME:default).
Strings config_missing_macros(const Config *config, Daemon daemon, const Macro *macro,
                              Arena *arena);
// Says that the error is about this knob, at the line that set it. Returns false.
bool config_blame(const Config *config, Daemon daemon, const char *name, Error *error);
// The macros as `daemon` sees them, for expand.h. It does not retain the config.
MacroSource config_source(const Config *config, Daemon daemon);
// As HTCondor reads them, expressions included. `value` is left alone if the knob is not set.
// A knob that is set to nothing has its default. A value of the wrong type or out of range is
// an error at the line that set it.
bool config_boolean(const Config *config, Daemon daemon, const char *name, bool *value,
                    Error *error);
bool config_number(const Config *config, Daemon daemon, const char *name, double *value,
                   Error *error);

// Appends the macros that files or edits set, in any layer, sorted by name.
void config_macros(const Config *config, Macros *macros);
// The same, for the top layer alone.
void config_own_macros(const Config *config, Macros *macros);
// Appends a sentence for each thing that was passed over: an include that names a program, a
// template that is not built in. A plan lists them among its assumptions.
void config_omissions(const Config *config, Strings *sentences);
