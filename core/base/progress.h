// How far long work has come, and a way for another thread to stop it. NULL means nobody watches.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct Progress Progress;
struct Progress {
    atomic_int percent;
    atomic_bool cancelled;
    const Progress *parent; // cancelling that cancels this too; may be NULL
};

static inline void progress_report(Progress *progress, double fraction)
{
    if (progress)
        progress->percent = (int)(fraction * 100);
}

static inline bool progress_cancelled(const Progress *progress)
{
    return progress && (progress->cancelled || progress_cancelled(progress->parent));
}
