// Ranks the offers that would do for a request, and hands them out best first.
#include <float.h>

#include "core/base/bitset.h"
#include "core/sched/negotiation.h"

typedef struct {
    Numbers pre_job, job, post_job, preemption;
} Ranks;

static inline int compare_ranks(const Candidate *a, const Candidate *b)
{
    if (a->pre_job_rank != b->pre_job_rank)
        return COMPARE(b->pre_job_rank, a->pre_job_rank);
    if (a->job_rank != b->job_rank)
        return COMPARE(b->job_rank, a->job_rank);
    if (a->post_job_rank != b->post_job_rank)
        return COMPARE(b->post_job_rank, a->post_job_rank);
    if (a->entry != b->entry)
        return COMPARE(b->entry, a->entry);
    return COMPARE(b->preemption_rank, a->preemption_rank);
}

static inline bool is_better(const Candidate *a, const Candidate *b)
{
    int order = compare_ranks(a, b);
    if (order)
        return order < 0;
    return a->position != b->position ? a->position < b->position : a->offer > b->offer;
}

int candidate_compare(const void *left, const void *right)
{
    return is_better(left, right) ? -1 : is_better(right, left);
}

static int compare_worst_first(const void *left, const void *right)
{
    return -candidate_compare(left, right);
}

static void sift_down(Shortlist *list, size_t at)
{
    Candidate *heap = list->candidates.at, moving = heap[at];
    for (size_t child; (child = 2 * at + 1) < list->candidates.count; at = child) {
        child += child + 1 < list->candidates.count && is_better(&heap[child + 1], &heap[child]);
        if (!is_better(&heap[child], &moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static const Candidate *peek(const Shortlist *list)
{
    size_t count = list->candidates.count;
    return count ? &list->candidates.at[list->sorted ? count - 1 : 0] : NULL;
}

static bool pop(Shortlist *list, Candidate *best)
{
    if (!peek(list))
        return false;
    *best = *peek(list);
    list->candidates.count--;
    if (!list->sorted) {
        list->candidates.at[0] = list->candidates.at[list->candidates.count];
        sift_down(list, 0);
    }
    return true;
}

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
        .position = negotiation->offers.all.at[offer].position,
        .offer = offer,
    };
}

void shortlist_drop(Negotiation *negotiation)
{
    negotiation->shortlist.submitter = NULL;
    negotiation->shortlist.candidates.count = 0;
    negotiation->shortlist.sorted = false;
    mergers_undo(negotiation);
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
    Ranks ranks = {0};
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++) {
        bitset_each(offer, negotiation->sieve.sets[entry], negotiation->offers.words) {
            if (!list->candidates.count)
                ranks = prepare_ranks(negotiation);
            vec_push(&list->candidates, rank_offer(negotiation, &ranks, (Id)offer, entry));
        }
    }
    for (size_t i = list->candidates.count / 2; i > 0; i--)
        sift_down(list, i - 1);
}

// With *_STABLE = false the negotiator checks its next candidate, and that one alone.
static bool has_gone_stale(Negotiation *negotiation)
{
    const NegotiatorPolicy *policy = negotiation->policy;
    const Candidate *next = peek(&negotiation->shortlist);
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
        return pop(list, best);
    }
    while (pop(list, best)) {
        Block block = recheck(negotiation, turn, request, best);
        if (block == BLOCK_NONE)
            return true;
        negotiation->sieve.blocked[block]++;
    }
    return false;
}

// As in HTCondor, it goes behind the candidates that are worse than it, up to the first that is
// not.
void shortlist_return(Negotiation *negotiation, Id offer)
{
    Shortlist *list = &negotiation->shortlist;
    if (!list->submitter || !consuming_offer_matches(negotiation, offer))
        return;
    if (!list->sorted)
        vec_sort(&list->candidates, compare_worst_first);
    list->sorted = true;
    Ranks ranks = prepare_ranks(negotiation);
    Candidate returned = rank_offer(negotiation, &ranks, offer, ENTRY_FREE);
    size_t at = list->candidates.count;
    vec_push(&list->candidates, returned);
    for (; at > 0 && compare_ranks(&returned, &list->candidates.at[at - 1]) < 0; at--)
        list->candidates.at[at] = list->candidates.at[at - 1];
    list->candidates.at[at] = returned;
}

// In a heap, the equals of the best lie in one piece around the root.
static size_t count_equals(const Shortlist *list, const Candidate *chosen, size_t at, size_t found)
{
    if (at >= list->candidates.count || found == MOST_EQUALS_COUNTED ||
        compare_ranks(chosen, &list->candidates.at[at]) != 0)
        return found;
    return count_equals(list, chosen, 2 * at + 2,
                        count_equals(list, chosen, 2 * at + 1, found + 1));
}

size_t shortlist_equals(const Shortlist *list, const Candidate *chosen)
{
    return list->sorted ? 0 : count_equals(list, chosen, 0, 0);
}
