#include "views/query.h"

#include "core/base/hash.h"
#include "core/plan/plan.h"

void query_add_argument(Query *query, const char *argument)
{
    vec_push(&query->arguments, arena_string(&query->strings, argument));
}

const char *query_argument(const Query *query, size_t index)
{
    return index < query->arguments.count ? query->arguments.at[index] : NULL;
}

static Option *find_option(const Query *query, const char *name)
{
    vec_each(option, &query->options)
        if (!strcmp(option->name, name))
            return option;
    return NULL;
}

const char *query_option(const Query *query, const char *name)
{
    const Option *option = find_option(query, name);
    return option ? option->value : NULL;
}

void query_set_option(Query *query, const char *name, const char *value)
{
    const char *copy = value ? arena_string(&query->strings, value) : NULL;
    Option *option = find_option(query, name);
    if (option)
        option->value = copy;
    else if (copy)
        vec_push(&query->options, (Option){arena_string(&query->strings, name), copy});
}

bool query_is_flat(const Query *query)
{
    return query->medium == MEDIUM_JSON || query->medium == MEDIUM_CSV ||
           query_option(query, "--flat");
}

int query_cycles(const Query *query)
{
    const char *cycles = query_option(query, "--cycles");
    return cycles ? (int)strtol(cycles, NULL, 10) : PLAN_DEFAULT_CYCLES;
}

uint64_t query_hash(const Query *query, const char *options)
{
    Arena arena = {0};
    Strings names = {0};
    uint64_t hash = 0;
    string_split(&arena, options, " ", &names);
    vec_each(name, &names)
        hash = hash_mix(
            hash, query_option(query, *name) ? hash_string(query_option(query, *name)) + 1 : 0);
    vec_each(argument, &query->arguments)
        hash = hash_mix(hash, hash_string(*argument));
    vec_free(&names);
    arena_free(&arena);
    return hash;
}

void query_assign(Query *query, const Query *other)
{
    Query copy = {.view = other->view, .medium = other->medium, .focus = other->focus};
    vec_each(argument, &other->arguments)
        query_add_argument(&copy, *argument);
    vec_each(option, &other->options)
        query_set_option(&copy, option->name, option->value);
    query_free(query);
    *query = copy;
}

void query_free(Query *query)
{
    vec_free(&query->arguments);
    vec_free(&query->options);
    arena_free(&query->strings);
    *query = (Query){0};
}
