// Heap allocation. Running out of memory ends the program with a message, so none of these fail.
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
// Keeps a rare case out of a caller whose usual one must be quick.
#define OUT_OF_LINE __attribute__((noinline))
#define NEVER_NULL __attribute__((returns_nonnull))

// Has the allocator keep what is freed, since each run asks for the same few large blocks again.
void mem_keep_freed(void);
NEVER_NULL void *mem_zeroed(size_t count, size_t size);
NEVER_NULL void *mem_resize(void *block, size_t count, size_t size);
NEVER_NULL void *mem_copy(const void *block, size_t count, size_t size);
NEVER_NULL char *mem_string(const char *string);
NEVER_NULL char *mem_format(const char *format, ...) PRINTF_LIKE(1, 2);
