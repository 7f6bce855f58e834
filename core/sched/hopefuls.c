#include "core/sched/hopefuls.h"

#include "core/base/hash.h"

// How a request may take a slot from another job. With neither, it may take any.
typedef struct {
    Condition *by_rank, *by_priority; // the second is NULL if that is closed to it
} Ways;

static Ways find_ways(Negotiation *negotiation, const Turn *turn)
{
    Matcher *matcher = &negotiation->matcher;
    const Expr *requirements = negotiation->policy->preemption_requirements;
    if (matcher->offers->open_count == matcher->offers->all.count ||
        (!turn->rank_only && !requirements))
        return (Ways){0};
    return (Ways){matcher_condition(matcher, negotiation->rank_above, SIDE_SLOT),
                  turn->rank_only ? NULL : matcher_condition(matcher, requirements, SIDE_SLOT)};
}

static uint64_t identity_of(Matcher *matcher, Condition *way)
{
    return way ? condition_identity(matcher, way, (Id)matcher->offers->open_count) : IDENTITY_FALSE;
}

static Condition *outline_of(Matcher *matcher, Condition *way)
{
    return way ? condition_outline(matcher, way, (Id)matcher->offers->open_count) : NULL;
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

static const uint64_t *find_yielding(Matcher *matcher, Condition *by_priority)
{
    const Offers *offers = matcher->offers;
    uint64_t *parents = arena_new(&matcher->kept, uint64_t, bitset_words(offers->open_count));
    for (size_t word = 0; by_priority && word < offers->words; word++) {
        uint64_t children = offers->every[word] & ~offers->partitionable[word];
        word_each(bit, condition_keep(matcher, by_priority, word, children)) {
            Id parent = offers_slot(offers, offers->all.at[word * 64 + bit].slot)->parent;
            if (parent != NO_ID && offers->of_slot[parent] != NO_ID)
                bitset_add(parents, offers->of_slot[parent]);
        }
    }
    return parents;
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
    if (negotiation->policy->pslot_preemption && ways->by_rank)
        hopefuls->yielding = find_yielding(matcher, ways->by_priority);
    vec_each(hopeful, &found)
        hopefuls->at[hopefuls->count++] = *hopeful;
    vec_free(&found);
    return hopefuls;
}

const Hopefuls *hopefuls_find(Negotiation *negotiation, const Turn *turn)
{
    Ways ways = find_ways(negotiation, turn);
    Matcher *matcher = &negotiation->matcher;
    uint64_t key =
        hash_mix(MEMO_HOPEFULS, ways.by_rank ? identity_of(matcher, ways.by_rank) : IDENTITY_ANY);
    key = hash_mix(key, identity_of(matcher, ways.by_priority));
    Hopefuls *hopefuls = map_get(&matcher->memo, key);
    if (!hopefuls) {
        hopefuls = gather(negotiation, &(Ways){outline_of(matcher, ways.by_rank),
                                               outline_of(matcher, ways.by_priority)});
        map_insert(&matcher->memo, key, NULL)->pointer = hopefuls;
    }
    return hopefuls;
}
