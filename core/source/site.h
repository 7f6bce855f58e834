// The daemons that share one host, and so one folder of config files.
#pragma once

#include "core/source/operation.h"

#define MANAGED_FILE "zz-eyrie.conf"

typedef struct {
    DaemonName who;
    const Config *config; // once the edits are made
} Resident;

typedef struct {
    const char *host;
    Vec(Resident) residents;
    Vec(const Operation *) operations; // the KNOBs and MAPs of its daemons
} Site;

typedef Vec(Site) Sites;

// They borrow from the session and the operations.
Sites sites_of(const Session *session, const Operations *operations);
void sites_free(Sites *sites);
// The text of the host's managed file with its KNOBs added. `old` is NULL if there is no such file.
// Gives NULL on failure, and "" if it has no KNOBs.
const char *site_config_text(const Site *site, const char *old, Arena *arena, Error *error);
