// Independent tasks, shared between the calling thread and others.
#pragma once

#include <stddef.h>

// On two threads. Calls `task` once for each index below `count`, and returns when all have ended.
void parallel_each(size_t count, void (*task)(void *context, size_t index), void *context);
// The same on several, for tasks that mostly wait.
void parallel_each_waiting(size_t count, void (*task)(void *context, size_t index), void *context);
