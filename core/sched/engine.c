// The clock: runs cycles, claims, startds' visits, periodic policy and arrivals in time order.
#include <math.h>

#include "core/base/hash.h"
#include "core/pool/factory.h"
#include "core/pool/load.h"
#include "core/sched/autocluster.h"
#include "core/sched/negotiation.h"
#include "core/sched/schedd.h"
#include "core/sched/startd.h"

// Far more than one moment's knock-on effects need, unless policy starts and stops jobs for ever.
enum { MOST_SETTLING_PASSES = 64 };

Eval *engine_eval(Engine *engine, const DaemonPolicy *daemon)
{
    engine->eval.maps = daemon->maps;
    return &engine->eval;
}

void engine_touch(Engine *engine, Id machine)
{
    engine->visits[machine] = engine->pool->now;
    engine->unsettled = true;
}

// From the last clause back, since that is where both sides test sizes, which fail most often.
static bool requirements_hold(Engine *engine, const Record *my, const Record *target)
{
    Eval *eval = &engine->eval;
    Value whole;
    if (!my->find(my, NAME_Requirements, &eval->scratch, &whole))
        return false;
    if (whole.type != VALUE_EXPR || engine->options.pairwise)
        return value_is_true(eval_value(eval, whole, my, target));
    const Reads *reads = reads_of(&engine->reads, whole.expr);
    for (size_t i = reads->clause_count; i--;)
        if (!value_is_true(eval_expr(eval, reads->clauses[i], my, target)))
            return false;
    return true;
}

bool is_mutual_match(Engine *engine, const Record *job, const Record *slot)
{
    return requirements_hold(engine, slot, job) && requirements_hold(engine, job, slot);
}

// A slot's ad names the user who waits for it, and not the job.
static void name_waiting_jobs(Engine *engine)
{
    Pool *pool = engine->pool;
    for (Id id = 0; id < pool->slots.count; id++) {
        Claim *waiting = &pool->slots.at[id].waiting;
        if (pool->slots.at[id].kind == SLOT_GONE || !waiting->user)
            continue;
        SlotRecord record = slot_record(pool, id, &engine->eval);
        for (Id schedd = 0; waiting->job == NO_ID && schedd < pool->schedds.count; schedd++) {
            waiting->schedd = schedd;
            waiting->job = schedd_find_job(engine, waiting, &record.record);
        }
    }
}

Engine *engine_create(Pool *pool, const EngineOptions *options)
{
    Engine *engine = mem_zeroed(1, sizeof *engine);
    *engine = (Engine){pool, *options, .eval = pool_eval(pool)};
    engine->lore = mem_zeroed(1, sizeof *engine->lore);
    engine->jobs_placed = mem_zeroed(pool->schedds.count, sizeof *engine->jobs_placed);
    vec_each(job, &pool->jobs) {
        engine->jobs_placed[job->schedd] += job->matched || job_has_shadow(job);
        engine->jobs_gone += job->status == JOB_GONE;
    }
    engine->has_periodic_shadows = periodic_in_shadows(pool);
    autoclusters_prepare(engine);
    queues_fill(engine);
    name_waiting_jobs(engine);
    engine->visits = mem_zeroed(pool->machines.count, sizeof *engine->visits);
    for (Id machine = 0; machine < pool->machines.count; machine++)
        engine->visits[machine] = startd_next_visit(engine, machine);
    return engine;
}

void engine_free(Engine *engine)
{
    engine->pool->random_state = engine->eval.random_state;
    eval_free(&engine->eval);
    reads_cache_free(&engine->reads);
    kins_free(&engine->kins);
    lore_free(engine->lore);
    free(engine->lore);
    vec_free(&engine->closure);
    queues_free(&engine->queues);
    free(engine->jobs_placed);
    vec_free(&engine->requests);
    vec_free(&engine->claimed);
    free(engine->visits);
    free(engine->seen_slots);
    free(engine);
}

size_t engine_overruns(const Engine *engine)
{
    return engine->eval.overruns;
}

const Pool *engine_pool(const Engine *engine)
{
    return engine->pool;
}

// Leftovers join the end of the line, so a submitter's slots fill side by side.
void engine_send_claims(Engine *engine, size_t most)
{
    size_t i = 0;
    for (; i < engine->requests.count && i < most; i++) {
        ClaimRequest request = engine->requests.at[i];
        startd_request_claim(engine, &request);
        vec_free(&request.victims);
        arena_clear(&engine->eval.scratch);
    }
    size_t left = engine->requests.count - i;
    vec_keep_last(&engine->requests, left);
}

static void start_claimed_jobs(Engine *engine)
{
    for (size_t i = 0; i < engine->claimed.count; i++) {
        startd_activate(engine, engine->claimed.at[i]);
        arena_clear(&engine->eval.scratch);
    }
    engine->claimed.count = 0;
}

static void visit_due_machines(Engine *engine)
{
    int64_t now = engine->pool->now;
    engine->unsettled = false;
    for (Id machine = 0; machine < engine->pool->machines.count; machine++) {
        if (engine->visits[machine] > now)
            continue;
        engine->visits[machine] = NEVER;
        startd_visit(engine, machine);
        if (engine->visits[machine] == NEVER)
            engine->visits[machine] = startd_next_visit(engine, machine);
    }
}

void engine_settle(Engine *engine)
{
    engine_send_claims(engine, SIZE_MAX);
    for (int pass = 0; pass < MOST_SETTLING_PASSES; pass++) {
        start_claimed_jobs(engine);
        visit_due_machines(engine);
        if (!engine->unsettled && !engine->claimed.count)
            break;
    }
    start_claimed_jobs(engine);
    schedd_run_factories(engine);
}

