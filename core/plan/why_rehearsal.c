// Each submitter gets a turn with no limit and with nothing on offer. So every request that its
// schedd would send is rejected, and is examined at that moment.
#include "core/plan/why_rehearsal.h"

#include <float.h>

#include "core/base/bitset.h"
#include "core/base/hash.h"
#include "core/sched/autocluster.h"
#include "core/sched/schedd.h"

typedef struct {
    Rehearsal rehearsal;
    Progress *progress;
    Diagnoses diagnoses;
    Map kinds;          // places in the list
    uint64_t *examined; // the offers in focus
    Ids original;       // by job: its Id in the inquiry's pool, where gone jobs may have rows
    uint64_t only_kind; // 0 for all
    Id only_account;
} Director;

static uint64_t kind_of(Engine *engine, Id id)
{
    const Job *job = engine_job(engine, id);
    return hash_mix(submitter_key(job->schedd, job->account), autocluster_of(engine, id)) | 1;
}

// Offers every slot, and notes which ones a real cycle would not.
static void widen(Rehearsal *rehearsal)
{
    Negotiation *negotiation = rehearsal->negotiation;
    Ledger *ledger = &negotiation->ledger;
    Offers *offers = &negotiation->offers;
    const Id *real_offers = offers->of_slot;
    size_t count = ledger->pool->slots.count;
    const SlotEntry *real_slots =
        arena_copy(&ledger->arena, ledger->slots, count, sizeof(SlotEntry));
    for (Id id = 0; id < count; id++)
        ledger->slots[id].visible = true;
    NegotiatorPolicy lenient = *negotiation->policy;
    lenient.consider_preemption = lenient.early_preemption = true;
    ledger->policy = &lenient;
    offers_free(offers);
    offers_collect(offers, negotiation->engine, ledger);
    ledger->policy = negotiation->policy;

    uint64_t **sets[] = {&rehearsal->hidden,  &rehearsal->withheld, &rehearsal->set,
                         &rehearsal->kept,    &rehearsal->fitting,  &rehearsal->others,
                         &negotiation->merged};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        *sets[i] = offers_new_set(offers);
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++)
        rehearsal->by_entry[entry] = offers_new_set(offers);
    for (Id offer = 0; offer < offers->all.count; offer++) {
        Id slot = offers->all.at[offer].slot;
        if (real_offers[slot] == NO_ID)
            bitset_add(real_slots[slot].visible ? rehearsal->withheld : rehearsal->hidden, offer);
    }
}

static Diagnosis *add_diagnosis(Director *director, Id job)
{
    Negotiation *negotiation = director->rehearsal.negotiation;
    const Census *census = &negotiation->ledger.census;
    const AccountFigures *account =
        &census->accounts.at[engine_job(negotiation->engine, job)->account];
    map_number(&director->kinds, kind_of(negotiation->engine, job));
    vec_push(&director->diagnoses.list,
             (Diagnosis){.job = director->original.at[job],
                         .group = account->group,
                         .slot = NO_ID,
                         .account_figures = *account,
                         .group_figures = census->groups.at[account->group],
                         .pool_weight = census->pool_weight});
    return &director->diagnoses.list.at[director->diagnoses.list.count - 1];
}

static void examine(Director *director, Engine *engine)
{
    Offers *offers = &engine->negotiation->offers;
    Id job = engine->negotiation->request->job;
    if ((director->only_kind && kind_of(engine, job) != director->only_kind) ||
        progress_cancelled(director->progress))
        return;
    uint64_t *none = offers->available;
    offers->available = director->examined;
    funnel_run(&director->rehearsal, add_diagnosis(director, job));
    offers->available = none;
}

static bool is_heard(const Negotiation *negotiation, const Job *job)
{
    vec_each(submitter, &negotiation->ledger.submitters)
        if (submitter->account == job->account && submitter->schedd == job->schedd)
            return true;
    return false;
}

