#include "core/sched/hopefuls.h"

#include "core/base/hash.h"

// How a request may take a slot from another job. With neither, it may take any, for all that can
// be told beforehand.
typedef struct {
    Condition *by_rank, *by_priority; // the second is NULL if that is closed to it
    uint64_t identity;
} Ways;

static Ways find_ways(Negotiation *negotiation, const Turn *turn)
{
    Matcher *matcher = &negotiation->matcher;
    const Expr *requirements = negotiation->policy->preemption_requirements;
    Id held = (Id)matcher->offers->open_count;
    if (held == matcher->offers->all.count || (!turn->rank_only && !requirements))
        return (Ways){0};
    Ways ways = {matcher_condition(matcher, negotiation->rank_above, SIDE_SLOT),
                 .by_priority =
                     turn->rank_only ? NULL : matcher_condition(matcher, requirements, SIDE_SLOT)};
    uint64_t rank = condition_identity(matcher, ways.by_rank, held);
    uint64_t priority =
        ways.by_priority ? condition_identity(matcher, ways.by_priority, held) : IDENTITY_FALSE;
    ways.identity = hash_mix(rank, priority);
    return rank == IDENTITY_NONE || priority == IDENTITY_NONE ? (Ways){0} : ways;
}

static uint64_t keep_open(Negotiation *negotiation, size_t word, uint64_t open)
{
    const Offers *offers = &negotiation->offers;
    uint64_t changeable = open & (negotiation->policy->pslot_preemption ? offers->partitionable
                                                                        : offers->consuming)[word];
    return changeable | slot_clauses_keep_viable(&negotiation->matcher,
                                                 negotiation_slot_clauses(negotiation), word,
                                                 open & ~changeable);
}

static Hopefuls *gather(Negotiation *negotiation, const Ways *ways)
{
    Matcher *matcher = &negotiation->matcher;
    const Offers *offers = &negotiation->offers;
    Vec(Hopeful) found = {0};
    bool some_are_safe = false;
    for (size_t word = 0; word < offers->words; word++) {
        uint64_t all = offers->available[word] & ~offers->rolled_up[word];
        uint64_t held = all & offers->held[word] & ~offers->partitionable[word];
        uint64_t safe =
            ways->by_rank ? held & ~condition_keep(matcher, ways->by_rank, word, held) : 0;
        if (ways->by_priority)
            safe &= ~condition_keep(matcher, ways->by_priority, word, safe);
        some_are_safe |= safe != 0;
        uint64_t hopeful = held & ~safe;
        if (all != held)
            hopeful |= keep_open(negotiation, word, all & ~held);
        if (hopeful)
            vec_push(&found, (Hopeful){word, hopeful});
    }
    Hopefuls *hopefuls =
        arena_alloc(&matcher->kept, 1, sizeof *hopefuls + found.count * sizeof(Hopeful));
    hopefuls->some_are_safe = some_are_safe;
    vec_each(hopeful, &found)
        hopefuls->at[hopefuls->count++] = *hopeful;
    vec_free(&found);
    return hopefuls;
}

const Hopefuls *hopefuls_find(Negotiation *negotiation, const Turn *turn)
{
    Ways ways = find_ways(negotiation, turn);
    Map *memo = &negotiation->matcher.memo;
    uint64_t key = hash_mix(MEMO_HOPEFULS, ways.identity);
    Hopefuls *hopefuls = map_get(memo, key);
    if (!hopefuls) {
        hopefuls = gather(negotiation, &ways);
        map_insert(memo, key, NULL)->pointer = hopefuls;
    }
    return hopefuls;
}
