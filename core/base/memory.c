#include "core/base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *block)
{
    if (!block) {
        fputs("eyrie: out of memory\n", stderr);
        exit(1);
    }
    return block;
}

void mem_keep_freed(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

void *mem_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *mem_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size));
}

void *mem_copy(const void *block, size_t count, size_t size)
{
    void *copy = mem_resize(NULL, count, size);
    return count ? memcpy(copy, block, count * size) : copy;
}

char *mem_string(const char *string)
{
    return checked(strdup(string));
}

char *mem_format(const char *format, ...)
{
    char *string;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&string, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : string);
}
