// ALLOW_PSLOT_PREEMPTION: several dynamic slots make way for one larger job.
#include "core/base/bitset.h"
#include "core/sched/negotiation.h"

typedef struct {
    Id slot;
    double rank;
    uint16_t number;
} Child;

typedef Vec(Child) Children;

static int compare_children(const void *left, const void *right)
{
    const Child *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->number, b->number);
}

// The lowest ranked first.
static Children list_children(Negotiation *negotiation, Id parent)
{
    Engine *engine = negotiation->engine;
    Children children = {0};
    for (Id id = offers_slot(&negotiation->offers, parent)->next;
         id != NO_ID && offers_slot(&negotiation->offers, id)->parent == parent;
         id = offers_slot(&negotiation->offers, id)->next) {
        SlotRecord child = slot_record(&negotiation->view, id, &engine->eval);
        if (!negotiation->promised[id] && child.slot->state != STATE_PREEMPTING &&
            slot_retirement_left(&child) == 0)
            vec_push(&children, (Child){id, child.slot->claim.rank, child.slot->child_number});
    }
    vec_sort(&children, compare_children);
    return children;
}

static bool yields_by_priority(Negotiation *negotiation, const Turn *turn, Id slot)
{
    const Expr *requirements = negotiation->policy->preemption_requirements;
    Id offer = negotiation->offers.of_slot[slot];
    return !turn->rank_only && requirements && offer != NO_ID &&
           negotiation->offers.all.at[offer].holder != turn->submitter->account &&
           value_is_true(matcher_evaluate(&negotiation->matcher, requirements, SIDE_SLOT, offer));
}

static bool take_in(Negotiation *negotiation, Id id, Id child)
{
    Amounts *amounts = offer_alter(&negotiation->offers, id);
    for (size_t i = 0; i < MAX_RESOURCES; i++)
        amounts->of[i] += offers_slot(&negotiation->offers, child)->amounts.of[i];
    vec_push(&negotiation->offers.all.at[id].victims, child);
    OfferRecord record = offer_record(&negotiation->offers, id);
    return is_mutual_match(&negotiation->engine->eval, negotiation->matcher.job, &record.record);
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

bool merger_try(Negotiation *negotiation, const Turn *turn, Id id, Entry *entry)
{
    Offer *offer = &negotiation->offers.all.at[id];
    double rank = value_number_or(
        matcher_evaluate(&negotiation->matcher, negotiation->own_rank, SIDE_SLOT, id), 0);
    Children children = list_children(negotiation, offer->slot);
    bool fits = false;
    *entry = ENTRY_BY_RANK;
    for (size_t i = 0; !fits && i < children.count && children.at[i].rank <= rank; i++) {
        bool equal = children.at[i].rank == rank;
        if (equal && !yields_by_priority(negotiation, turn, children.at[i].slot))
            continue;
        if (equal)
            *entry = ENTRY_BY_PRIORITY;
        fits = take_in(negotiation, id, children.at[i].slot);
    }
    vec_free(&children);
    if (!fits) {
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

void mergers_undo(Negotiation *negotiation)
{
    bitset_each(offer, negotiation->merged, negotiation->offers.words) {
        give_back(negotiation, (Id)offer);
        bitset_remove(negotiation->merged, offer);
    }
}
