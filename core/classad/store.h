// Owns parsed expressions and ads, and keeps one copy of what repeats.
// Thread-safe. Counted: what it owns lives until the last release.
#pragma once

#include <stddef.h>

typedef struct Store Store;

Store *store_create(void);
Store *store_retain(Store *store);
void store_release(Store *store); // NULL-safe
// Lasts as long as the process. For policy and what users type, of which there is little.
Store *store_lasting(void);
// Roughly the bytes that it holds.
size_t store_size(Store *store);
// A copy that lives as long as the store.
const char *store_string(Store *store, const char *string);
