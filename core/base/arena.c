#include "core/base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Under ASan, allocations have gaps between them that it guards.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { FIRST_BLOCK = 1024, LARGEST_BLOCK = 1 << 20, ALIGNMENT = 8 };

struct ArenaBlock {
    ArenaBlock *older;
    size_t size, total; // the second with all older blocks
    char bytes[];
};

size_t arena_size(const Arena *arena)
{
    return arena->block ? arena->block->total : 0;
}

static void add_block(Arena *arena, size_t needed)
{
    size_t size = arena->block ? arena->block->size * 2 : FIRST_BLOCK;
    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < needed)
        size = needed;
    ArenaBlock *block = mem_resize(NULL, 1, sizeof *block + size);
    *block = (ArenaBlock){arena->block, size, arena_size(arena) + size};
    *arena = (Arena){block, block->bytes, block->bytes + size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
}

static void *take(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    // An impossible size is left for the allocator to refuse.
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        bytes = SIZE_MAX / 4;
    bytes = (bytes + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->block || bytes > (size_t)(arena->end - arena->next))
        add_block(arena, bytes);
    ASAN_UNPOISON_MEMORY_REGION(arena->next, count * size);
    arena->next += bytes;
    return arena->next - bytes;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    return memset(take(arena, count, size), 0, count * size);
}

void *arena_copy(Arena *arena, const void *block, size_t count, size_t size)
{
    void *copy = take(arena, count, size);
    return count ? memcpy(copy, block, count * size) : copy;
}

void *arena_grow(Arena *arena, const void *block, size_t *count, size_t least, size_t size)
{
    size_t before = *count;
    *count = least * 2;
    void *grown = arena_alloc(arena, *count, size);
    return before ? memcpy(grown, block, before * size) : grown;
}

char *arena_span(Arena *arena, const char *start, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    if (length)
        memcpy(copy, start, length);
    copy[length] = '\0';
    return copy;
}

char *arena_string(Arena *arena, const char *string)
{
    return arena_span(arena, string, strlen(string));
}

char *arena_vformat(Arena *arena, const char *format, va_list args)
{
    char brief[256];
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(brief, sizeof brief, format, args);
    char *string = take(arena, length + 1, 1);
    if (length < sizeof brief)
        memcpy(string, brief, length + 1);
    else
        vsnprintf(string, length + 1, format, again);
    va_end(again);
    return string;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *string = arena_vformat(arena, format, args);
    va_end(args);
    return string;
}

static void free_blocks(ArenaBlock *block)
{
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_clear(Arena *arena)
{
    if (!arena->block)
        return;
    free_blocks(arena->block->older);
    arena->block->older = NULL;
    arena->block->total = arena->block->size;
    arena->next = arena->block->bytes;
    ASAN_POISON_MEMORY_REGION(arena->block->bytes, arena->block->size);
}

void arena_free(Arena *arena)
{
    free_blocks(arena->block);
    *arena = (Arena){0};
}
