// How far long work has come, and a way for another thread to stop it. NULL means nobody watches.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    atomic_int percent;
    atomic_bool cancelled;
} Progress;

static inline void progress_report(Progress *progress, double fraction)
{
    if (progress)
        progress->percent = (int)(fraction * 100);
}

static inline bool progress_cancelled(const Progress *progress)
{
    return progress && progress->cancelled;
}
