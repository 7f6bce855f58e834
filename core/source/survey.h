// What has been read of a real pool, from files, tools or REST, before it becomes a Pool.
#pragma once

#include "core/pool/policy.h"

typedef enum {
    ADS_SLOTS,
    ADS_JOBS,
    ADS_ACCOUNTING,
    ADS_NEGOTIATOR,
    ADS_SUBMITTERS,
    ADS_SCHEDDS,
    AD_KIND_COUNT,
} AdKind;

typedef struct {
    const char *name, *text; // the name is interned; the negotiator's is ""
    const char *label;       // names it in errors
    Daemon daemon;
} DaemonConfig;

typedef struct Survey {
    Store *store;
    Ads ads[AD_KIND_COUNT];
    const char *labels[AD_KIND_COUNT]; // name the ads in errors; NULL if they were not read
    Vec(DaemonConfig) configs;
    Map config_ids;
    Vec(SiteFile) maps;
    Strings gaps;         // sentences on what could not be read
    Strings history_gaps; // the same for a capture's history
    Ids withheld;         // Names that the pool's ads have, and that these cannot be given
    Map projection; // the only Names that slots and jobs were asked for; empty if they are whole
    Arena arena;    // the strings
} Survey;

Survey *survey_create(void);
void survey_free(Survey *survey); // NULL-safe
// "slots.ads"
const char *survey_file_name(AdKind kind);
// Where a snapshot keeps the config: "config/startd/node1.example.org.conf".
const char *survey_config_path(Daemon daemon, const char *name, Arena *arena);

// These copy the strings, and replace what had the same name.
void survey_set_config(Survey *survey, const DaemonConfig *config);
void survey_set_map(Survey *survey, const char *path, const char *text);
void survey_add_gap(Survey *survey, const char *format, ...) PRINTF_LIKE(2, 3);
// NULL if it was not read. Any name will do for the negotiator.
const DaemonConfig *survey_config(const Survey *survey, Daemon daemon, const char *name);
// Parses it. NULL on failure.
Config *daemon_config_parse(const DaemonConfig *config, Error *error);

// The interned value of an attribute of the negotiator's or a schedd's own ad, or NULL.
const char *survey_daemon_field(const Survey *survey, Daemon daemon, const char *name, Name field);
// The host that a daemon runs on, or NULL.
const char *survey_daemon_host(const Survey *survey, Daemon daemon, const char *name);

// `negotiator_config` is a file to read in place of the survey's own, or NULL. NULL on failure.
Pool *survey_to_pool(const Survey *survey, const char *negotiator_config, Error *error);
