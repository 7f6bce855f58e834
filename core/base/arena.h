// Many allocations with one lifetime. A zeroed Arena is empty and ready. Not thread-safe.
#pragma once

#include <stdarg.h>

#include "core/base/memory.h"

typedef struct ArenaBlock ArenaBlock;

typedef struct {
    ArenaBlock *block;
    char *next, *end;
} Arena;

// Zeroed, and aligned to 8 bytes.
NEVER_NULL void *arena_alloc(Arena *arena, size_t count, size_t size);
NEVER_NULL void *arena_copy(Arena *arena, const void *block, size_t count, size_t size);
// A copy of an array with room for at least `least` elements, the new ones zeroed. Updates
// `*count`.
NEVER_NULL void *arena_grow(Arena *arena, const void *block, size_t *count, size_t least,
                            size_t size);
NEVER_NULL char *arena_string(Arena *arena, const char *string);
// Copies `length` bytes and terminates them.
NEVER_NULL char *arena_span(Arena *arena, const char *start, size_t length);
NEVER_NULL char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
NEVER_NULL char *arena_vformat(Arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);
// The bytes that it has taken from the heap.
size_t arena_size(const Arena *arena);
// Drops every allocation, and keeps the newest block for reuse.
void arena_clear(Arena *arena);
void arena_free(Arena *arena);

#define arena_new(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))
