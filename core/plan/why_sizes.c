// Tells a slot that is too small from one that is merely in use.
#include <math.h>

#include "core/base/bitset.h"
#include "core/plan/why_rehearsal.h"

// Keeps slots that have none of one resource from all tying.
#define LEAST_FIT 1e-6

static bool is_listed(const Rehearsal *rehearsal, Name name)
{
    vec_each(resource, &rehearsal->resources)
        if (resource->names[FORM_PLAIN] == name || resource->names[FORM_AVAILABLE] == name)
            return true;
    return false;
}

bool sizes_is_clause(Rehearsal *rehearsal, const Expr *clause, Side side)
{
    const Reads *reads = reads_of(&rehearsal->negotiation->engine->reads, clause);
    Scope of_job = side == SIDE_JOB ? SCOPE_MY : SCOPE_TARGET;
    for (size_t i = 0; i < reads->reference_count; i++)
        if (reads->references[i].scope != of_job && is_listed(rehearsal, reads->references[i].name))
            return true;
    return false;
}

// A partitionable slot with all that its dynamic slots have taken.
static Slot emptied(const Pool *pool, const Slot *slot)
{
    Slot whole = *slot;
    whole.backfill = false;
    for (Id id = slot->next; id != NO_ID && pool->slots.at[id].kind == SLOT_DYNAMIC;
         id = pool->slots.at[id].next) {
        for (size_t i = 0; i < MAX_RESOURCES; i++)
            whole.amounts.of[i] += pool->slots.at[id].amounts.of[i];
        device_set_add(&whole.devices, &pool->slots.at[id].devices);
    }
    return whole;
}

void sizes_prepare(Rehearsal *rehearsal)
{
    Negotiation *negotiation = rehearsal->negotiation;
    const Offers *offers = &negotiation->offers;
    const Pool *pool = negotiation->engine->pool;
    vec_each(machine, &pool->machines)
        for (size_t i = 0; i < machine->hardware->resource_count; i++)
            if (!is_listed(rehearsal, machine->hardware->resources[i].names[FORM_PLAIN]))
                vec_push(&rehearsal->resources, machine->hardware->resources[i]);
    rehearsal->emptied = arena_new(&negotiation->ledger.arena, Slot, offers->open_count);
    bitset_each(offer, offers->partitionable, offers->words)
        rehearsal->emptied[offer] = emptied(pool, &pool->slots.at[offers->all.at[offer].slot]);
}

const uint64_t *sizes_pass_when_empty(Rehearsal *rehearsal, const Expr *clause, Side side)
{
    Negotiation *negotiation = rehearsal->negotiation;
    const Offers *offers = &negotiation->offers;
    const Record *job = negotiation->matcher.job;
    Dependence dependence = finder_search(&negotiation->matcher.finder, clause, side);
    MapEntry *entry = map_insert(&rehearsal->when_empty, dependence.signature, NULL);
    if (entry->pointer && !dependence.opaque)
        return entry->pointer;
    uint64_t *passing = entry->pointer = offers_new_set(offers);
    Eval *eval = &negotiation->engine->eval;
    bitset_each(offer, offers->partitionable, offers->words) {
        SlotRecord slot = slot_record(negotiation->engine->pool, offers->all.at[offer].slot, eval);
        slot.slot = &rehearsal->emptied[offer];
        if (value_is_true(side == SIDE_JOB ? eval_expr(eval, clause, job, &slot.record)
                                           : eval_expr(eval, clause, &slot.record, job)))
            bitset_add(passing, offer);
    }
    return passing;
}

static Needs list_needs(Rehearsal *rehearsal, Id offer)
{
    Negotiation *negotiation = rehearsal->negotiation;
    OfferRecord slot = offer_record(&negotiation->offers, offer);
    Needs needs = {0};
    vec_each(resource, &rehearsal->resources) {
        Name request = resource->names[FORM_REQUEST];
        double asked = value_number_or(eval_attribute(&negotiation->engine->eval, request,
                                                      negotiation->matcher.job, &slot.record),
                                       0);
        if (asked > 0)
            vec_push(&needs, (Need){resource->names[FORM_PLAIN], request, .asked = asked});
    }
    return needs;
}

static double amount_of(const Hardware *hardware, const Amounts *amounts, Name name)
{
    for (size_t i = 0; i < hardware->resource_count; i++)
        if (hardware->resources[i].names[FORM_PLAIN] == name)
            return amounts->of[i];
    return 0;
}

Needs sizes_compare(Rehearsal *rehearsal, const uint64_t *set, bool when_empty)
{
    const Offers *offers = &rehearsal->negotiation->offers;
    const Pool *pool = offers->engine->pool;
    size_t first = bitset_next(set, offers->words, 0);
    Needs needs = first == SIZE_MAX ? (Needs){0} : list_needs(rehearsal, (Id)first);
    double best = -1;
    bitset_each(offer, set, offers->words) {
        const Slot *slot = &pool->slots.at[offers->all.at[offer].slot];
        if (slot->kind == SLOT_DYNAMIC || (!when_empty && slot_is_claimed(slot)))
            continue;
        DeviceSet devices;
        Amounts amounts = !when_empty                        ? slot_offered(pool, slot, &devices)
                          : slot->kind == SLOT_PARTITIONABLE ? rehearsal->emptied[offer].amounts
                                                             : slot->amounts;
        const Hardware *hardware = pool->machines.at[slot->machine].hardware;
        double fit = 1;
        vec_each(need, &needs) {
            double amount = amount_of(hardware, &amounts, need->name);
            need->total += amount;
            fit *= fmin(amount / need->asked, 1) + LEAST_FIT;
        }
        if (fit <= best)
            continue;
        best = fit;
        vec_each(need, &needs)
            need->nearest = amount_of(hardware, &amounts, need->name);
    }
    return needs;
}
