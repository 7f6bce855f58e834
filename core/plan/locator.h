// Finds the rows that an event names, in a pool that the engine is moving on.
#pragma once

#include "core/pool/pool.h"

// A zeroed one is empty and ready. It serves one pool and its forks.
typedef struct {
    Map machines, jobs;
    size_t jobs_seen;
} Locator;

// NO_ID if there is none.
Id locate_slot(Locator *locator, const Pool *pool, SlotKey key);
Id locate_job(Locator *locator, const Pool *pool, JobKey key);
void locator_free(Locator *locator);