// One that polls always has a visit due.
static void poll_startds(Engine *engine)
{
    for (Id machine = 0; machine < engine->pool->machines.count; machine++)
        if ((engine->visits[machine] != NEVER || engine->options.pairwise) &&
            startd_is_polling(engine, machine))
            engine_touch(engine, machine);
    engine_settle(engine);
}

static int64_t arrival_time(const Engine *engine, const Arrival *arrival)
{
    int64_t still_until = engine->pool->still_until;
    return engine->options.still         ? NEVER
           : arrival->next > still_until ? arrival->next
                                         : still_until;
}

static size_t count_idle_like(Engine *engine, Id schedd, const Ad *job)
{
    const char *domain = engine->pool->policy->schedds.at[schedd]->domain;
    const char *name = job_submitter_name(&engine->eval, job, domain);
    Id account = name ? pool_find_account(engine->pool, name) : NO_ID;
    size_t idle = 0;
    if (account != NO_ID)
        vec_each(run, &queue_of(engine, schedd, account)->runs)
            idle += run->end - run->next;
    return idle;
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

// The seconds from one cycle to the next, which is `wanted` after so many.
static int64_t cycle_gap(const NegotiatorPolicy *policy, double wanted)
{
    return whole_number(fmax(wanted, fmax(policy->cycle_delay, policy->min_interval)));
}

void engine_reschedule(Engine *engine, Id schedd)
{
    Pool *pool = engine->pool;
    if (pool->policy->schedds.at[schedd]->sends_reschedule)
        pool->next_cycle = earlier(pool->next_cycle, pool->priorities_updated +
                                                         cycle_gap(pool->policy->negotiator, 1));
}

static void arrive(Engine *engine, Arrival *arrival)
{
    Pool *pool = engine->pool;
    double gap = -log(1 - random_fraction(&engine->eval.random_state)) * arrival->mean_interval;
    arrival->next = pool->now + 1 + whole_number(gap);
    if (!arrival->jobs.count ||
        count_idle_like(engine, arrival->schedd, arrival->jobs.at[0]) >= arrival->max_idle)
        return;
    Id first = (Id)pool->jobs.count;
    pool_queue_cluster(pool, arrival->schedd, arrival->jobs.at, arrival->jobs.count);
    for (Id id = first; id < pool->jobs.count; id++)
        queue_update(engine, id);
    engine_reschedule(engine, arrival->schedd);
    Event event = engine_event(engine, EVENT_SUBMIT, first, NO_ID);
    event.count = pool->jobs.count - first;
    engine_emit(engine, &event);
}

// Stops early at `*due`, which an arrival may bring forward.
static void pass_time(Engine *engine, int64_t until, const int64_t *due)
{
    Pool *pool = engine->pool;
    while (pool->now < earlier(until, *due) && !progress_cancelled(engine->options.progress)) {
        int64_t periodic = periodic_next(engine), next = earlier(earlier(until, *due), periodic);
        for (Id machine = 0; machine < pool->machines.count; machine++)
            next = earlier(next, engine->visits[machine]);
        vec_each(arrival, &pool->arrivals)
            next = earlier(next, arrival_time(engine, arrival));
        engine->eval.now = pool->now = next > pool->now ? next : pool->now + 1;
        if (periodic <= pool->now)
            periodic_run(engine);
        vec_each(arrival, &pool->arrivals)
            if (arrival_time(engine, arrival) <= pool->now)
                arrive(engine, arrival);
        engine_settle(engine);
    }
}

static void sweep_out_gone_jobs(Engine *engine)
{
    if (engine->jobs_gone * 4 <= engine->pool->jobs.count)
        return;
    pool_compact_jobs(engine->pool);
    engine->jobs_gone = 0;
    queues_fill(engine);
}

static void run_cycle(Engine *engine)
{
    Pool *pool = engine->pool;
    engine->cycle++;
    pool->cycles_run++;
    pool->next_cycle =
        pool->now + cycle_gap(pool->policy->negotiator, pool->policy->negotiator->interval);
    sweep_out_gone_jobs(engine);
    poll_startds(engine);
    negotiator_run(engine);
    engine_settle(engine);
}

void engine_cycle(Engine *engine, int64_t seconds)
{
    run_cycle(engine);
    pass_time(engine, engine->pool->now + seconds, &(int64_t){NEVER});
}

void engine_advance(Engine *engine, int64_t seconds)
{
    Pool *pool = engine->pool;
    int64_t until = pool->now + seconds;
    while (pool->now < until && !progress_cancelled(engine->options.progress)) {
        if (pool->next_cycle <= pool->now)
            run_cycle(engine);
        pass_time(engine, until, &pool->next_cycle);
    }
}

void engine_remove_cluster(Engine *engine, Id schedd, int32_t cluster)
{
    Factory *factory = pool_factory_of(engine->pool, &(Job){.cluster = cluster, .schedd = schedd});
    if (factory)
        factory->total = 0;
    for (Id id = 0; id < engine->pool->jobs.count; id++) {
        const Job *job = engine_job(engine, id);
        if (job->schedd == schedd && job->cluster == cluster && job->status != JOB_GONE)
            schedd_remove(engine, id, "its submit was undone");
    }
    engine_settle(engine);
}

void engine_pending(Engine *engine, Events *events)
{
    for (Id machine = 0; machine < engine->pool->machines.count; machine++) {
        machine_each_slot(id, engine->pool, machine) {
            if (!engine_slot(engine, id)->activation.active || !startd_job_must_leave(engine, id))
                continue;
            Event event = startd_retirement_event(engine, id);
            event.time = engine->pool->now;
            // A peaceful shutdown lets the job finish.
            if (event.due - event.time < INT32_MAX / 2 ||
                engine->pool->machines.at[machine].shutdown != SHUTDOWN_PEACEFUL)
                vec_push(events, event);
        }
    }
}
