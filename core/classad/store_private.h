// The inside of a Store. Private to core/classad.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/classad/syntax.h"

struct Store {
    atomic_int holders;
    pthread_mutex_t lock; // guards the rest
    Arena arena;
    Vec(Store *) annexes;
    Shared shared;
    Map exprs, shapes;
};

// A store that lives as long as this one, for a thread to fill without waiting on others.
Store *store_annex(Store *store);
const Expr *store_parse(Store *store, const char *text, Dialect dialect, Error *error);
// A copy that the store does not remember, for strings that may never come again.
const char *store_span(Store *store, const char *start, size_t length);

// Stands for an attribute that an ad lacks though its parent has it.
static inline Value value_absent(void)
{
    return (Value){.type = VALUE_UNDEFINED, .zone_offset = 1};
}

static inline bool value_is_absent(Value value)
{
    return value.type == VALUE_UNDEFINED && value.zone_offset;
}

// `changes` name no attribute twice. Ads whose names come in the same order share their index.
const Ad *ad_create(Store *store, const Ad *parent, const Attributes *changes);
