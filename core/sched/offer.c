#include "core/sched/offer.h"

#include "core/base/bitset.h"
#include "core/sched/collector_order.h"
#include "core/sched/consumption.h"

static const Claim *displaced_claim(const Slot *slot)
{
    return slot->waiting.user ? &slot->waiting : &slot->claim;
}

static bool is_offered(const Ledger *ledger, const SlotRecord *record, Id id)
{
    const Slot *slot = record->slot;
    if (!ledger->slots[id].visible)
        return false;
    if (!ledger->policy->consider_preemption)
        return !slot_is_claimed(slot) || slot->kind == SLOT_PARTITIONABLE;
    return ledger->policy->early_preemption || slot_retirement_left(record) == 0;
}

static void add_offer(Offers *offers, Id id)
{
    const Ledger *ledger = offers->ledger;
    const Slot *slot = offers_slot(offers, id);
    Offer offer = {
        .slot = id,
        .holder = displaced_claim(slot)->account,
        .charged = ledger->slots[id].charged ? slot->claim.account : NO_ID,
        .weight = ledger->slots[id].weight,
    };
    offers->of_slot[id] = (Id)offers->all.count;
    vec_push(&offers->next_of_holder,
             offer.holder == NO_ID ? NO_ID : offers->first_of_holder[offer.holder]);
    if (offer.holder != NO_ID)
        offers->first_of_holder[offer.holder] = (Id)offers->all.count;
    vec_push(&offers->all, offer);
}

static void sort_into_sets(Offers *offers, Id id)
{
    Offer *offer = &offers->all.at[id];
    Eval *eval = &offers->engine->eval;
    SlotRecord record = slot_record(offers->ledger->pool, offer->slot, eval);
    const Slot *slot = record.slot;
    bitset_add(offers->every, id);
    bitset_add(offers->available, id);
    if (offer->holder != NO_ID)
        bitset_add(offers->held, id);
    if (slot->kind == SLOT_DYNAMIC && offers->ledger->policy->pslot_preemption &&
        value_is_true(eval_attribute(eval, NAME_PslotRollupInformation, &record.record, NULL)))
        bitset_add(offers->rolled_up, id);
    if (slot->kind != SLOT_PARTITIONABLE)
        return;
    bitset_add(offers->partitionable, id);
    if (!has_consumption_policy(&record))
        return;
    bitset_add(offers->consuming, id);
    offers->any_consuming = true;
    offer_alter(offers, id);
    offer->claims_left = (int)whole_number(
        value_number_or(eval_attribute(eval, NAME_NumClaims, &record.record, NULL),
                        slot->amounts.of[RESOURCE_CPUS]));
}

static Id *new_ids(Ledger *ledger, size_t count)
{
    return memset(arena_new(&ledger->arena, Id, count), 0xff, count * sizeof(Id));
}

static uint64_t hash_name(const Pool *pool, const Slot *slot)
{
    const char *name = pool_tie_name(pool, slot->top_name);
    size_t prefix = strcspn(name, "@");
    uint64_t hash = collector_hash(0, name, prefix);
    char digits[sizeof "_65535"], *end = digits + sizeof digits, *first = end;
    for (unsigned number = slot->child_number; number; number /= 10)
        *--first = (char)('0' + number % 10);
    if (first < end)
        *--first = '_';
    hash = collector_hash(hash, first, (size_t)(end - first));
    return collector_hash(hash, name + prefix, strlen(name + prefix));
}

static void find_positions(Offers *offers)
{
    const Pool *pool = offers->ledger->pool;
    Vec(uint64_t) hashes = {0};
    Ids offered = {0};
    for (Id id = 0; id < pool->slots.count; id++) {
        if (pool->slots.at[id].kind == SLOT_GONE)
            continue;
        vec_push(&hashes, hash_name(pool, &pool->slots.at[id]));
        vec_push(&offered, offers->of_slot[id]);
    }
    uint32_t *order = collector_order(hashes.at, hashes.count);
    offers->position_of = new_ids(offers->ledger, offers->all.count);
    offers->at_position = new_ids(offers->ledger, offers->all.count);
    for (Id i = 0, position = 0; i < offered.count; i++) {
        Id offer = offered.at[order[i]];
        if (offer != NO_ID)
            offers->at_position[offers->position_of[offer] = position++] = offer;
    }
    free(order);
    vec_free(&hashes);
    vec_free(&offered);
}

uint64_t *offers_new_set(const Offers *offers)
{
    return arena_new(&offers->ledger->arena, uint64_t, offers->words);
}

