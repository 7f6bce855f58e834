#include "core/base/name.h"

#include <pthread.h>
#include <string.h>

#include "core/base/arena.h"
#include "core/base/hash.h"
#include "core/base/map.h"
#include "core/base/vec.h"

#define NAME_SPELLING(name) #name,
static const char *const known[] = {"", KNOWN_NAMES(NAME_SPELLING)};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Arena storage;
static Strings spellings;
static Map names, strings;

static Name insert(const char *start, size_t length)
{
    Name name = map_number(&names, hash_nocase(start, length));
    if (name == spellings.count)
        vec_push(&spellings, arena_span(&storage, start, length));
    return name;
}

Name name_of_span(const char *start, size_t length)
{
    pthread_mutex_lock(&lock);
    if (!spellings.count)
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
    if (name < KNOWN_NAME_COUNT)
        return known[name];
    pthread_mutex_lock(&lock);
    const char *spelling = spellings.at[name];
    pthread_mutex_unlock(&lock);
    return spelling;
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
