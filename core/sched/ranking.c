#include "core/sched/ranking.h"

// A part this short is sorted by insertion.
enum { SHORT_PART = 16 };

int candidate_compare(const Candidate *a, const Candidate *b)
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

static bool beats(const Candidate *a, const Candidate *b)
{
    return candidate_compare(a, b) < 0;
}

static void swap(Candidate *a, Candidate *b)
{
    Candidate held = *a;
    *a = *b;
    *b = held;
}

static Candidate *median(Candidate *a, Candidate *b, Candidate *c)
{
    if (beats(a, b))
        return beats(b, c) ? b : beats(a, c) ? c : a;
    return beats(a, c) ? a : beats(b, c) ? c : b;
}

// Returns where the second part begins.
static Candidate *split(Candidate *first, Candidate *end)
{
    swap(first, median(first + 1, first + (end - first) / 2, end - 1));
    for (Candidate *left = first + 1, *right = end - 1;; left++, right--) {
        while (beats(left, first))
            left++;
        while (beats(first, right))
            right--;
        if (left >= right)
            return left;
        swap(left, right);
    }
}

static void sort_next_part(Ranking *ranking)
{
    Candidate *all = ranking->candidates.at;
    size_t first = ranking->sorted;
    size_t end =
        ranking->cuts.count ? ranking->cuts.at[--ranking->cuts.count] : ranking->candidates.count;
    while (end - first > SHORT_PART) {
        vec_push(&ranking->cuts, (uint32_t)end);
        end = (size_t)(split(all + first, all + end) - all);
    }
    for (size_t i = first + 1; i < end; i++)
        for (size_t at = i; at > first && beats(&all[at], &all[at - 1]); at--)
            swap(&all[at], &all[at - 1]);
    ranking->sorted = end;
}

static const Candidate *peek(Ranking *ranking, size_t ahead)
{
    size_t at = ranking->taken + ahead;
    while (ranking->sorted <= at)
        sort_next_part(ranking);
    return &ranking->candidates.at[at];
}

const Candidate *ranking_peek(Ranking *ranking, size_t ahead)
{
    return ranking->taken + ahead < ranking->candidates.count ? peek(ranking, ahead) : NULL;
}

bool ranking_take(Ranking *ranking, Candidate *best)
{
    const Candidate *next = ranking_peek(ranking, 0);
    if (!next)
        return false;
    *best = *next;
    ranking->taken++;
    return true;
}

// As in HTCondor, it goes behind those that are worse than it, up to the first that is not.
void ranking_return(Ranking *ranking, const Candidate *candidate)
{
    Candidate *place = &ranking->candidates.at[--ranking->taken];
    size_t left = ranking->candidates.count - ranking->taken;
    for (size_t ahead = 1; ahead < left && beats(candidate, peek(ranking, ahead)); ahead++, place++)
        place[0] = place[1];
    *place = *candidate;
}

Candidate *ranking_begin(Ranking *ranking, size_t count)
{
    if (count > ranking->candidates.capacity)
        vec_reserve(&ranking->candidates, count * 2);
    ranking->candidates.count = count;
    return ranking->candidates.at;
}

void ranking_clear(Ranking *ranking)
{
    ranking->candidates.count = ranking->cuts.count = ranking->taken = ranking->sorted = 0;
}

void ranking_free(Ranking *ranking)
{
    vec_free(&ranking->candidates);
    vec_free(&ranking->cuts);
}
