// What recipes want to know about a pool.
#include <math.h>

#include "core/plan/recipe_parts.h"
#include "core/pool/records.h"

// A dynamic slot is its job's request, rounded up to a step.
static const struct {
    const char *request;
    double step;
} SIZES[] = {{"RequestCpus", 1}, {"RequestMemory", 128}, {"RequestDisk", 1024}, {"RequestGPUs", 1}};

typedef struct {
    size_t count;
    double least[COUNT_OF(SIZES)], most[COUNT_OF(SIZES)];
} JobSizes;

static void add_slot(Layout *layout, const Slot *slot)
{
    layout->statics += slot->kind == SLOT_STATIC;
    layout->partitionables += slot->kind == SLOT_PARTITIONABLE;
    layout->backfills +=
        slot->backfill && (slot->kind == SLOT_STATIC || slot->kind == SLOT_PARTITIONABLE);
    if (slot->kind != SLOT_GONE && slot_is_claimed(slot))
        layout->best_claim_rank = fmax(layout->best_claim_rank, slot->claim.rank);
}

Layout survey_machine(const Pool *pool, Id machine)
{
    Layout layout = {0};
    machine_each_slot(id, pool, machine)
        add_slot(&layout, &pool->slots.at[id]);
    return layout;
}

Layout survey_pool(const Pool *pool)
{
    Layout layout = {0};
    vec_each(slot, &pool->slots)
        add_slot(&layout, slot);
    return layout;
}

static void add_job(JobSizes *sizes, Eval *eval, const Record *job)
{
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        Value request = eval_attribute(eval, name_of(SIZES[i].request), job, NULL);
        double steps = ceil(value_number_or(request, 0) / SIZES[i].step);
        sizes->least[i] = sizes->count ? fmin(sizes->least[i], steps) : steps;
        sizes->most[i] = fmax(sizes->most[i], steps);
    }
    sizes->count++;
}

static JobSizes measure_jobs(const Pool *pool, const char *test)
{
    JobSizes sizes = {0};
    const Expr *expr = expr_parse(store_lasting(), test, NULL);
    Eval eval = pool_eval(pool);
    for (Id id = 0; expr && id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        if ((job->status != JOB_IDLE && job->slot == NO_ID) || !job_is_matchable(job))
            continue;
        JobRecord ad = job_record(pool, id);
        if (value_is_true(eval_expr(&eval, expr, &ad.record, NULL)))
            add_job(&sizes, &eval, &ad.record);
        arena_clear(&eval.scratch);
    }
    eval_free(&eval);
    return sizes;
}

size_t survey_jobs(const Pool *pool, const char *test)
{
    return measure_jobs(pool, test).count;
}

bool survey_jobs_fit(const Pool *pool, const char *takers, const char *givers)
{
    JobSizes taking = measure_jobs(pool, takers), giving = measure_jobs(pool, givers);
    bool fit = taking.count && giving.count;
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        fit &= taking.most[i] <= giving.least[i];
    return fit;
}

bool survey_has_rank(const Pool *pool, Id machine)
{
    machine_each_slot(id, pool, machine) {
        const Ad *config = policy_of_slot(pool->policy, &pool->slots.at[id])->internal;
        const Value *rank = ad_find(config, NAME_Rank);
        if (rank && can_be_true(*rank))
            return true;
    }
    return false;
}
