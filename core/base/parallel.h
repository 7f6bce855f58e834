// Independent tasks, shared between the calling thread and one more.
#pragma once

#include <stddef.h>

// Calls `task` once for each index below `count`, and returns when all have ended.
void parallel_each(size_t count, void (*task)(void *context, size_t index), void *context);
