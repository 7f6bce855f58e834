// Ranks the offers that would do for a request, and hands them out best first.
#include <float.h>

#include "core/base/bitset.h"
#include "core/sched/negotiation.h"
#include "core/sched/numbers.h"

typedef struct {
    Numbers pre_job, job, post_job, preemption;
} Ranks;

static Ranks prepare_ranks(Negotiation *negotiation)
{
    Matcher *matcher = &negotiation->matcher;
    const NegotiatorPolicy *policy = negotiation->policy;
    return (Ranks){matcher_numbers(matcher, policy->pre_job_rank, SIDE_SLOT, -DBL_MAX),
                   matcher_numbers(matcher, negotiation->own_rank, SIDE_JOB, 0),
                   matcher_numbers(matcher, policy->post_job_rank, SIDE_SLOT, -DBL_MAX),
                   matcher_numbers(matcher, policy->preemption_rank, SIDE_SLOT, -DBL_MAX)};
}

// The negotiator's own ranks have single precision, which makes ties of near values.
static double coarsely(double rank)
{
    return rank > -FLT_MAX && rank < FLT_MAX ? (float)rank : rank;
}

static Candidate rank_offer(Negotiation *negotiation, const Ranks *ranks, Id offer, Entry entry)
{
    Matcher *matcher = &negotiation->matcher;
    return (Candidate){
        .pre_job_rank = coarsely(matcher_number(matcher, &ranks->pre_job, offer)),
        .job_rank = matcher_number(matcher, &ranks->job, offer),
        .post_job_rank = coarsely(matcher_number(matcher, &ranks->post_job, offer)),
        .preemption_rank = entry == ENTRY_FREE
                               ? -DBL_MAX
                               : coarsely(matcher_number(matcher, &ranks->preemption, offer)),
        .entry = entry,
        .offer = offer,
    };
}

void shortlist_drop(Negotiation *negotiation)
{
    negotiation->shortlist.submitter = NULL;
    ranking_clear(&negotiation->shortlist.ranking);
    if (negotiation->policy->pslot_preemption)
        mergers_undo(negotiation);
}

static void rank_candidates(Negotiation *negotiation)
{
    const Offers *offers = &negotiation->offers;
    uint64_t *const *sets = negotiation->sieve.sets, *positions = negotiation->spare[0];
    if (bitset_is_empty(sets[ENTRY_FREE], offers->words) &&
        bitset_is_empty(sets[ENTRY_BY_RANK], offers->words) &&
        bitset_is_empty(sets[ENTRY_BY_PRIORITY], offers->words))
        return;
    memset(positions, 0, offers->words * sizeof *positions);
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++)
        bitset_each(offer, sets[entry], offers->words)
            bitset_add(positions, offers->position_of[offer]);
    Ranks ranks = prepare_ranks(negotiation);
    bitset_each(position, positions, offers->words) {
        Id offer = offers->at_position[position];
        Entry entry = 0;
        while (!bitset_has(sets[entry], offer))
            entry++;
        vec_push(&negotiation->shortlist.ranking.candidates,
                 rank_offer(negotiation, &ranks, offer, entry));
    }
}

static void draw_up(Negotiation *negotiation, const Turn *turn, const Request *request)
{
    Shortlist *list = &negotiation->shortlist;
    shortlist_drop(negotiation);
    sieve_run(negotiation, turn, &negotiation->sieve);
    if (negotiation->policy->matchlist_caching)
        list->submitter = turn->submitter;
    list->autocluster = request->run->autocluster;
    list->rank_only = turn->rank_only;
    rank_candidates(negotiation);
}

// With *_STABLE = false the negotiator checks its next candidate, and that one alone.
static bool has_gone_stale(Negotiation *negotiation)
{
    const NegotiatorPolicy *policy = negotiation->policy;
    const Candidate *next = ranking_peek(&negotiation->shortlist.ranking, 0);
    Matcher *matcher = &negotiation->matcher;
    if (!next)
        return !policy->requirements_stable;
    if (!policy->requirements_stable && next->entry == ENTRY_BY_PRIORITY &&
        policy->preemption_requirements &&
        !value_is_true(
            matcher_evaluate(matcher, policy->preemption_requirements, SIDE_SLOT, next->offer)))
        return true;
    if (policy->rank_stable || next->entry == ENTRY_FREE)
        return false;
    Numbers rank = {policy->preemption_rank, SIDE_SLOT, .fallback = -DBL_MAX};
    return coarsely(matcher_number(matcher, &rank, next->offer)) != next->preemption_rank;
}

static Block recheck(Negotiation *negotiation, const Turn *turn, const Request *request,
                     const Candidate *candidate)
{
    const char *limit =
        request->limits_vary ? limit_reached_on(negotiation, candidate->offer) : NULL;
    if (limit) {
        negotiation->sieve.limit = limit;
        return BLOCK_LIMIT;
    }
    double cost = offer_cost(negotiation, candidate->offer);
    bool fits = (candidate->entry != ENTRY_FREE && within_limit(cost, turn->used, turn->limit)) ||
                within_limit(cost, turn->free_used, turn->free_limit);
    return fits ? BLOCK_NONE : BLOCK_SHARE;
}

bool shortlist_next(Negotiation *negotiation, const Turn *turn, const Request *request,
                    Candidate *best)
{
    Shortlist *list = &negotiation->shortlist;
    if (list->submitter != turn->submitter || list->autocluster != request->run->autocluster ||
        list->rank_only != turn->rank_only || has_gone_stale(negotiation)) {
        draw_up(negotiation, turn, request);
        return ranking_take(&list->ranking, best);
    }
    while (ranking_take(&list->ranking, best)) {
        Block block = recheck(negotiation, turn, request, best);
        if (block == BLOCK_NONE)
            return true;
        negotiation->sieve.blocked[block] = true;
    }
    return false;
}

void shortlist_return(Negotiation *negotiation, Id offer)
{
    if (!negotiation->shortlist.submitter || !consuming_offer_matches(negotiation, offer))
        return;
    Ranks ranks = prepare_ranks(negotiation);
    Candidate returned = rank_offer(negotiation, &ranks, offer, ENTRY_FREE);
    ranking_return(&negotiation->shortlist.ranking, &returned);
}

size_t shortlist_equals(Shortlist *list, const Candidate *chosen)
{
    size_t count = 0;
    const Candidate *next;
    while (count < MOST_EQUALS_COUNTED && (next = ranking_peek(&list->ranking, count)) &&
           candidate_compare(chosen, next) == 0)
        count++;
    return count;
}
