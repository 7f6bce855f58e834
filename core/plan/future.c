#include "core/plan/future.h"

#include "core/pool/records.h"

typedef struct {
    CycleLog log;
    const FutureOptions *options;
    GuardWatch *watch;
} Listener;

static void hear(void *context, const Event *event, Engine *engine)
{
    Listener *listener = context;
    cycle_log_hear(&listener->log, event, engine);
    guard_watch_hear(listener->watch, event, engine_pool(engine));
    if (listener->options->hear)
        listener->options->hear(listener->options->context, event, engine);
}

static void run_cycles(Engine *engine, Listener *listener, Future *future)
{
    const FutureOptions *options = listener->options;
    int calm = 0;
    while (future->cycles_run < options->max_cycles && calm < PLAN_CALM_CYCLES &&
           !progress_cancelled(options->progress)) {
        engine_cycle(engine, whole_number(future->pool->policy->negotiator->interval));
        PlanCycle cycle = cycle_log_close(&listener->log);
        calm = cycle.started.count || cycle.evicted.count ? 0 : calm + 1;
        vec_push(&future->cycles, cycle);
        progress_report(options->progress, (double)++future->cycles_run / options->max_cycles);
    }
    future->cycles.count -= (size_t)calm;
    future->settled = calm == PLAN_CALM_CYCLES;
}

bool future_run(const Pool *pool, const FutureOptions *options, Future *future, Error *error)
{
    Listener listener = {.options = options, .watch = guard_watch_begin(options->guards, pool)};
    EngineOptions engine_options = {hear, &listener,      options->progress,
                                    true, options->blame, .pairwise = options->pairwise};
    Changes unwanted = {0};
    future->pool = pool_fork(pool);
    bool ok = !options->edits || edits_make(options->edits, future->pool, &engine_options,
                                            options->changes ? options->changes : &unwanted, error);
    if (ok) {
        Engine *engine = engine_create(future->pool, &engine_options);
        run_cycles(engine, &listener, future);
        engine_pending(engine, &future->pending);
        engine_free(engine);
    }
    future->verdicts = guard_watch_end(listener.watch, ok ? future->pool : pool, &future->pending);
    future->effects = listener.log.effects;
    vec_free(&listener.log.events);
    changes_free(&unwanted);
    return ok && (!progress_cancelled(options->progress) || fail(error, "cancelled"));
}

void future_free(Future *future)
{
    vec_each(cycle, &future->cycles)
        plan_cycle_free(cycle);
    vec_free(&future->cycles);
    vec_free(&future->pending);
    vec_free(&future->effects);
    census_free(&future->census);
    verdicts_free(&future->verdicts);
    pool_free(future->pool);
    *future = (Future){0};
}
