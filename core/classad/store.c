#include "core/classad/store_private.h"

#include "core/base/hash.h"

Store *store_create(void)
{
    Store *store = mem_zeroed(1, sizeof *store);
    atomic_init(&store->holders, 1);
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

Store *store_annex(Store *store)
{
    Store *annex = store_create();
    pthread_mutex_lock(&store->lock);
    vec_push(&store->annexes, annex);
    pthread_mutex_unlock(&store->lock);
    return annex;
}

Store *store_retain(Store *store)
{
    atomic_fetch_add(&store->holders, 1);
    return store;
}

void store_release(Store *store)
{
    if (!store || store == store_lasting() || atomic_fetch_sub(&store->holders, 1) > 1)
        return;
    pthread_mutex_destroy(&store->lock);
    vec_each(annex, &store->annexes)
        store_release(*annex);
    vec_free(&store->annexes);
    arena_free(&store->arena);
    map_free(&store->shared.strings);
    map_free(&store->shared.nodes);
    map_free(&store->exprs);
    map_free(&store->shapes);
    free(store);
}

Store *store_lasting(void)
{
    static Store lasting = {.lock = PTHREAD_MUTEX_INITIALIZER};
    return &lasting;
}

size_t store_size(Store *store)
{
    pthread_mutex_lock(&store->lock);
    size_t size = arena_size(&store->arena);
    vec_each(annex, &store->annexes)
        size += store_size(*annex);
    pthread_mutex_unlock(&store->lock);
    return size;
}

const char *string_shared(Arena *arena, Map *strings, const char *start, size_t length)
{
    if (!strings)
        return arena_span(arena, start, length);
    MapEntry *entry = map_insert(strings, hash_bytes(start, length), NULL);
    if (!entry->pointer)
        entry->pointer = arena_span(arena, start, length);
    return entry->pointer;
}

static const char *keep(Store *store, Map *strings, const char *start, size_t length)
{
    pthread_mutex_lock(&store->lock);
    const char *copy = string_shared(&store->arena, strings, start, length);
    pthread_mutex_unlock(&store->lock);
    return copy;
}

const char *store_string(Store *store, const char *string)
{
    return keep(store, &store->shared.strings, string, strlen(string));
}

const char *store_span(Store *store, const char *start, size_t length)
{
    return keep(store, NULL, start, length);
}

const Expr *store_parse(Store *store, const char *text, Dialect dialect, Error *error)
{
    uint64_t key = hash_mix(hash_string(text), dialect.syntax * 2 + dialect.allows_tail);
    pthread_mutex_lock(&store->lock);
    const Expr *expr = map_get(&store->exprs, key);
    if (!expr && (expr = parse_text(&store->arena, &store->shared, text, dialect, error)))
        map_insert(&store->exprs, key, NULL)->pointer = (void *)expr;
    pthread_mutex_unlock(&store->lock);
    return expr;
}
