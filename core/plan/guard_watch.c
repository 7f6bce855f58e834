// Checks guards at every event of a run.
#include "core/plan/guard_tally.h"
#include "core/plan/locator.h"

// How many cycles a group that comes to want its floor may take to reach it: the negotiator needs
// one to learn the new quotas, and one to act on them.
enum { FLOOR_GRACE_CYCLES = 2, HOUR = 3600 };

typedef struct {
    Verdict *verdict;
    Tally tally;
    bool inherited; // it has been out of bounds since before the run
    int short_cycles;
    double lost_hours;
} Check;

typedef struct {
    size_t step;
    int cycle;
} Moment;

struct GuardWatch {
    Verdicts verdicts;
    Vec(Check) checks;
    Locator locator;
    Map retirements; // by job: the Moment at which it began to retire
    Arena moments;
    Eval eval;
    size_t step;
    int cycle;
    size_t broken;
};

static bool is_tallied(const Check *check)
{
    GuardKind kind = check->verdict->guard.kind;
    return kind != GUARD_NEVER_EVICT && kind != GUARD_LOST_HOURS;
}

static bool is_floor(const Check *check)
{
    return check->verdict->guard.kind == GUARD_SHARE_FLOOR;
}

static void decide(GuardWatch *watch, Check *check, GuardState state, const char *example)
{
    Verdict *verdict = check->verdict;
    verdict->state = state;
    verdict->example = example;
    verdict->cycle = watch->cycle;
    verdict->time = watch->eval.now;
    verdict->step = watch->step;
    check->inherited = false;
    watch->broken += state == GUARD_BROKEN;
}

// `so` is what the event leads to, or NULL.
static void break_by(GuardWatch *watch, Check *check, const Event *event, const char *so)
{
    Text text = {0};
    event_describe(event, &text);
    text_format(&text, "%s%s.", so ? ", so " : "", so ? so : "");
    decide(watch, check, GUARD_BROKEN, text_finish(&text, &watch->verdicts.strings));
    check->verdict->job = event->job;
    check->verdict->slot = event->slot;
}

static bool is_settled(const Check *check)
{
    return check->verdict->state == GUARD_BROKEN && !check->inherited;
}

static bool has_waiting_jobs(const Guard *guard, const Pool *pool)
{
    bool *covered = mem_zeroed(pool->accounts.count, sizeof *covered), found = false;
    for (Id id = 0; id < pool->accounts.count; id++)
        covered[id] = guard_covers_submitter(guard, pool->accounts.at[id].name);
    for (const Job *job = pool->jobs.at; !found && job != pool->jobs.at + pool->jobs.count; job++)
        found = job->status == JOB_IDLE && covered[job->account] && job_is_matchable(job);
    free(covered);
    return found;
}

// Expressions may read the clock or the state of a slot, so every cycle counts afresh.
static bool recount_is_out_of_bounds(GuardWatch *watch, Check *check, const Pool *pool)
{
    tally_recount(&check->tally, pool, &watch->eval);
    check->verdict->vacuous &= !check->tally.members.count;
    Bucket peak = tally_peak(&check->tally);
    return tally_is_out_of_bounds(&check->tally, &peak) &&
           (!is_floor(check) || has_waiting_jobs(&check->verdict->guard, pool));
}

static void break_by_state(GuardWatch *watch, Check *check)
{
    Arena *arena = &watch->verdicts.strings;
    Bucket peak = tally_peak(&check->tally);
    decide(watch, check, GUARD_BROKEN,
           arena_format(arena, "%s%s.", tally_describe(&check->tally, &peak, arena),
                        is_floor(check) ? " while its jobs wait" : ""));
}

// `patient` lets a group stay under its floor for now.
static void review(GuardWatch *watch, Check *check, const Pool *pool, bool patient)
{
    bool out = recount_is_out_of_bounds(watch, check, pool);
    check->short_cycles = out ? check->short_cycles + 1 : 0;
    if (check->inherited && !out)
        decide(watch, check, GUARD_MENDED, check->verdict->example);
    else if (out && !check->inherited &&
             (!is_floor(check) || !patient || check->short_cycles > FLOOR_GRACE_CYCLES))
        break_by_state(watch, check);
}

