// Draws up a cycle's offers from the slots.
#include "core/base/bitset.h"
#include "core/sched/collector_order.h"
#include "core/sched/consumption.h"
#include "core/sched/offer.h"

// The slots are long rows, so all that is needed of one is taken in one visit.
typedef struct {
    Id slot, kin, holder, charged;
    double holders_rank;
} Draft;

typedef struct {
    Offers *offers;
    Vec(Draft) open, held;
    // Of the last slot:
    uint64_t storage_key;
    Id kin;
} Lister;

static Id *new_ids(Ledger *ledger, size_t count)
{
    return memset(arena_new(&ledger->arena, Id, count), 0xff, count * sizeof(Id));
}

static bool may_retire(SlotRecord record)
{
    if (record.pool->machines.at[record.slot->machine].shutdown)
        return true;
    Value time;
    record.internal = true;
    Origin origin = slot_attribute_origin(&record, NAME_MaxJobRetirementTime, &time);
    return origin != ORIGIN_NONE &&
           (origin != ORIGIN_STORED || time.type == VALUE_EXPR || value_number_or(time, 0) > 0);
}

static void find_kin(Lister *lister, const SlotRecord *record, Id holder)
{
    const Offers *offers = lister->offers;
    uint64_t key = slot_storage_key(record->pool, record->slot);
    // What the negotiator adds to the ad depends on these two.
    if (holder != NO_ID)
        key +=
            1 + (offers->remembered_quota[offers->ledger->census.accounts.at[holder].group] >= 0);
    if (key == lister->storage_key)
        return;
    lister->storage_key = key;
    Kins *kins = &offers->engine->kins;
    lister->kin = map_number(&kins->ids, key);
    if (lister->kin == kins->all.count)
        vec_push(&kins->all, (Kin){.may_retire = may_retire(*record)});
}

static bool is_offered(const Ledger *ledger, const Slot *slot, Id id)
{
    return ledger->slots[id].visible &&
           (ledger->policy->consider_preemption || !slot_is_claimed(slot) ||
            slot->kind == SLOT_PARTITIONABLE);
}

static bool is_retiring(const Lister *lister, const SlotRecord *record)
{
    const NegotiatorPolicy *policy = lister->offers->ledger->policy;
    return policy->consider_preemption && !policy->early_preemption &&
           lister->offers->engine->kins.all.at[lister->kin].may_retire &&
           slot_retirement_left(record) > 0;
}

static void list_slot(Lister *lister, Id id)
{
    const Ledger *ledger = lister->offers->ledger;
    SlotRecord record = slot_record(ledger->pool, id, &lister->offers->engine->eval);
    const Slot *slot = record.slot;
    if (!is_offered(ledger, slot, id))
        return;
    const Claim *displaced = slot_displaced_claim(slot);
    Id holder = displaced->account;
    find_kin(lister, &record, holder);
    if (is_retiring(lister, &record))
        return;
    vec_push(holder == NO_ID || slot->kind == SLOT_PARTITIONABLE ? &lister->open : &lister->held,
             (Draft){id, lister->kin, holder,
                     ledger->slots[id].charged ? slot->claim.account : NO_ID, displaced->rank});
}

static void add_offer(Offers *offers, const Draft *draft)
{
    Id id = offers->of_slot[draft->slot] = (Id)offers->all.count++;
    offers->all.at[id] = (Offer){draft->slot, draft->holder, draft->charged, NO_ID,
                                 .holders_rank = draft->holders_rank};
    offers->weight_of[id] = offers->ledger->slots[draft->slot].weight;
    offers->kin_of[id] = draft->kin;
    bitset_add(offers->every, id);
    if (draft->holder == NO_ID)
        return;
    bitset_add(offers->held, id);
    offers->holder_of[id] = draft->holder + 1;
    if (offers->weight_of[id] > offers->heaviest_held)
        offers->heaviest_held = offers->weight_of[id];
    offers->next_of_holder[id] = offers->first_of_holder[draft->holder];
    offers->first_of_holder[draft->holder] = id;
}

static void note_partitioning(Offers *offers, Id id)
{
    Offer *offer = &offers->all.at[id];
    Eval *eval = &offers->engine->eval;
    SlotRecord record = slot_record(offers->ledger->pool, offer->slot, eval);
    const Slot *slot = record.slot;
    if (slot->kind == SLOT_DYNAMIC && offers->ledger->policy->pslot_preemption &&
        value_is_true(eval_attribute(eval, NAME_PslotRollupInformation, &record.record, NULL)))
        bitset_add(offers->rolled_up, id);
    if (slot->kind != SLOT_PARTITIONABLE)
        return;
    bitset_add(offers->partitionable, id);
    if (!has_consumption_policy(&record))
        return;
    bitset_add(offers->consuming, id);
    if (!offers->consumable)
        offers->consumable = offers_new_set(offers);
    offer_alter(offers, id);
    offer->claims_left = (int)whole_number(
        value_number_or(eval_attribute(eval, NAME_NumClaims, &record.record, NULL),
                        slot->amounts.of[RESOURCE_CPUS]));
}

