// The named maps that one daemon's userMap() reads. Counted, immutable and safe to share.
#pragma once

#include "core/config/config.h"

typedef struct UserMaps UserMaps;

// Stands in for the files that a config names, which are on another host or only staged.
typedef struct {
    // The text of the file at the configured `path`, in `arena`; NULL if it is not to be had.
    const char *(*read)(const void *context, const char *path, Arena *arena);
    const void *context;
} FileSupplier;

typedef struct {
    const char *name;
    const char *path; // as configured; NULL if the map is given in the config itself
    bool missing;     // its file, or one that it includes, was not supplied
    Strings warnings; // lines that HTCondor skips, or that can match no user: "FILE:LINE: CAUSE"
} UserMapInfo;

// Loads the maps in SCHEDD_CLASSAD_USER_MAP_NAMES, or its like for `daemon`. `files` may be NULL.
const UserMaps *user_maps_create(const Config *config, Daemon daemon, const FileSupplier *files);
const UserMaps *user_maps_retain(const UserMaps *maps);
void user_maps_release(const UserMaps *maps); // NULL-safe

// Fits Eval.map_user. `maps` is a UserMaps, or NULL.
const char *user_maps_lookup(const void *maps, const char *map, const char *user, Arena *scratch);
// The map at `index`, in the order of their names in the config; NULL past the last.
const UserMapInfo *user_maps_info(const UserMaps *maps, size_t index);