static void catch_up(GuardWatch *watch, const Pool *pool)
{
    eval_free(&watch->eval);
    watch->eval = pool_eval(pool);
}

GuardWatch *guard_watch_begin(const Guards *guards, const Pool *pool)
{
    GuardWatch *watch = mem_zeroed(1, sizeof *watch);
    watch->eval = pool_eval(pool);
    for (size_t i = 0; guards && i < guards->count; i++)
        vec_push(&watch->verdicts.list,
                 (Verdict){guards->at[i], .vacuous = guards->at[i].kind != GUARD_LOST_HOURS});
    vec_each(verdict, &watch->verdicts.list) {
        Check check = {verdict, .tally.guard = &verdict->guard};
        if (is_tallied(&check) && recount_is_out_of_bounds(watch, &check, pool)) {
            break_by_state(watch, &check);
            check.inherited = verdict->broken_at_start = true;
        }
        vec_push(&watch->checks, check);
    }
    return watch;
}

// The job has left its slot by now, so what it was like there is laid over its ad.
static bool covers_evicted(GuardWatch *watch, const Guard *guard, const Event *event,
                           const Pool *pool)
{
    Id job_id = locate_job(&watch->locator, pool, event->job);
    Id slot_id = locate_slot(&watch->locator, pool, event->slot);
    if (job_id == NO_ID || slot_id == NO_ID)
        return false;
    JobRecord job = job_record(pool, job_id);
    SlotRecord slot = slot_record(pool, slot_id, &watch->eval);
    Overlay was = overlay_on(&job.record);
    overlay_set(&was, NAME_JobStatus, value_integer(JOB_RUNNING));
    overlay_set(&was, NAME_EnteredCurrentStatus, value_integer(job.job->started));
    overlay_set(&was, NAME_JobStart, value_integer(job.job->started));
    overlay_set(&was, NAME_RemoteHost,
                value_string(slot_key_name(event->slot, &watch->eval.scratch)));
    overlay_set(&was, name_of("EvictedAfter"), value_integer(event->ran));
    overlay_set(&was, name_of("EvictedFor"), value_string(cause_name(event->cause)));
    overlay_set(&was, name_of("EvictedBy"),
                value_string(event->other_submitter ? event->other_submitter : ""));
    overlay_set(&was, name_of("EvictedByGroup"),
                value_string(event->other_group ? event->other_group : ""));
    return guard_covers(guard, &watch->eval, &was.record, event->submitter, &slot.record);
}

static void weigh_eviction(GuardWatch *watch, Check *check, const Event *event, const Pool *pool)
{
    const Guard *guard = &check->verdict->guard;
    check->lost_hours += event->cores * (double)event->ran / HOUR;
    if (guard->kind == GUARD_LOST_HOURS && check->lost_hours > guard->bound)
        break_by(watch, check, event,
                 arena_format(&watch->verdicts.strings, "%.4g core-hours are lost by then",
                              check->lost_hours));
    else if (guard->kind == GUARD_NEVER_EVICT && covers_evicted(watch, guard, event, pool))
        break_by(watch, check, event, NULL);
}

static void break_if_out_of_bounds(GuardWatch *watch, Check *check, const Event *event,
                                   const Bucket *bucket)
{
    if (tally_is_out_of_bounds(&check->tally, bucket))
        break_by(watch, check, event,
                 tally_describe(&check->tally, bucket, &watch->verdicts.strings));
}

static void count_start(GuardWatch *watch, Check *check, const Event *event, const Pool *pool)
{
    Id slot = locate_slot(&watch->locator, pool, event->slot);
    const Bucket *bucket = tally_enter(&check->tally, pool, &watch->eval, slot);
    check->verdict->vacuous &= !bucket;
    if (bucket && !is_floor(check))
        break_if_out_of_bounds(watch, check, event, bucket);
}

