// Narrows the cycle's offers down to those that a request may have, in the negotiator's order.
#include "core/base/bitset.h"
#include "core/sched/consumption.h"
#include "core/sched/negotiation.h"

typedef struct {
    Negotiation *negotiation;
    const Turn *turn;
    Sieve *sieve;
    size_t words;
} Pass;

static void copy_set(const Pass *pass, uint64_t *to, const uint64_t *from)
{
    memcpy(to, from, pass->words * sizeof *to);
}

static void block(const Pass *pass, size_t offer, Block why)
{
    pass->sieve->blocked[why] = true;
    if (pass->sieve->blocks)
        pass->sieve->blocks[offer] = (uint8_t)why;
}

// Blames `why` for the offers of `before` that are not in `after`, and makes the two equal.
static void block_dropped(const Pass *pass, uint64_t *before, const uint64_t *after, Block why)
{
    if (pass->sieve->blocks)
        bitset_each(offer, before, pass->words)
            if (!bitset_has(after, offer))
                block(pass, offer, why);
    if (why == BLOCK_PREEMPTION_POLICY && pass->sieve->protected)
        bitset_minus(pass->sieve->protected, before, after, pass->words);
    pass->sieve->blocked[why] |= bitset_keep(before, after, pass->words);
}

static const Hardware *hardware_of_offer(const OfferRecord *record)
{
    return record->slot.pool->machines.at[record->slot.slot->machine].hardware;
}

bool consuming_offer_matches(Negotiation *negotiation, Id offer)
{
    Eval *eval = &negotiation->engine->eval;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    const Hardware *hardware = hardware_of_offer(&slot);
    const Record *job = negotiation->matcher.job;
    Amounts use = consumption_of(eval, hardware, &slot.record, job);
    if (!consumption_fits(eval, hardware, &slot.record, &use))
        return false;
    Overlay request = consumption_request(hardware, job, &use, &eval->scratch);
    return is_mutual_match(eval, &request.record, &slot.record);
}

double offer_cost(Negotiation *negotiation, Id offer)
{
    if (!bitset_has(negotiation->offers.consuming, offer))
        return negotiation->offers.all.at[offer].weight;
    Eval *eval = &negotiation->engine->eval;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    const Hardware *hardware = hardware_of_offer(&slot);
    Amounts use = consumption_of(eval, hardware, &slot.record, negotiation->matcher.job);
    Overlay after = overlay_on(&slot.record);
    for (size_t i = 0; i < hardware->resource_count; i++)
        overlay_set(&after, hardware->resources[i].names[FORM_PLAIN],
                    value_of_amount(slot.offer->altered->of[i] - use.of[i]));
    return value_number_or(eval_attribute(eval, NAME_SlotWeight, &slot.record, NULL), 0) -
           value_number_or(eval_attribute(eval, NAME_SlotWeight, &after.record, NULL), 0);
}

bool within_limit(double cost, double used, double limit)
{
    return used + cost <= limit || (used <= 0 && limit > 0);
}

const char *limit_reached_on(Negotiation *negotiation, Id offer)
{
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    return ledger_limit_reached(
        &negotiation->ledger,
        limits_on(&negotiation->engine->eval, negotiation->matcher.job, &slot.record));
}

static void keep_mutual_matches(const Pass *pass, uint64_t *set)
{
    Negotiation *negotiation = pass->negotiation;
    const uint64_t *consuming = negotiation->offers.consuming;
    uint64_t *singly = negotiation->spare[0], *before = negotiation->spare[1];
    bool any_consuming = negotiation->offers.any_consuming;
    if (any_consuming) {
        copy_set(pass, singly, set);
        bitset_keep(singly, consuming, pass->words);
        bitset_minus(set, set, consuming, pass->words);
    }
    copy_set(pass, before, set);
    matcher_keep_wanted_by_job(&negotiation->matcher, set);
    block_dropped(pass, before, set, BLOCK_JOB_REQUIREMENTS);
    matcher_keep_wanting_job(&negotiation->matcher, set);
    block_dropped(pass, before, set, BLOCK_SLOT_REQUIREMENTS);
    if (!any_consuming)
        return;
    bitset_each(offer, singly, pass->words) {
        if (consuming_offer_matches(negotiation, (Id)offer))
            bitset_add(set, offer);
        else
            block(pass, offer, BLOCK_SLOT_REQUIREMENTS);
    }
}

static void try_mergers(const Pass *pass, const uint64_t *matched, uint64_t *const *sets)
{
    Negotiation *negotiation = pass->negotiation;
    const Offers *offers = &negotiation->offers;
    bitset_each(offer, offers->partitionable, pass->words) {
        Entry entry;
        if (bitset_has(offers->available, offer) && !bitset_has(matched, offer) &&
            merger_try(negotiation, pass->turn, (Id)offer, &entry))
            bitset_add(sets[entry], offer);
    }
}

