// Other names for a pool's users, hosts and domains, in the same order as the real ones.
#pragma once

#include "core/source/survey.h"

typedef struct Aliases Aliases;

typedef enum {
    IN_AD,     // ClassAd source: only its strings change
    IN_CONFIG, // a bare word changes too, unless it is also an attribute's name
    IN_PROSE,
} Context;

Aliases *aliases_create(const Survey *survey, const Pool *pool, const Ads *history);
void aliases_free(Aliases *aliases); // NULL-safe
// Renames whole words, and IPv4 addresses. The result lasts until the next call. With NULL for
// `aliases`, it is `text`.
const char *aliases_apply(Aliases *aliases, const char *text, Context context);
