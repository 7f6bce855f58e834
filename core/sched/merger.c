#include "core/sched/merger.h"

#include <math.h>

#include "core/sched/numbers.h"

typedef struct {
    Id slot;
    double rank;
    uint16_t number;
} Child;

// The dynamic slots of one partitionable slot that could make way, the lowest ranked first.
struct Brood {
    double least_rank;
    const Child *children;
    size_t count;
};

static int compare_children(const void *left, const void *right)
{
    const Child *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->number, b->number);
}

static Brood list_children(Negotiation *negotiation, Id parent)
{
    Vec(Child) children = {0};
    for (Id id = offers_slot(&negotiation->offers, parent)->next;
         id != NO_ID && offers_slot(&negotiation->offers, id)->parent == parent;
         id = offers_slot(&negotiation->offers, id)->next) {
        SlotRecord child = slot_record(&negotiation->view, id, &negotiation->engine->eval);
        if (child.slot->state != STATE_PREEMPTING && slot_retirement_left(&child) == 0)
            vec_push(&children, (Child){id, child.slot->claim.rank, child.slot->child_number});
    }
    vec_sort(&children, compare_children);
    Brood brood = {
        children.count ? children.at[0].rank : INFINITY,
        arena_copy(&negotiation->ledger.arena, children.at, children.count, sizeof(Child)),
        children.count};
    vec_free(&children);
    return brood;
}

static const Brood *broods_of(Negotiation *negotiation)
{
    const Offers *offers = &negotiation->offers;
    if (!negotiation->broods) {
        negotiation->broods = arena_new(&negotiation->ledger.arena, Brood, offers->open_count);
        bitset_each(offer, offers->partitionable, offers->words)
            negotiation->broods[offer] = list_children(negotiation, offers->all.at[offer].slot);
    }
    return negotiation->broods;
}

// `requirements` is NULL if the request may not preempt by priority.
static bool yields_by_priority(Negotiation *negotiation, const Turn *turn, Condition *requirements,
                               Id slot)
{
    Id offer = negotiation->offers.of_slot[slot];
    return requirements && offer != NO_ID &&
           condition_keep(&negotiation->matcher, requirements, offer / 64,
                          (uint64_t)1 << offer % 64) &&
           negotiation->offers.all.at[offer].holder != turn->submitter->account;
}

static bool take_in(Negotiation *negotiation, Id id, Id child)
{
    Amounts *amounts = offer_alter(&negotiation->offers, id);
    for (size_t i = 0; i < MAX_RESOURCES; i++)
        amounts->of[i] += offers_slot(&negotiation->offers, child)->amounts.of[i];
    vec_push(&negotiation->offers.all.at[id].victims, child);
    OfferRecord record = offer_record(&negotiation->offers, id);
    return is_mutual_match(negotiation->engine, negotiation->matcher.job, &record.record);
}

static void give_back(Negotiation *negotiation, Id id)
{
    Offer *offer = &negotiation->offers.all.at[id];
    if (!bitset_has(negotiation->offers.consuming, id)) {
        offer_restore(&negotiation->offers, id);
        return;
    }
    vec_each(victim, &offer->victims)
        for (size_t i = 0; i < MAX_RESOURCES; i++)
            offer->altered->of[i] -= offers_slot(&negotiation->offers, *victim)->amounts.of[i];
    offer->victims.count = 0;
}

static bool try_one(Negotiation *negotiation, const Turn *turn, Condition *requirements, Id id,
                    double rank, Entry *entry)
{
    Offer *offer = &negotiation->offers.all.at[id];
    const Brood *brood = &negotiation->broods[id];
    bool fits = false;
    *entry = ENTRY_BY_RANK;
    for (size_t i = 0; !fits && i < brood->count && brood->children[i].rank <= rank; i++) {
        const Child *child = &brood->children[i];
        bool equal = child->rank == rank;
        if (negotiation->promised[child->slot] ||
            (equal && !yields_by_priority(negotiation, turn, requirements, child->slot)))
            continue;
        if (equal)
            *entry = ENTRY_BY_PRIORITY;
        fits = take_in(negotiation, id, child->slot);
    }
    if (!fits) {
        if (offer->victims.count)
            give_back(negotiation, id);
        return false;
    }
    // They stay promised for the rest of the cycle, even if this offer is not the one chosen.
    vec_each(victim, &offer->victims)
        negotiation->promised[*victim] = true;
    OfferRecord record = offer_record(&negotiation->offers, id);
    negotiation->offers.weight_of[id] =
        slot_weight(negotiation->policy, &negotiation->engine->eval, &record.record);
    bitset_add(negotiation->merged, id);
    return true;
}

void mergers_try(Negotiation *negotiation, const Turn *turn, uint64_t offers, uint64_t by_priority,
                 Sifted *sifted)
{
    Matcher *matcher = &negotiation->matcher;
    const Brood *broods = broods_of(negotiation);
    const Expr *policy = negotiation->policy->preemption_requirements;
    Condition *requirements =
        policy && !turn->rank_only ? matcher_condition(matcher, policy, SIDE_SLOT) : NULL;
    double ranks[64];
    matcher_word_numbers(matcher, negotiation->own_rank, SIDE_SLOT, sifted->word, offers, ranks);
    word_each(bit, offers) {
        Id id = (Id)(sifted->word * 64 + bit);
        double rank = isnan(ranks[bit]) ? 0 : ranks[bit];
        bool by_either = by_priority >> bit & 1;
        Entry entry;
        if ((by_either || rank > broods[id].least_rank) &&
            try_one(negotiation, turn, by_either ? requirements : NULL, id, rank, &entry))
            sifted->by_entry[entry] |= (uint64_t)1 << bit;
    }
}

void mergers_undo(Negotiation *negotiation)
{
    bitset_each(offer, negotiation->merged, negotiation->offers.words) {
        give_back(negotiation, (Id)offer);
        bitset_remove(negotiation->merged, offer);
    }
}
