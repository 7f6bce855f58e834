#include "core/sched/offer.h"

#include "core/base/bitset.h"

// What the negotiator adds to the ad of a claimed slot. The group's quota is the last cycle's.
static bool account_attribute(const Offers *offers, Id holder, Name name, Value *value)
{
    const Ledger *ledger = offers->ledger;
    const AccountFigures *account = &ledger->census.accounts.at[holder];
    switch (name) {
    case NAME_RemoteUserPrio:
        *value = value_real((float)account->priority);
        return true;
    case NAME_RemoteUserResourcesInUse:
        *value = value_real((float)account->in_use);
        return true;
    case NAME_RemoteGroup:
        *value = value_string(ledger->policy->groups[account->group].name);
        break;
    case NAME_RemoteGroupResourcesInUse:
        *value = value_real(ledger->census.groups.at[account->group].in_use);
        break;
    case NAME_RemoteGroupQuota:
        *value = value_real(offers->remembered_quota[account->group]);
        break;
    default:
        return false;
    }
    return offers->remembered_quota[account->group] >= 0;
}

static inline bool holder_attribute(const Offers *offers, const Offer *offer, Name name,
                                    Value *value)
{
    if (offer->holder == NO_ID)
        return false;
    if (name != NAME_CurrentRank)
        return account_attribute(offers, offer->holder, name, value);
    *value = value_real(offer->holders_rank);
    return true;
}

OUT_OF_LINE static bool altered_attribute(const OfferRecord *record, Name name, Value *value)
{
    const SlotRecord *slot = &record->slot;
    size_t resource;
    ResourceForm form;
    if (name == NAME_RemoteUser && record->offer->victims.count) {
        *value = value_string("various_dSlot_users");
        return true;
    }
    if (!hardware_role(slot->pool->machines.at[slot->slot->machine].hardware, name, &resource,
                       &form) ||
        form != FORM_PLAIN)
        return false;
    *value = value_of_amount(record->offer->altered->of[resource]);
    return true;
}

static bool find(const Record *base, Name name, Arena *scratch, Value *value)
{
    const OfferRecord *record = (const OfferRecord *)base;
    return holder_attribute(record->offers, record->offer, name, value) ||
           (record->offer->altered && altered_attribute(record, name, value)) ||
           slot_find(&record->slot, name, scratch, value);
}

OfferRecord offer_record(const Offers *offers, Id id)
{
    const Offer *offer = &offers->all.at[id];
    Engine *engine = offers->engine;
    return (OfferRecord){
        {find}, slot_record(offers->ledger->pool, offer->slot, &engine->eval), offers, offer};
}

inline bool offer_find_unaltered(const Offers *offers, Id id, Name name, Value *value)
{
    const Offer *offer = &offers->all.at[id];
    if (holder_attribute(offers, offer, name, value))
        return true;
    SlotRecord slot = slot_record(offers->ledger->pool, offer->slot, &offers->engine->eval);
    return slot_find(&slot, name, &slot.eval->scratch, value);
}

Origin offer_attribute_origin(const Offers *offers, Id id, Name name, Value *value)
{
    const Offer *offer = &offers->all.at[id];
    if (holder_attribute(offers, offer, name, value))
        return name == NAME_CurrentRank ? ORIGIN_STATE : ORIGIN_HOLDER;
    SlotRecord slot = slot_record(offers->ledger->pool, offer->slot, &offers->engine->eval);
    return slot_attribute_origin(&slot, name, value);
}

const uint64_t *offers_held_by(Offers *offers, Id account)
{
    if (offers->last_holder == account)
        return offers->held_by_last;
    offers->last_holder = account;
    memset(offers->held_by_last, 0, offers->words * sizeof(uint64_t));
    for (Id id = offers->first_of_holder[account]; id != NO_ID; id = offers->next_of_holder[id])
        bitset_add(offers->held_by_last, id);
    return offers->held_by_last;
}

Amounts *offer_alter(Offers *offers, Id id)
{
    Offer *offer = &offers->all.at[id];
    if (!offer->altered) {
        DeviceSet devices;
        Amounts amounts =
            slot_offered(offers->ledger->pool, offers_slot(offers, offer->slot), &devices);
        offer->altered = mem_copy(&amounts, 1, sizeof amounts);
        bitset_add(offers->altered, id);
    }
    return offer->altered;
}

void offer_restore(Offers *offers, Id id)
{
    Offer *offer = &offers->all.at[id];
    free(offer->altered);
    offer->altered = NULL;
    offer->victims.count = 0;
    offers->weight_of[id] = offers->ledger->slots[offer->slot].weight;
    bitset_remove(offers->altered, id);
}

void offer_charge(Offers *offers, Id id, Id account)
{
    Offer *offer = &offers->all.at[id];
    if (offer->charged == account)
        return;
    if (offer->charged != NO_ID)
        ledger_charge(offers->ledger, offer->charged, -offers->ledger->slots[offer->slot].charge);
    ledger_charge(offers->ledger, account, offers->weight_of[id]);
    offer->charged = account;
    Booking *booking = &engine_slot(offers->engine, offer->slot)->booking;
    *booking = (Booking){true, account, offers->weight_of[id], booking->at_schedd};
}