static void number_offers(Offers *offers, const Lister *lister)
{
    Arena *arena = &offers->ledger->arena;
    size_t count = lister->open.count + lister->held.count;
    offers->open_count = lister->open.count;
    offers->words = bitset_words(count);
    offers->all.at = arena_new(arena, Offer, count);
    offers->weight_of = arena_new(arena, double, count);
    offers->kin_of = arena_new(arena, Id, count);
    offers->holder_of = arena_new(arena, Id, count);
    offers->next_of_holder = arena_new(arena, Id, count);
    uint64_t **sets[] = {&offers->every,     &offers->available,     &offers->held,
                         &offers->consuming, &offers->partitionable, &offers->rolled_up,
                         &offers->altered,   &offers->held_by_last};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        *sets[i] = offers_new_set(offers);
    vec_each(draft, &lister->open)
        add_offer(offers, draft);
    vec_each(draft, &lister->held)
        add_offer(offers, draft);
    memcpy(offers->available, offers->every, offers->words * sizeof *offers->every);
    for (Id id = 0; id < (offers->ledger->policy->pslot_preemption ? count : offers->open_count);
         id++)
        note_partitioning(offers, id);
}

static void list_kins(Offers *offers)
{
    Kins *kins = &offers->engine->kins;
    vec_each(kin, &kins->all)
        kin->example = NO_ID;
    Arena *arena = &offers->ledger->arena;
    offers->kins_in = arena_new(arena, const Peers *, offers->words);
    for (size_t word = 0; word < offers->words; word++) {
        offers->kins_in[word] =
            peers_list(offers->kin_of + word * 64, offers_in_word(offers, word), arena);
        for (const Peers *peers = offers->kins_in[word]; peers->offers; peers++)
            kins->all.at[peers->class].example = offer_of_bit(word, peers->offers);
    }
}

static void recall_quotas(Offers *offers)
{
    const NegotiatorPolicy *policy = offers->ledger->policy;
    offers->remembered_quota = arena_new(&offers->ledger->arena, double, policy->group_count);
    for (Id id = 0; id < policy->group_count; id++) {
        const GroupMemory *memory =
            pool_group_memory(offers->ledger->pool, policy->groups[id].name);
        offers->remembered_quota[id] = memory && policy->group_count > 1 ? memory->quota : -1;
    }
}

void offers_collect(Offers *offers, Engine *engine, Ledger *ledger)
{
    const Pool *pool = ledger->pool;
    *offers = (Offers){engine, ledger, .first_of_holder = new_ids(ledger, pool->accounts.count),
                       .last_holder = NO_ID, .of_slot = new_ids(ledger, pool->slots.count)};
    recall_quotas(offers);
    Lister lister = {.offers = offers};
    vec_reserve(&lister.held, pool->slots.count);
    for (Id machine = 0; machine < pool->machines.count; machine++) {
        machine_each_slot(id, pool, machine)
            list_slot(&lister, id);
        arena_clear(&engine->eval.scratch);
    }
    number_offers(offers, &lister);
    list_kins(offers);
    vec_free(&lister.open);
    vec_free(&lister.held);
}

const Id *offers_positions(Offers *offers)
{
    if (offers->position_of)
        return offers->position_of;
    const Pool *pool = offers->ledger->pool;
    Arena *arena = &offers->ledger->arena;
    uint64_t *hashes = arena_new(arena, uint64_t, pool->slots.count);
    Id *offered = arena_new(arena, Id, pool->slots.count), count = 0;
    const char *top_name = NULL;
    NameHash name_hash = {0};
    for (Id id = 0; id < pool->slots.count; id++) {
        const Slot *slot = &pool->slots.at[id];
        if (slot->kind == SLOT_GONE)
            continue;
        if (slot->top_name != top_name)
            name_hash = collector_name_hash(pool_tie_name(pool, top_name = slot->top_name));
        hashes[count] = collector_slot_hash(&name_hash, slot->child_number);
        offered[count++] = offers->of_slot[id];
    }
    uint32_t *order = collector_order(hashes, count);
    offers->position_of = arena_new(arena, Id, offers->all.count);
    for (Id i = 0, position = 0; i < count; i++)
        if (offered[order[i]] != NO_ID)
            offers->position_of[offered[order[i]]] = position++;
    free(order);
    return offers->position_of;
}

// Only partitionable offers are ever altered.
void offers_free(Offers *offers)
{
    for (Id id = 0; id < offers->open_count; id++) {
        free(offers->all.at[id].altered);
        vec_free(&offers->all.at[id].victims);
    }
}

uint64_t *offers_new_set(const Offers *offers)
{
    return arena_new(&offers->ledger->arena, uint64_t, offers->words);
}
