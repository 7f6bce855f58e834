#include "core/sched/hopefuls.h"

#include "core/base/hash.h"

// How a request may take a slot from another job.
typedef struct {
    const Expr *by_rank, *by_priority; // the second is NULL if that is closed to it
    bool any;                          // it may take any, for all that can be told beforehand
    Dependence dependence;
} Ways;

static Ways find_ways(Negotiation *negotiation, const Turn *turn)
{
    Finder *finder = &negotiation->matcher.finder;
    Ways ways = {negotiation->rank_above,
                 turn->rank_only ? NULL : negotiation->policy->preemption_requirements,
                 .dependence = finder_search(finder, negotiation->rank_above, SIDE_SLOT)};
    ways.any = ways.dependence.opaque || (!turn->rank_only && !ways.by_priority);
    if (!ways.any && ways.by_priority) {
        Dependence more = finder_search(finder, ways.by_priority, SIDE_SLOT);
        ways.any = more.opaque;
        ways.dependence.on_usage |= more.on_usage;
        ways.dependence.signature = hash_mix(ways.dependence.signature, more.signature);
    }
    if (ways.any)
        ways.dependence = (Dependence){0};
    return ways;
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

static Hopefuls *gather(Negotiation *negotiation, const Ways *ways, Arena *arena)
{
    Matcher *matcher = &negotiation->matcher;
    const Offers *offers = &negotiation->offers;
    Condition *by_rank = matcher_condition(matcher, ways->by_rank, SIDE_SLOT);
    Condition *by_priority =
        ways->by_priority ? matcher_condition(matcher, ways->by_priority, SIDE_SLOT) : NULL;
    Vec(Hopeful) found = {0};
    bool some_are_safe = false;
    for (size_t word = 0; word < offers->words; word++) {
        uint64_t all = offers->available[word] & ~offers->rolled_up[word];
        uint64_t held = all & offers->held[word] & ~offers->partitionable[word];
        uint64_t safe = ways->any ? 0 : held & ~condition_keep(matcher, by_rank, word, held);
        if (by_priority)
            safe &= ~condition_keep(matcher, by_priority, word, safe);
        some_are_safe |= safe != 0;
        uint64_t hopeful = held & ~safe;
        if (all != held)
            hopeful |= keep_open(negotiation, word, all & ~held);
        if (hopeful)
            vec_push(&found, (Hopeful){word, hopeful});
    }
    Hopefuls *hopefuls = arena_alloc(arena, 1, sizeof *hopefuls + found.count * sizeof(Hopeful));
    hopefuls->nearest = !some_are_safe ? BLOCK_SLOT_REQUIREMENTS
                        : by_priority  ? BLOCK_PREEMPTION_POLICY
                                       : BLOCK_OVER_SHARE;
    vec_each(hopeful, &found)
        hopefuls->at[hopefuls->count++] = *hopeful;
    vec_free(&found);
    return hopefuls;
}

const Hopefuls *hopefuls_find(Negotiation *negotiation, const Turn *turn)
{
    Ways ways = find_ways(negotiation, turn);
    Memo *memo = matcher_memo(&negotiation->matcher, ways.dependence);
    uint64_t key = hash_mix(MEMO_HOPEFULS, ways.dependence.signature);
    Hopefuls *hopefuls = map_get(&memo->found, key);
    if (!hopefuls) {
        hopefuls = gather(negotiation, &ways, &memo->arena);
        map_insert(&memo->found, key, NULL)->pointer = hopefuls;
    }
    return hopefuls;
}
