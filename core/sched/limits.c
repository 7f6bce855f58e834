// Concurrency limits: pool-wide counters that jobs name.
#include <ctype.h>

#include "core/base/hash.h"
#include "core/sched/ledger.h"

// One or two attribute names, with a dot between.
static bool is_limit_name(const char *name)
{
    int dots = 0;
    bool starts = true;
    for (const char *c = name; *c; c++) {
        bool letter = isalpha((unsigned char)*c) || *c == '_';
        if (!letter && (starts || !(isdigit((unsigned char)*c) || *c == '.')))
            return false;
        starts = *c == '.';
        dots += starts;
    }
    return !starts && dots <= 1;
}

static Id find_limit(Ledger *ledger, const char *name)
{
    Id id = map_number(&ledger->limit_ids, hash_string(name));
    if (id == ledger->census.limits.count) {
        LimitFigures limit = {.name = intern(name)};
        limit.size = policy_limit(ledger->policy, name, &limit.configured);
        vec_push(&ledger->census.limits, limit);
    }
    return id;
}

static LimitUses *parse(Ledger *ledger, const char *limits)
{
    char *lower = arena_string(&ledger->arena, limits);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    LimitUse *items = arena_new(&ledger->arena, LimitUse, strlen(lower) / 2 + 1);
    LimitUses *uses = arena_new(&ledger->arena, LimitUses, 1);
    uses->at = items;
    char *rest;
    for (char *name = strtok_r(lower, LIST_SEPARATORS, &rest); name;
         name = strtok_r(NULL, LIST_SEPARATORS, &rest)) {
        char *colon = strchr(name, ':');
        double amount = colon ? strtod(colon + 1, NULL) : 1;
        if (colon)
            *colon = '\0';
        if (is_limit_name(name))
            items[uses->count++] = (LimitUse){find_limit(ledger, name), amount > 0 ? amount : 1};
    }
    return uses;
}

LimitUses ledger_limits(Ledger *ledger, const char *limits)
{
    if (!limits)
        return (LimitUses){0};
    MapEntry *entry = map_insert(&ledger->parsed_limits, hash_string(limits), NULL);
    if (!entry->pointer)
        entry->pointer = parse(ledger, limits);
    return *(const LimitUses *)entry->pointer;
}

void ledger_use_limits(Ledger *ledger, const char *limits)
{
    LimitUses uses = ledger_limits(ledger, limits);
    vec_each(use, &uses)
        ledger->census.limits.at[use->limit].in_use += use->amount;
}

const char *ledger_limit_reached(Ledger *ledger, const char *limits)
{
    LimitUses uses = ledger_limits(ledger, limits);
    vec_each(use, &uses) {
        const LimitFigures *limit = &ledger->census.limits.at[use->limit];
        if (limit->in_use + use->amount > limit->size)
            return limit->name;
    }
    return NULL;
}
