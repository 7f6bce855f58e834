// A scenario being loaded: first its daemons (scenario_hosts.c), then its jobs (scenario.c).
#pragma once

#include "core/source/loaders.h"

#define SCENARIO_DOMAIN "example.org"
#define SCENARIO_SCHEDD "ap." SCENARIO_DOMAIN

typedef struct {
    const char *folder;
    Pool *pool;
    Policy *policy; // the pool's
    Arena arena;
    Progress *progress;
    Error *error;
} Scenario;

// Gives the pool its machines, its schedds and its policy.
bool scenario_load_hosts(Scenario *scenario, const char *negotiator_config);
// Appends the paths of the files in one of its folders that end in `suffix`, in order.
void scenario_list(Scenario *scenario, const char *subfolder, const char *suffix, Strings *paths);
// The file's name, less its folder and `suffix`.
char *scenario_stem(Scenario *scenario, const char *path, const char *suffix);
