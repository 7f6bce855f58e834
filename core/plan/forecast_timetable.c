// A window of the past is played again and again, which keeps its bursts and its rhythm. The seed
// picks where the replay begins, and how far each submitter's rate is from the one that was seen.
#include "core/plan/forecast_timetable.h"

#include <math.h>

static bool recurs(const Arrival *arrival)
{
    return arrival->jobs.count && arrival->mean_interval >= 1;
}

static void add_at_random(Timetable *timetable, const Arrival *arrival, uint64_t stream,
                          int64_t start, int64_t end)
{
    for (double time = (double)start + 1; recurs(arrival);) {
        time -= log(1 - random_fraction(&stream)) * arrival->mean_interval;
        if (time >= (double)end)
            return;
        vec_push(&timetable->dues,
                 (Due){(int64_t)time, timetable->dues.count, arrival, arrival->jobs.count, NO_ID});
    }
}

// `phase` is how far the replay is shifted, as a fraction of the window. Whole days stay whole.
static void add_replayed(Timetable *timetable, const Batch *batch, int64_t window, double phase,
                         int64_t start, int64_t end)
{
    int64_t shift = (int64_t)(phase * (double)window);
    shift -= window >= DAY ? shift % DAY : 0;
    for (int64_t time = start + window - (start - batch->queued + shift) % window; time < end;
         time += window)
        vec_push(&timetable->dues,
                 (Due){time, timetable->dues.count, &batch->arrival, batch->size, batch->stream});
}

static int compare_dues(const void *left, const void *right)
{
    const Due *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->place, b->place);
}

typedef struct {
    double factor;
    double owed; // the fraction of a job that its batches so far have left over
} Pace;

// Log-normal, with a mean of 1. To the luck of the past it adds that of the future, which a replay
// that comes round in full would lack. An even seed errs the other way from the one before it,
// which steadies the mean of a few.
static Pace draw_pace(const Stream *stream, int number, int64_t seconds)
{
    uint64_t state = hash_mix((uint64_t)(number + 1) / 2, stream->key);
    double windows = (double)seconds / (double)stream->window;
    double spread = log1p(stream->variance * (1 + fmin(windows, 1 / windows)));
    double radius = sqrt(-2 * log(1 - random_fraction(&state)));
    double normal = (number % 2 ? radius : -radius) * cos(2 * M_PI * random_fraction(&state));
    return (Pace){exp(sqrt(spread) * normal - spread / 2), random_fraction(&state)};
}

static void vary_sizes(Timetable *timetable, const Arrivals *arrivals, int number, int64_t seconds)
{
    Pace *paces = mem_zeroed(arrivals->streams.count, sizeof *paces);
    for (size_t id = 0; id < arrivals->streams.count; id++)
        paces[id] = draw_pace(&arrivals->streams.at[id], number, seconds);
    vec_each(due, &timetable->dues) {
        if (due->stream == NO_ID)
            continue;
        Pace *pace = &paces[due->stream];
        pace->owed += pace->factor * (double)due->size;
        due->size = (size_t)pace->owed;
        pace->owed -= (double)due->size;
    }
    free(paces);
}

Timetable timetable_make(const Arrivals *arrivals, const Pool *pool, int number, int64_t end)
{
    uint64_t seed = forecast_seed(number);
    size_t own = arrivals->scenario ? pool->arrivals.count : 0;
    Timetable timetable = {.scenario = mem_copy(pool->arrivals.at, own, sizeof(Arrival))};
    for (size_t i = 0; i < own; i++)
        add_at_random(&timetable, &timetable.scenario[i], hash_mix(seed, i), pool->now, end);
    double phase = random_fraction(&seed);
    vec_each(batch, &arrivals->batches)
        add_replayed(&timetable, batch, arrivals->streams.at[batch->stream].window, phase,
                     pool->now, end);
    vec_sort(&timetable.dues, compare_dues);
    vary_sizes(&timetable, arrivals, number, end - pool->now);
    return timetable;
}

void timetable_hand_over(Timetable *timetable, Pool *pool, int64_t until)
{
    pool->arrivals.count = 0;
    arena_clear(&timetable->handed);
    while (timetable->next < timetable->dues.count &&
           timetable->dues.at[timetable->next].time <= until) {
        const Due *due = &timetable->dues.at[timetable->next++];
        const Ad **jobs = arena_new(&timetable->handed, const Ad *, due->size);
        for (size_t i = 0; i < due->size; i++)
            jobs[i] = due->like->jobs.at[i % due->like->jobs.count];
        Arrival once = *due->like;
        once.jobs = (Ads){jobs, due->size, due->size};
        once.next = due->time;
        once.mean_interval = 1e18;
        vec_push(&pool->arrivals, once);
    }
}

void timetable_free(Timetable *timetable)
{
    vec_free(&timetable->dues);
    free(timetable->scenario);
    arena_free(&timetable->handed);
}

double timetable_expected_jobs(const Arrivals *arrivals, const Pool *pool, int64_t seconds)
{
    double per_second = arrivals_per_second(arrivals);
    vec_each(arrival, &pool->arrivals)
        if (arrivals->scenario && recurs(arrival))
            per_second += (double)arrival->jobs.count / arrival->mean_interval;
    return per_second * (double)seconds;
}
