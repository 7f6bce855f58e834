// Reads a whole pool over a link.
#pragma once

#include "core/source/history.h"
#include "core/source/link.h"

typedef Vec(DaemonName) DaemonNames;

typedef struct {
    const Link *link;
    const char *negotiator_config; // as in Source
    const Survey *earlier;         // may be NULL
    bool keep_configs;     // of the earlier one's schedds and startds, rather than ask again
    const Map *projection; // NULL for whole ads; needs `earlier`
    Progress *progress;
} Gather;

typedef struct {
    Survey *survey;
    Pool *pool;
} Sighting;

// A schedd or a startd that does not answer leaves a gap. The collector has to answer, and so has
// a negotiator that answered last time.
bool gather_pool(const Gather *gather, Sighting *sighting, Error *error);
// Adds the daemons' config, and the map files that it names. Returns how many answered.
size_t gather_configs(const Gather *gather, const DaemonNames *daemons, Survey *survey);
// Fills a zeroed history from the schedds of the earlier survey.
void gather_history(const Gather *gather, History *history);
void sighting_free(Sighting *sighting);
