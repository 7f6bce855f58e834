// What the user has saved: the theme, the mouse, and each view's columns and order.
#pragma once

#include <jansson.h>

#include "core/base/error.h"
#include "views/query.h"

// Empty preferences if there is no file; NULL if it cannot be read. The caller owns them.
json_t *preferences_read(Error *error);
// Changes one setting, here and in the file. `section` may be NULL. It takes `value`; NULL removes.
bool preferences_save(json_t *preferences, const char *section, const char *key, json_t *value,
                      Error *error);
// Gives the query its view's saved columns and order, where it has none of its own.
void preferences_apply_layout(const json_t *preferences, Query *query);
bool preferences_save_layout(json_t *preferences, const Query *query, Error *error);
