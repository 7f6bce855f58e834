// The slots of one cycle, as the negotiator sees them, and the job requests that it sets against
// them. Offers are numbered from 0, so sets of them are bitsets: first those that are free or
// partitionable, then the rest, each machine by machine.
#pragma once

#include "core/sched/ledger.h"
#include "core/sched/peers.h"
#include "core/sched/state.h"

typedef struct {
    Id slot;
    Id holder;           // the account that a match would displace, or NO_ID
    Id charged;          // the account that it counts in, or NO_ID
    Id last_taker;       // under a consumption policy: the account last matched to it, or NO_ID
    int claims_left;     // under a consumption policy
    double holders_rank; // the machine's RANK of the job that a match would displace
    Amounts *altered;    // its resources, once this cycle has changed them
    Ids victims;         // the dynamic slots that have been merged into it
} Offer;

typedef struct {
    Engine *engine;
    Ledger *ledger;
    struct {
        Offer *at;
        size_t count;
    } all;
    size_t open_count; // free or partitionable
    size_t words;      // in each set
    uint64_t *every, *available, *held, *consuming, *partitionable, *rolled_up;
    uint64_t *consumable; // consuming ones that the present request matches; NULL if none consumes
    uint64_t *altered;    // offers that no longer look as they did when the cycle began
    double *weight_of, heaviest_held;
    Id *kin_of;
    Id *holder_of;         // its holder counted from 1, or 0
    const Peers **kins_in; // by word
    Id *first_of_holder;   // by account
    Id *next_of_holder;    // by offer; NO_ID after the last
    Id last_holder;        // of whom offers_held_by was last asked
    uint64_t *held_by_last;
    Id *position_of;          // see offers_positions
    Id *of_slot;              // NO_ID for a slot that is not offered
    double *remembered_quota; // by group, from the last cycle; negative if there is none
} Offers;

typedef struct {
    Record record;
    SlotRecord slot;
    const Offers *offers;
    const Offer *offer;
} OfferRecord;

// The first idle job of a run, standing for all of it.
typedef struct {
    Id job;
    size_t count;
    Queue *queue;
    Run *run;
    const Record *record; // with the Submitter* attributes
    bool limits_vary;     // its ConcurrencyLimits depend on the slot
} Request;

// Whether the negotiator puts it in each request.
static inline bool is_submitters_attribute(Name name)
{
    return name == NAME_SubmitterNegotiatingGroup || name == NAME_SubmitterAutoregroup ||
           name == NAME_SubmittorPrio || name == NAME_SubmitterUserPrio ||
           name == NAME_SubmitterUserResourcesInUse || name == NAME_SubmitterGroup ||
           name == NAME_SubmitterGroupResourcesInUse || name == NAME_SubmitterGroupQuota;
}

// What is allocated lives in the ledger's arena, but for what offers_free frees.
void offers_collect(Offers *offers, Engine *engine, Ledger *ledger);
void offers_free(Offers *offers);
uint64_t *offers_new_set(const Offers *offers);
// By offer: its place among them in the collector's answer.
const Id *offers_positions(Offers *offers);
OfferRecord offer_record(const Offers *offers, Id offer_id);
// An attribute as it was when the cycle began, since an offer that is altered may be restored.
bool offer_find_unaltered(const Offers *offers, Id offer_id, Name name, Value *value);
// As slot_attribute_origin, and the same for all of a kin.
Origin offer_attribute_origin(const Offers *offers, Id offer_id, Name name, Value *value);
// The offers that a match would take from the account. Valid until the next call.
const uint64_t *offers_held_by(Offers *offers, Id account);
// The offer's resources, to be changed.
Amounts *offer_alter(Offers *offers, Id offer_id);
void offer_restore(Offers *offers, Id offer_id);
// Moves the offer into an account's use, and out of that of its present holder.
void offer_charge(Offers *offers, Id offer_id, Id account);

static inline size_t offers_in_word(const Offers *offers, size_t word)
{
    return word + 1 < offers->words ? 64 : offers->all.count - word * 64;
}

// The first of some offers of one word.
static inline Id offer_of_bit(size_t word, uint64_t offers)
{
    return (Id)(word * 64) + (Id)__builtin_ctzll(offers);
}

// The claim that a match with the slot would displace.
static inline const Claim *slot_displaced_claim(const Slot *slot)
{
    return slot->waiting.user ? &slot->waiting : &slot->claim;
}

// As it was when the cycle began.
static inline const Slot *offers_slot(const Offers *offers, Id slot)
{
    return &offers->ledger->pool->slots.at[slot];
}

static inline const Hardware *offer_hardware(const Offers *offers, Id offer)
{
    return offers->ledger->pool->machines
        .at[offers_slot(offers, offers->all.at[offer].slot)->machine]
        .hardware;
}
