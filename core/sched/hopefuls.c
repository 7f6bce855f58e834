#include "core/sched/hopefuls.h"

#include "core/base/hash.h"
#include "core/sched/outline.h"

// How a request may take a slot from another job.
typedef struct {
    const Outline *by_rank, *by_priority; // NULL if it may take any
    bool rank_only;                       // so that it may take no free slot either
} Ways;

static uint64_t keep_open(Negotiation *negotiation, const Ways *ways, size_t word, uint64_t open)
{
    const Offers *offers = &negotiation->offers;
    uint64_t changeable = open & (negotiation->policy->pslot_preemption ? offers->partitionable
                                                                        : offers->consuming)[word];
    uint64_t others = open & ~changeable & (ways->rank_only ? offers->held[word] : UINT64_MAX);
    if (others)
        others = slot_clauses_keep_viable(&negotiation->matcher,
                                          negotiation_slot_clauses(negotiation), word, others);
    return changeable | others;
}

static const uint64_t *find_yielding(Matcher *matcher, const Outline *by_priority)
{
    const Offers *offers = matcher->offers;
    uint64_t *parents = arena_new(&matcher->kept, uint64_t, bitset_words(offers->open_count));
    for (size_t word = 0; by_priority->count && word < offers->words; word++) {
        uint64_t children = offers->every[word] & ~offers->partitionable[word];
        word_each(bit, outline_keep(matcher, by_priority, word, children)) {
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
    bool some_are_safe = ways->rank_only;
    for (size_t word = 0; word < offers->words; word++) {
        uint64_t all = offers->available[word] & ~offers->rolled_up[word];
        uint64_t held = all & offers->held[word] & ~offers->partitionable[word];
        uint64_t safe = 0;
        if (ways->by_rank) {
            safe = held & ~outline_keep(matcher, ways->by_rank, word, held);
            safe &= ~outline_keep(matcher, ways->by_priority, word, safe);
        }
        some_are_safe |= safe != 0;
        uint64_t hopeful = held & ~safe;
        if (all != held)
            hopeful |= keep_open(negotiation, ways, word, all & ~held);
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
    Matcher *matcher = &negotiation->matcher;
    const Expr *by_rank = negotiation->rank_above;
    const Expr *by_priority = turn->rank_only ? NULL : negotiation->policy->preemption_requirements;
    Id held = (Id)matcher->offers->open_count;
    bool some_may_be_safe = held < matcher->offers->all.count && (turn->rank_only || by_priority);
    uint64_t key = hash_mix(MEMO_HOPEFULS, some_may_be_safe + 2U * turn->rank_only);
    if (some_may_be_safe) {
        key = hash_mix(key, outline_identity(matcher, by_rank, held));
        key = hash_mix(key, outline_identity(matcher, by_priority, held));
    }
    Hopefuls *hopefuls = map_get(&matcher->memo, key);
    if (hopefuls)
        return hopefuls;
    Ways ways = {.rank_only = turn->rank_only};
    if (some_may_be_safe) {
        ways.by_rank = outline_of(matcher, by_rank, held);
        ways.by_priority = outline_of(matcher, by_priority, held);
    }
    hopefuls = gather(negotiation, &ways);
    return map_insert(&matcher->memo, key, NULL)->pointer = hopefuls;
}