// A floor is broken at once if another's job pushes the group under it.
static void count_departure(GuardWatch *watch, Check *check, const Event *event)
{
    if (tally_leave(&check->tally, event->job) && is_floor(check) && event->other_submitter &&
        !guard_covers_submitter(&check->verdict->guard, event->other_submitter))
        break_if_out_of_bounds(watch, check, event, check->tally.buckets.at);
}

static void check_event(GuardWatch *watch, Check *check, const Event *event, const Pool *pool)
{
    if (!is_tallied(check)) {
        if (event->kind == EVENT_EVICT)
            weigh_eviction(watch, check, event, pool);
    } else if (event->kind == EVENT_CYCLE) {
        review(watch, check, pool, true);
    } else if (event->kind == EVENT_START) {
        count_start(watch, check, event, pool);
    } else if (event_is_departure(event)) {
        count_departure(watch, check, event);
    }
}

// Zero for a job that was retiring before the run.
static Moment *retirement_of(GuardWatch *watch, JobKey job)
{
    MapEntry *entry = map_insert(&watch->retirements, job_key_hash(job), NULL);
    if (!entry->pointer)
        entry->pointer = arena_new(&watch->moments, Moment, 1);
    return entry->pointer;
}

// A cycle begins with a review of what the one before it left.
bool guard_watch_hear(GuardWatch *watch, const Event *event, const Pool *pool)
{
    size_t broken = watch->broken;
    watch->step++;
    if (!watch->checks.count || (event->kind != EVENT_CYCLE && event->kind < EVENT_START))
        return false;
    catch_up(watch, pool);
    watch->cycle = event->cycle - (event->kind == EVENT_CYCLE && event->cycle > 1);
    if (event->kind == EVENT_RETIRE)
        *retirement_of(watch, event->job) = (Moment){watch->step, event->cycle};
    vec_each(check, &watch->checks)
        if (!is_settled(check))
            check_event(watch, check, event, pool);
    watch->cycle = event->cycle;
    return watch->broken > broken;
}

static void weigh_pending(GuardWatch *watch, const Event *event, const Pool *pool)
{
    const Moment *began = retirement_of(watch, event->job);
    watch->step = began->step;
    watch->cycle = began->cycle;
    vec_each(check, &watch->checks)
        if (!is_tallied(check) && !is_settled(check))
            weigh_eviction(watch, check, event, pool);
}

static bool covers_any_job(GuardWatch *watch, const Guard *guard, const Pool *pool)
{
    for (Id id = 0; id < pool->jobs.count; id++) {
        JobRecord job = job_record(pool, id);
        SlotRecord slot;
        bool placed = job.job->slot != NO_ID;
        if (placed)
            slot = slot_record(pool, job.job->slot, &watch->eval);
        if (guard_covers(guard, &watch->eval, &job.record, pool->accounts.at[job.job->account].name,
                         placed ? &slot.record : NULL))
            return true;
    }
    return false;
}

Verdicts guard_watch_end(GuardWatch *watch, const Pool *pool, const Events *pending)
{
    catch_up(watch, pool);
    vec_each(check, &watch->checks)
        if (is_tallied(check) && !is_settled(check) && watch->step)
            review(watch, check, pool, pending == NULL);
    for (size_t i = 0; pending && i < pending->count; i++)
        weigh_pending(watch, &pending->at[i], pool);
    vec_each(check, &watch->checks) {
        Verdict *verdict = check->verdict;
        const Guard *guard = &verdict->guard;
        verdict->vacuous = verdict->vacuous && verdict->state == GUARD_HOLDS &&
                           !strcasestr(guard->rule, "Evicted") &&
                           !covers_any_job(watch, guard, pool);
        tally_free(&check->tally);
    }
    Verdicts verdicts = watch->verdicts;
    vec_free(&watch->checks);
    locator_free(&watch->locator);
    map_free(&watch->retirements);
    arena_free(&watch->moments);
    eval_free(&watch->eval);
    free(watch);
    return verdicts;
}

Verdicts guards_check(const Guards *guards, const Pool *pool)
{
    return guard_watch_end(guard_watch_begin(guards, pool), pool, NULL);
}