static Obstacle why_not_requested(Negotiation *negotiation, Id id)
{
    Engine *engine = negotiation->engine;
    const Expr *constraint = negotiation->policy->job_constraint;
    JobRecord job = job_record(engine->pool, id);
    if (!is_heard(negotiation, job.job))
        return OBSTACLE_SUBMITTER_CONSTRAINT;
    if (constraint && !value_is_true(eval_expr(&engine->eval, constraint, &job.record, NULL)))
        return OBSTACLE_JOB_CONSTRAINT;
    return schedd_room(engine, job.job->schedd) ? OBSTACLE_NOT_REQUESTED : OBSTACLE_SCHEDD_FULL;
}

static void assign_jobs(Director *director, Engine *engine)
{
    for (Id id = 0; id < engine->pool->jobs.count; id++) {
        const Job *job = engine_job(engine, id);
        if (!job_awaits_match(job) ||
            (director->only_kind && (job->account != director->only_account ||
                                     kind_of(engine, id) != director->only_kind)))
            continue;
        if (!map_find(&director->kinds, kind_of(engine, id)))
            add_diagnosis(director, id)->obstacle = why_not_requested(engine->negotiation, id);
        director->diagnoses.of_job.at[director->original.at[id]] =
            map_number(&director->kinds, kind_of(engine, id));
    }
}

static void focus_on(Director *director, Engine *engine)
{
    Focus focus = director->rehearsal.focus;
    Offers *offers = &engine->negotiation->offers;
    director->examined = offers->available;
    offers->available = offers_new_set(offers);
    if (focus.slot != NO_ID) {
        director->examined = offers_new_set(offers);
        if (offers->of_slot[focus.slot] != NO_ID)
            bitset_add(director->examined, offers->of_slot[focus.slot]);
    }
    for (Id id = 0; focus.job != NO_ID && id < director->original.count; id++) {
        if (director->original.at[id] == focus.job) {
            director->only_kind = kind_of(engine, id);
            director->only_account = engine_job(engine, id)->account;
        }
    }
}

static void rehearse(Director *director, Engine *engine)
{
    Negotiation *negotiation = director->rehearsal.negotiation = engine->negotiation;
    widen(&director->rehearsal);
    sizes_prepare(&director->rehearsal);
    focus_on(director, engine);
    vec_each(submitter, &negotiation->ledger.submitters) {
        Turn turn = {submitter,
                     negotiation->ledger.census.accounts.at[submitter->account].group,
                     .spin = 1,
                     .limit = DBL_MAX,
                     .free_limit = DBL_MAX,
                     .ceiling = DBL_MAX};
        if (!director->only_kind || submitter->account == director->only_account)
            turn_take(negotiation, &turn);
    }
    assign_jobs(director, engine);
    negotiation->ledger.submitters.count = 0; // leaves the real cycle nothing to do
}

static void hear(void *director, const Event *event, Engine *engine)
{
    if (event->kind == EVENT_CYCLE)
        rehearse(director, engine);
    else if (event->kind == EVENT_REJECT)
        examine(director, engine);
}

Diagnoses why_diagnose(const Inquiry *inquiry, Focus focus, Progress *progress)
{
    Director director = {.rehearsal = {.inquiry = inquiry, .focus = focus}, .progress = progress};
    Pool *pool = pool_fork(inquiry->future.pool);
    for (Id id = 0; id < pool->jobs.count; id++) {
        vec_push(&director.diagnoses.of_job, NO_ID);
        if (pool->jobs.at[id].status != JOB_GONE)
            vec_push(&director.original, id);
    }
    pool_compact_jobs(pool);
    pool->factories.count = 0;
    Engine *engine =
        engine_create(pool, &(EngineOptions){hear, &director, .still = true, .blame = BLAME_NONE});
    engine_cycle(engine, 0);
    engine_free(engine);
    pool_free(pool);
    vec_free(&director.rehearsal.resources);
    map_free(&director.rehearsal.when_empty);
    map_free(&director.kinds);
    vec_free(&director.original);
    return director.diagnoses;
}

void diagnoses_free(Diagnoses *diagnoses)
{
    vec_each(diagnosis, &diagnoses->list) {
        vec_free(&diagnosis->steps);
        vec_free(&diagnosis->needs);
        vec_free(&diagnosis->limits);
    }
    vec_free(&diagnoses->list);
    vec_free(&diagnoses->of_job);
}
