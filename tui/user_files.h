// The user's own files, under the XDG folders.
#pragma once

#include <jansson.h>

#include "core/base/error.h"
#include "core/base/text.h"

// $XDG_CONFIG_HOME/eyrie/NAME and $XDG_STATE_HOME/eyrie/NAME
const char *user_config_path(Arena *arena, const char *name);
const char *user_state_path(Arena *arena, const char *name);
// Makes the folders that lead to a file.
bool user_make_folders(const char *path, Error *error);
// A JSON object whose "version" is `version`. NULL on failure.
json_t *user_read_json(const char *path, int version, Error *error);
// Replaces the file whole, or not at all.
bool user_write_json(const char *path, json_t *json, Error *error);
