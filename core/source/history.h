// The jobs that have left a pool's queues, which are read only for a forecast or a capture.
#pragma once

#include "core/source/session.h"

typedef struct {
    Store *store;
    Ads ads;
    Strings gaps; // sentences on what could not be read
    Arena arena;
} History;

// These fill a zeroed History, which needs freeing even after a failure.
bool history_read_file(History *history, const char *path, Error *error);
// A snapshot's own, or the latest jobs of each live schedd; a schedd that fails leaves a gap.
// Unless `whole`, a schedd is asked only for what a forecast of this session reads.
bool history_read(History *history, const Session *session, bool whole, Progress *progress,
                  Error *error);
void history_free(History *history);

#define HISTORY_FILE "history.ads"