// Priority preemption does not ask for a better priority, unless PREEMPTION_REQUIREMENTS does.
static void keep_preemptable(const Pass *pass, uint64_t *set)
{
    Negotiation *negotiation = pass->negotiation;
    uint64_t *before = negotiation->spare[1];
    if (bitset_is_empty(set, pass->words))
        return;
    copy_set(pass, before, set);
    bitset_minus(set, before, offers_held_by(&negotiation->offers, pass->turn->submitter->account),
                 pass->words);
    block_dropped(pass, before, set, BLOCK_OWN_CLAIM);
    if (negotiation->policy->preemption_requirements)
        matcher_keep(&negotiation->matcher, negotiation->policy->preemption_requirements, SIDE_SLOT,
                     set);
    block_dropped(pass, before, set, BLOCK_PREEMPTION_POLICY);
    matcher_keep(&negotiation->matcher, negotiation->rank_no_less, SIDE_SLOT, set);
    block_dropped(pass, before, set, BLOCK_MACHINE_RANK);
}

// Sorts the offers that match by how the request would get them.
static void sort_by_entry(const Pass *pass, const uint64_t *matched, uint64_t *const *sets)
{
    Negotiation *negotiation = pass->negotiation;
    const uint64_t *held = negotiation->offers.held;
    size_t words = pass->words;
    copy_set(pass, sets[ENTRY_BY_RANK], matched);
    bitset_keep(sets[ENTRY_BY_RANK], held, words);
    matcher_keep(&negotiation->matcher, negotiation->rank_above, SIDE_SLOT, sets[ENTRY_BY_RANK]);
    uint64_t *others = negotiation->spare[0];
    bitset_minus(others, matched, sets[ENTRY_BY_RANK], words);
    if (pass->turn->rank_only) {
        memset(sets[ENTRY_FREE], 0, words * sizeof *others);
        memset(sets[ENTRY_BY_PRIORITY], 0, words * sizeof *others);
        block_dropped(pass, others, sets[ENTRY_FREE], BLOCK_OVER_SHARE);
        return;
    }
    bitset_minus(sets[ENTRY_FREE], others, held, words);
    bitset_minus(sets[ENTRY_BY_PRIORITY], others, sets[ENTRY_FREE], words);
    keep_preemptable(pass, sets[ENTRY_BY_PRIORITY]);
}

static void keep_within_share(const Pass *pass, uint64_t *set, double used, double limit)
{
    if ((used <= 0 && limit > 0) || bitset_is_empty(set, pass->words))
        return;
    bitset_each(offer, set, pass->words) {
        if (!within_limit(offer_cost(pass->negotiation, (Id)offer), used, limit)) {
            bitset_remove(set, offer);
            block(pass, offer, BLOCK_SHARE);
        }
    }
}

static void keep_within_limits(const Pass *pass, uint64_t *set)
{
    bitset_each(offer, set, pass->words) {
        const char *limit = limit_reached_on(pass->negotiation, (Id)offer);
        if (limit) {
            pass->sieve->limit = limit;
            bitset_remove(set, offer);
            block(pass, offer, BLOCK_LIMIT);
        }
    }
}

void sieve_run(Negotiation *negotiation, const Turn *turn, Sieve *sieve)
{
    const Offers *offers = &negotiation->offers;
    const Pass pass = {negotiation, turn, sieve, offers->words};
    memset(sieve->blocked, 0, sizeof sieve->blocked);
    uint64_t *matched = negotiation->matched;
    bitset_minus(matched, offers->available, offers->rolled_up, pass.words);
    keep_mutual_matches(&pass, matched);
    sort_by_entry(&pass, matched, sieve->sets);
    if (negotiation->policy->pslot_preemption && negotiation->policy->consider_preemption &&
        !sieve->blocks)
        try_mergers(&pass, matched, sieve->sets);
    keep_within_share(&pass, sieve->sets[ENTRY_BY_PRIORITY], turn->used, turn->limit);
    keep_within_share(&pass, sieve->sets[ENTRY_FREE], turn->free_used, turn->free_limit);
    for (Entry entry = 0; negotiation->request->limits_vary && entry < ENTRY_COUNT; entry++)
        keep_within_limits(&pass, sieve->sets[entry]);
}

Block sieve_verdict(const Sieve *sieve)
{
    Block nearest = BLOCK_COUNT - 1;
    while (nearest > BLOCK_NOT_OFFERED && !sieve->blocked[nearest])
        nearest--;
    return nearest;
}
