#include "core/sched/inspect.h"

#include "core/base/bitset.h"
#include "core/sched/negotiation.h"

static void list_candidates(Negotiation *negotiation, Inspection *inspection, bool *listed)
{
    static const Cause causes[ENTRY_COUNT] = {
        [ENTRY_BY_PRIORITY] = CAUSE_PRIORITY, [ENTRY_BY_RANK] = CAUSE_RANK};
    size_t ahead = 0;
    for (const Candidate *candidate = negotiation->choice; candidate;
         candidate = ranking_peek(&negotiation->shortlist.ranking, ahead++)) {
        Id slot = negotiation->offers.all.at[candidate->offer].slot;
        listed[slot] = true;
        vec_push(&inspection->candidates,
                 (RankedSlot){pool_slot_key(&negotiation->view, slot), causes[candidate->entry],
                              candidate->pre_job_rank, candidate->job_rank,
                              candidate->post_job_rank, candidate->preemption_rank});
    }
}

// Runs the sieve again, on its own sets, to learn what it does with each offer.
static void list_rejected(Negotiation *negotiation, const Event *event, Inspection *inspection,
                          const bool *listed)
{
    const Offers *offers = &negotiation->offers;
    Engine *engine = negotiation->engine;
    Arena arena = {0};
    Sieve sieve = {.blocks = arena_new(&arena, uint8_t, offers->all.count)};
    const Expr **culprits = arena_new(&arena, const Expr *, offers->all.count);
    negotiation->matcher.culprits = culprits;
    uint64_t random_state = engine->eval.random_state;
    sieve_run(negotiation, negotiation->turn, &sieve);
    engine->eval.random_state = random_state;
    negotiation->matcher.culprits = NULL;

    for (Id machine = 0; machine < engine->pool->machines.count; machine++) {
        machine_each_slot(id, &negotiation->view, machine) {
            Id offer = offers->of_slot[id];
            RejectedSlot rejected = {pool_slot_key(&negotiation->view, id), BLOCK_NOT_OFFERED,
                                     NULL};
            if (offer != NO_ID && bitset_has(offers->available, offer) &&
                !bitset_has(offers->rolled_up, offer))
                rejected.block = sieve.blocks[offer];
            // It would do, were it not for what stopped the request or made the shortlist.
            if (rejected.block == BLOCK_NONE)
                rejected.block = event->block ? event->block : BLOCK_SHARE;
            else if (rejected.block == BLOCK_JOB_REQUIREMENTS ||
                     rejected.block == BLOCK_SLOT_REQUIREMENTS ||
                     rejected.block == BLOCK_PREEMPTION_POLICY)
                rejected.clause = culprits[offer];
            if (!listed[id])
                vec_push(&inspection->rejected, rejected);
        }
    }
    vec_free(&sieve.words);
    arena_free(&arena);
}

Inspection engine_inspect(Engine *engine, const Event *event)
{
    Inspection inspection = {0};
    Negotiation *negotiation = engine->negotiation;
    Census census = negotiation ? negotiation->ledger.census : census_take(engine->pool);
    vec_each(group, &census.groups)
        vec_push(&inspection.groups, *group);
    if (!negotiation)
        census_free(&census);
    if (!negotiation || !negotiation->request ||
        (event->kind != EVENT_MATCH && event->kind != EVENT_REJECT))
        return inspection;
    bool *listed = mem_zeroed(engine->pool->slots.count, sizeof *listed);
    if (negotiation->choice)
        list_candidates(negotiation, &inspection, listed);
    list_rejected(negotiation, event, &inspection, listed);
    free(listed);
    return inspection;
}

void inspection_free(Inspection *inspection)
{
    vec_free(&inspection->groups);
    vec_free(&inspection->candidates);
    vec_free(&inspection->rejected);
}