void offers_collect(Offers *offers, Engine *engine, Ledger *ledger)
{
    const Pool *pool = ledger->pool;
    *offers = (Offers){engine, ledger, .first_of_holder = new_ids(ledger, pool->accounts.count),
                       .last_holder = NO_ID, .of_slot = new_ids(ledger, pool->slots.count)};
    for (Id machine = 0; machine < pool->machines.count; machine++) {
        machine_each_slot(id, pool, machine) {
            SlotRecord record = slot_record(pool, id, &engine->eval);
            if (is_offered(ledger, &record, id))
                add_offer(offers, id);
        }
        arena_clear(&engine->eval.scratch);
    }
    offers->words = bitset_words(offers->all.count);
    uint64_t **sets[] = {&offers->every,     &offers->available,     &offers->held,
                         &offers->consuming, &offers->partitionable, &offers->rolled_up,
                         &offers->altered,   &offers->held_by_last};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        *sets[i] = offers_new_set(offers);
    for (Id id = 0; id < offers->all.count; id++)
        sort_into_sets(offers, id);
    find_positions(offers);

    const NegotiatorPolicy *policy = ledger->policy;
    offers->remembered_quota = arena_new(&ledger->arena, double, policy->group_count);
    for (Id id = 0; id < policy->group_count; id++) {
        const GroupMemory *memory = pool_group_memory(pool, policy->groups[id].name);
        offers->remembered_quota[id] = memory && policy->group_count > 1 ? memory->quota : -1;
    }
}

void offers_free(Offers *offers)
{
    vec_each(offer, &offers->all) {
        free(offer->altered);
        vec_free(&offer->victims);
    }
    vec_free(&offers->all);
    vec_free(&offers->next_of_holder);
}

// What the negotiator adds to the ad of a claimed slot. The group's quota is the last cycle's.
static bool holder_attribute(const OfferRecord *record, Name name, Value *value)
{
    const Ledger *ledger = record->offers->ledger;
    const AccountFigures *account = &ledger->census.accounts.at[record->offer->holder];
    double quota = record->offers->remembered_quota[account->group];
    switch (name) {
    case NAME_CurrentRank:
        *value = value_real(displaced_claim(record->slot.slot)->rank);
        return true;
    case NAME_RemoteUserPrio:
        *value = value_real((float)account->priority);
        return true;
    case NAME_RemoteUserResourcesInUse:
        *value = value_real((float)account->in_use);
        return true;
    case NAME_RemoteGroup:
        *value = value_string(ledger->policy->groups[account->group].name);
        return quota >= 0;
    case NAME_RemoteGroupResourcesInUse:
        *value = value_real(ledger->census.groups.at[account->group].in_use);
        return quota >= 0;
    case NAME_RemoteGroupQuota:
        *value = value_real(quota);
        return quota >= 0;
    default:
        return false;
    }
}

static bool altered_attribute(const OfferRecord *record, Name name, Value *value)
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
    return (record->offer->holder != NO_ID && holder_attribute(record, name, value)) ||
           (record->offer->altered && altered_attribute(record, name, value)) ||
           record->slot.record.find(&record->slot.record, name, scratch, value);
}

OfferRecord offer_record(const Offers *offers, Id id)
{
    const Offer *offer = &offers->all.at[id];
    Engine *engine = offers->engine;
    return (OfferRecord){
        {find}, slot_record(offers->ledger->pool, offer->slot, &engine->eval), offers, offer};
}

bool offer_attribute_is_stored(const OfferRecord *record, Name name)
{
    Value value;
    return !(record->offer->holder != NO_ID && holder_attribute(record, name, &value)) &&
           slot_attribute_is_stored(&record->slot, name);
}

uint64_t offer_storage_key(const Offers *offers, Id id)
{
    const Offer *offer = &offers->all.at[id];
    const Ledger *ledger = offers->ledger;
    uint64_t key = slot_storage_key(ledger->pool, offers_slot(offers, offer->slot));
    if (offer->holder == NO_ID)
        return key;
    return key + 1 +
           (offers->remembered_quota[ledger->census.accounts.at[offer->holder].group] >= 0);
}

const uint64_t *offers_held_by(Offers *offers, Id account)
{
    if (offers->last_holder == account)
        return offers->held_by_last;
    offers->last_holder = account;
    memset(offers->held_by_last, 0, offers->words * sizeof(uint64_t));
    for (Id id = offers->first_of_holder[account]; id != NO_ID; id = offers->next_of_holder.at[id])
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
        offers->merged_count += !bitset_has(offers->consuming, id);
    }
    return offer->altered;
}

void offer_restore(Offers *offers, Id id)
{
    Offer *offer = &offers->all.at[id];
    offers->merged_count -= offer->altered != NULL;
    free(offer->altered);
    offer->altered = NULL;
    offer->victims.count = 0;
    offer->weight = offers->ledger->slots[offer->slot].weight;
    bitset_remove(offers->altered, id);
}

void offer_charge(Offers *offers, Id id, Id account)
{
    Offer *offer = &offers->all.at[id];
    if (offer->charged == account)
        return;
    if (offer->charged != NO_ID)
        ledger_charge(offers->ledger, offer->charged, -offers->ledger->slots[offer->slot].charge);
    ledger_charge(offers->ledger, account, offer->weight);
    offer->charged = account;
    Booking *booking = &engine_slot(offers->engine, offer->slot)->booking;
    *booking = (Booking){true, account, offer->weight, booking->at_schedd};
}
