#include "core/source/score.h"

#include "core/pool/records.h"

enum { SPARE_CYCLES = 2, SCORES_KEPT = 50 };

// A job that was running or idle when the prediction was made.
typedef struct {
    JobKey job;
    int64_t runs, starts; // its shadows so far, and those that a startd did not refuse
    bool was_running;
    bool predicted, happened;
    bool retiring; // its eviction is due at a later time
    bool left;     // it is no longer running or idle
} Watched;

struct Prediction {
    int64_t apply, made, due;
    Vec(Watched) jobs;
    Map ids;
    bool newcomer_ran; // a job that was submitted after the prediction
};

// The schedd's own word, since a slot's ad can be minutes old.
static int64_t advertised(const Job *job, Name name)
{
    const Value *value = ad_find(job->ad, name);
    return value ? whole_number(value_number_or(*value, 0)) : 0;
}

static Watched *find_watched(const Prediction *prediction, JobKey job)
{
    const MapEntry *entry = map_find(&prediction->ids, job_key_hash(job));
    return entry ? &prediction->jobs.at[entry->number] : NULL;
}

static void expect(Prediction *prediction, const Events *events, bool of_running)
{
    vec_each(event, events) {
        Watched *watched = find_watched(prediction, event->job);
        if (watched && watched->was_running == of_running)
            watched->predicted = true;
    }
}

Prediction *prediction_create(const Pool *pool, const Plan *plan, int64_t apply, int64_t now)
{
    const Future *future = &plan->edited;
    int64_t interval = whole_number(future->pool->policy->negotiator->interval);
    Prediction *prediction = mem_zeroed(1, sizeof *prediction);
    *prediction = (Prediction){
        apply, now, .due = now + ((int64_t)future->cycles.count + SPARE_CYCLES) * interval};
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if (job->stand_in || !job_is_matchable(job) ||
            (job->status != JOB_IDLE && job->status != JOB_RUNNING) ||
            advertised(job, NAME_JobStatus) != job->status)
            continue;
        Watched watched = {pool_job_key(pool, id), advertised(job, NAME_NumShadowStarts),
                           advertised(job, NAME_NumJobStarts),
                           .was_running = job->status == JOB_RUNNING};
        map_insert(&prediction->ids, job_key_hash(watched.job), NULL)->number =
            prediction->jobs.count;
        vec_push(&prediction->jobs, watched);
    }
    vec_each(cycle, &future->cycles) {
        expect(prediction, &cycle->evicted, true);
        expect(prediction, &cycle->started, false);
    }
    vec_each(event, &future->pending) {
        Watched *watched = find_watched(prediction, event->job);
        if (watched)
            watched->retiring = true;
    }
    return prediction;
}

void prediction_free(Prediction *prediction)
{
    if (!prediction)
        return;
    vec_free(&prediction->jobs);
    map_free(&prediction->ids);
    free(prediction);
}

int64_t prediction_due(const Prediction *prediction)
{
    return prediction->due;
}

static void observe(Prediction *prediction, const Pool *pool)
{
    vec_each(watched, &prediction->jobs)
        watched->left = true;
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        Watched *watched = job->stand_in ? NULL : find_watched(prediction, pool_job_key(pool, id));
        if (!watched) {
            prediction->newcomer_ran |= !job->stand_in && advertised(job, NAME_NumShadowStarts) &&
                                        advertised(job, NAME_QDate) >= prediction->made;
            continue;
        }
        int64_t status = advertised(job, NAME_JobStatus);
        watched->left = status != JOB_IDLE && status != JOB_RUNNING && status != JOB_SUSPENDED;
        watched->happened |= advertised(job, NAME_NumShadowStarts) > watched->runs ||
                             status == (watched->was_running ? JOB_IDLE : JOB_RUNNING);
        // A job that the startd refuses is shown as running for a moment.
        if (!watched->was_running && status == JOB_IDLE)
            watched->happened = advertised(job, NAME_NumJobStarts) > watched->starts;
    }
}

static uint64_t likeness(const Watched *watched)
{
    return job_key_hash((JobKey){watched->job.schedd, watched->job.cluster, watched->was_running});
}

static bool take_one(Map *counts, uint64_t key)
{
    MapEntry *entry = map_find(counts, key);
    if (!entry || !entry->number)
        return false;
    entry->number--;
    return true;
}

// A slot that a job has left goes to whichever job is next, predicted or not.
static Score judge(const Prediction *prediction)
{
    Score score = {prediction->apply, .made = prediction->made};
    Map unmet = {0}, unasked = {0};
    bool room_was_made = false;
    vec_each(watched, &prediction->jobs) {
        room_was_made |= watched->left && (watched->was_running || watched->happened);
        if (watched->predicted != watched->happened)
            map_insert(watched->predicted ? &unmet : &unasked, likeness(watched), NULL)->number++;
    }
    vec_each(watched, &prediction->jobs) {
        if (watched->predicted == watched->happened)
            score.exact += watched->predicted;
        else if (take_one(watched->predicted ? &unasked : &unmet, likeness(watched)))
            score.alike += watched->predicted;
        else if (watched->retiring)
            score.exact += watched->happened;
        else if (watched->predicted     ? watched->left
                 : watched->was_running ? prediction->newcomer_ran
                                        : room_was_made)
            score.unforeseeable++;
        else
            vec_push(&score.misses, (Miss){watched->job, watched->was_running, watched->predicted});
    }
    map_free(&unmet);
    map_free(&unasked);
    return score;
}

void scoreboard_open(Scoreboard *board, Prediction *prediction)
{
    prediction_free(board->open);
    board->open = prediction;
}

const Score *scoreboard_observe(Scoreboard *board, const Pool *pool, int64_t now)
{
    if (!board->open)
        return NULL;
    observe(board->open, pool);
    if (now < board->open->due)
        return NULL;
    Score score = judge(board->open);
    scoreboard_open(board, NULL);
    board->judged++;
    board->agreed += score.exact + score.alike;
    board->missed += score.misses.count;
    if (board->scores.count == SCORES_KEPT)
        vec_free(&board->scores.at[0].misses);
    vec_push(&board->scores, score);
    vec_keep_last(&board->scores, SCORES_KEPT);
    return &board->scores.at[board->scores.count - 1];
}

void scoreboard_free(Scoreboard *board)
{
    prediction_free(board->open);
    vec_each(score, &board->scores)
        vec_free(&score->misses);
    vec_free(&board->scores);
}
