// One negotiation cycle. From the outside in: groups (negotiator.c), pie spins (pie.c), one
// submitter's turn (turn.c), the slots that would do for a request (sieve.c), and their order
// (shortlist.c).
#pragma once

#include "core/sched/condition.h"
#include "core/sched/quota.h"
#include "core/sched/ranking.h"
#include "core/sched/slot_clauses.h"

typedef Vec(Submitter *) Submitters;

// One submitter's turn in one spin.
typedef struct {
    const Submitter *submitter;
    Id negotiating_group;
    int spin;
    double limit, used;           // the weight that it may gain, and has gained
    double free_limit, free_used; // the same for unclaimed slots, which the quota caps too
    double ceiling;               // the weight that its ceiling leaves it
    double pie_left;              // of all the submitters' limits in this spin
    bool rank_only;               // past its limit, it may still preempt by machine RANK
} Turn;

// What came of one word of the offers.
typedef struct {
    size_t word;
    uint64_t matched;               // these and the request meet each other's Requirements
    uint64_t by_entry[ENTRY_COUNT]; // these would do
} Sifted;

// The offers that would do for a request, and why the others would not.
typedef struct {
    Vec(Sifted) words;         // in rising order; those left out have nothing
    bool blocked[BLOCK_COUNT]; // whether any offer was
    const char *limit;         // a concurrency limit that was reached
    uint8_t *blocks;           // if set, gets each offer's Block
    size_t protected_count;    // of the offers that PREEMPTION_REQUIREMENTS keeps from it
} Sieve;

// The negotiator keeps its candidates for as long as requests of one kind follow each other,
// although what it decided them on may have changed.
typedef struct {
    const Submitter *submitter; // NULL if there is no list
    uint64_t autocluster;
    bool rank_only;
    bool schedd_agrees; // that its jobs match those candidates that are not altered
    Ranking ranking;
} Shortlist;

typedef struct Brood Brood;

struct Negotiation {
    Engine *engine;
    const NegotiatorPolicy *policy;
    Pool view; // with the slots as they were when the cycle began: a copy, once claims change them
    size_t older_requests; // of the engine's claim requests, those made before the last spin
    Ledger ledger;
    Quotas quotas;
    Offers offers;
    size_t offers_left;
    Matcher matcher;
    SlotClauses slot_clauses; // see negotiation_slot_clauses
    Sieve sieve;
    Shortlist shortlist;
    uint64_t *merged; // partitionable offers that have taken in dynamic slots
    bool *promised;   // by slot: a dynamic slot that some merger has counted on
    Brood *broods;    // by open offer; NULL until a merger is tried
    const Expr *rank_above, *rank_no_less, *own_rank, *own_requirements,
        *consumption[FIRST_CUSTOM_RESOURCE];
    // What is being decided, for engine_inspect.
    const Turn *turn;
    const Request *request;
    const Candidate *choice;
};

// Runs a cycle, which leaves claim requests with the engine.
void negotiator_run(Engine *engine);

// Divides `quota` among submitters; `group` is NO_ID if they negotiate for the whole pool.
// Those that want no more are dropped from the list.
void pie_divide(Negotiation *negotiation, Submitters *submitters, Id group, double quota);

// Returns whether the submitter would take more in a later spin.
bool turn_take(Negotiation *negotiation, Turn *turn);

// They are collected when they are first asked for.
SlotClauses *negotiation_slot_clauses(Negotiation *negotiation);
// For the request that the matcher has begun on, and every offer.
void sieve_run(Negotiation *negotiation, const Turn *turn, Sieve *sieve);
// Finds the same offers that would do, and the same verdict, and may leave out all else.
void sieve_run_briefly(Negotiation *negotiation, const Turn *turn, Sieve *sieve);
// The Block that came nearest to a match.
Block sieve_verdict(const Sieve *sieve);
// What a match with the offer would cost the present request.
double offer_cost(Negotiation *negotiation, Id offer);
// A submitter's first slot may weigh more than its limit.
bool within_limit(double cost, double used, double limit);
// Whether the request may have what a consumption policy would give it.
bool consuming_offer_matches(Negotiation *negotiation, Id offer);
// Sets Offers.consumable to those on offer of which that is so.
void consumable_find(Negotiation *negotiation);
// A concurrency limit that the request would pass on this offer, or NULL.
const char *limit_reached_on(Negotiation *negotiation, Id offer);

// The best offer for the request; false if there is none, and then the sieve says why.
bool shortlist_next(Negotiation *negotiation, const Turn *turn, const Request *request,
                    Candidate *best);
// Puts back an offer that has resources left under its consumption policy.
void shortlist_return(Negotiation *negotiation, Id offer);
void shortlist_drop(Negotiation *negotiation);
// How many candidates that are left are just as good as the one that was chosen.
size_t shortlist_equals(Shortlist *list, const Candidate *chosen);
