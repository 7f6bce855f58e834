#include "core/base/name.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/hash.h"
#include "core/base/map.h"

#define NAME_SPELLING(name) #name,
static const char *const known[] = {"", KNOWN_NAMES(NAME_SPELLING)};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena storage;
static Map names, strings;

// In pages that never move, so that reading a spelling takes no lock.
enum { PAGE_BITS = 16, PAGE_SIZE = 1 << PAGE_BITS };
static const char **spellings[PAGE_SIZE];

static Name insert(const char *start, size_t length)
{
    size_t count = names.count;
    Name name = map_number(&names, hash_nocase(start, length));
    if (name == count) {
        const char ***page = &spellings[name >> PAGE_BITS];
        if (!*page)
            *page = mem_zeroed(PAGE_SIZE, sizeof **page);
        (*page)[name % PAGE_SIZE] = arena_span(&storage, start, length);
    }
    return name;
}

Name name_of_span(const char *start, size_t length)
{
    pthread_mutex_lock(&lock);
    if (!names.count)
        for (size_t i = 0; i < COUNT_OF(known); i++)
            insert(known[i], strlen(known[i]));
    Name name = insert(start, length);
    pthread_mutex_unlock(&lock);
    return name;
}

Name name_of(const char *string)
{
    return name_of_span(string, strlen(string));
}

Name name_joined(const char *prefix, const char *rest)
{
    char *joined = mem_format("%s%s", prefix, rest);
    Name name = name_of(joined);
    free(joined);
    return name;
}

const char *name_text(Name name)
{
    return name < KNOWN_NAME_COUNT ? known[name] : spellings[name >> PAGE_BITS][name % PAGE_SIZE];
}

const char *intern(const char *string)
{
    uint64_t key = hash_string(string);
    pthread_mutex_lock(&lock);
    MapEntry *entry = map_insert(&strings, key, NULL);
    if (!entry->pointer)
        entry->pointer = arena_string(&storage, string);
    const char *copy = entry->pointer;
    pthread_mutex_unlock(&lock);
    return copy;
}
