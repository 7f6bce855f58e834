// Ranks the offers that would do for a request, and hands them out best first.
#include <float.h>
#include <math.h>

#include "core/base/bitset.h"
#include "core/sched/merger.h"
#include "core/sched/numbers.h"

// The negotiator's own ranks have single precision, which makes ties of near values.
static double coarsely(double rank)
{
    return isnan(rank) ? -DBL_MAX : rank > -FLT_MAX && rank < FLT_MAX ? (float)rank : rank;
}

// Makes a candidate of each offer, at the place in `candidates` that goes with it. One rank at a
// time is the quicker way through a large pool's memory.
static void rank_offers(Negotiation *negotiation, const Ids *offers, Entry entry, const Id *places,
                        Candidate *candidates)
{
    Matcher *matcher = &negotiation->matcher;
    const NegotiatorPolicy *policy = negotiation->policy;
    size_t count = offers->count;
    double *pre_job = mem_resize(NULL, count, 4 * sizeof(double));
    double *job = pre_job + count, *post_job = job + count, *preemption = post_job + count;
    matcher_numbers(matcher, policy->pre_job_rank, SIDE_SLOT, offers, pre_job);
    matcher_numbers(matcher, negotiation->own_rank, SIDE_JOB, offers, job);
    matcher_numbers(matcher, policy->post_job_rank, SIDE_SLOT, offers, post_job);
    matcher_numbers(matcher, entry == ENTRY_FREE ? NULL : policy->preemption_rank, SIDE_SLOT,
                    offers, preemption);
    for (size_t i = 0; i < count; i++)
        candidates[places[i]] = (Candidate){coarsely(pre_job[i]),
                                            isnan(job[i]) ? 0 : job[i],
                                            coarsely(post_job[i]),
                                            coarsely(preemption[i]),
                                            entry,
                                            offers->at[i]};
    free(pre_job);
}

static Candidate rank_offer(Negotiation *negotiation, Id offer, Entry entry)
{
    Candidate candidate;
    rank_offers(negotiation, &(Ids){&offer, .count = 1}, entry, &(Id){0}, &candidate);
    return candidate;
}

void shortlist_drop(Negotiation *negotiation)
{
    negotiation->shortlist.submitter = NULL;
    ranking_clear(&negotiation->shortlist.ranking);
    if (negotiation->policy->pslot_preemption)
        mergers_undo(negotiation);
}

// Gives each offer its place among them in the collector's answer. The caller frees the result.
static Id *find_places(Offers *offers, const Ids *chosen)
{
    const Id *position_of = offers_positions(offers);
    Id *places = mem_resize(NULL, chosen->count + offers->words, sizeof *places);
    Id *before_word = places + chosen->count;
    uint64_t *positions = mem_zeroed(offers->words, sizeof *positions);
    for (size_t i = 0; i < chosen->count; i++)
        bitset_add(positions, places[i] = position_of[chosen->at[i]]);
    for (Id word = 0, sum = 0; word < offers->words;
         sum += (Id)__builtin_popcountll(positions[word++]))
        before_word[word] = sum;
    for (Id *place = places; place < places + chosen->count; place++)
        *place =
            before_word[*place / 64] +
            (Id)__builtin_popcountll(positions[*place / 64] & (((uint64_t)1 << *place % 64) - 1));
    free(positions);
    return places;
}

static void rank_candidates(Negotiation *negotiation)
{
    Ids chosen = {0};
    size_t starts[ENTRY_COUNT + 1] = {0};
    for (Entry entry = 0; entry < ENTRY_COUNT; starts[++entry] = chosen.count)
        vec_each(sifted, &negotiation->sieve.words)
            word_each(bit, sifted->by_entry[entry])
                vec_push(&chosen, (Id)(sifted->word * 64 + bit));
    if (!chosen.count)
        return;
    Id *places = find_places(&negotiation->offers, &chosen);
    Candidate *candidates = ranking_begin(&negotiation->shortlist.ranking, chosen.count);
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++) {
        Ids part = {chosen.at + starts[entry], .count = starts[entry + 1] - starts[entry]};
        rank_offers(negotiation, &part, entry, places + starts[entry], candidates);
    }
    free(places);
    vec_free(&chosen);
}

static void draw_up(Negotiation *negotiation, const Turn *turn, const Request *request)
{
    Shortlist *list = &negotiation->shortlist;
    shortlist_drop(negotiation);
    sieve_run_briefly(negotiation, turn, &negotiation->sieve);
    if (negotiation->policy->matchlist_caching)
        list->submitter = turn->submitter;
    list->autocluster = request->run->autocluster;
    list->rank_only = turn->rank_only;
    rank_candidates(negotiation);
    Finder *finder = &negotiation->matcher.finder;
    list->schedd_agrees = list->ranking.candidates.count > 1 && request->count > 1 &&
                          finder_schedd_agrees(finder, negotiation->own_requirements, SIDE_JOB) &&
                          finder_schedd_agrees(finder, negotiation->own_requirements, SIDE_SLOT);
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
    return rank_offer(negotiation, next->offer, next->entry).preemption_rank !=
           next->preemption_rank;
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
    Candidate returned = rank_offer(negotiation, offer, ENTRY_FREE);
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
