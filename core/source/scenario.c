// A pool from plain config and submit files: its jobs are submitted and given cycles in turn.
#include "core/source/scenario.h"

#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/plan/plan.h"
#include "core/plan/submission.h"
#include "core/plan/tool_command.h"
#include "core/pool/ad_fields.h"
#include "core/pool/records.h"

#define SUB ".sub"

// Monday 5 January 2026, 09:00 UTC: a scenario opens the same every time.
enum { START_TIME = 1767603600 };
// Cycles follow each other quickly while it is set up, so that its jobs are young.
enum { SETUP_INTERVAL = 12, BATCHES_WAITING = 5 };

typedef struct {
    const char *owner;
    Id schedd;
} Sender;

static void settle(Scenario *scenario, int max_cycles)
{
    CycleLog log = {0};
    Engine *engine =
        engine_create(scenario->pool, &(EngineOptions){cycle_log_hear, &log, scenario->progress,
                                                       true, .blame = BLAME_NONE});
    bool calm = false;
    for (int cycle = 0; cycle < max_cycles && !calm; cycle++) {
        engine_cycle(engine, SETUP_INTERVAL);
        PlanCycle difference = cycle_log_close(&log);
        calm = !difference.started.count && !difference.evicted.count;
        plan_cycle_free(&difference);
    }
    engine_free(engine);
    cycle_log_free(&log);
}

// NN-OWNER.sub, or NN-OWNER@SCHEDD.sub
static bool read_sender(Scenario *scenario, const char *path, Sender *sender)
{
    char *owner = scenario_stem(scenario, path, SUB);
    size_t digits = strspn(owner, "0123456789");
    owner += digits && owner[digits] == '-' ? digits + 1 : 0;
    char *at = strchr(owner, '@');
    if (at)
        *at = '\0';
    *sender = (Sender){intern(owner), 0};
    const Pool *pool = scenario->pool;
    while (at && sender->schedd < pool->schedds.count &&
           strcasecmp(pool->schedds.at[sender->schedd].name, at + 1) != 0)
        sender->schedd++;
    if (sender->schedd < pool->schedds.count)
        return true;
    error_set(scenario->error, "the scenario has no schedd/%s.conf", at + 1);
    error_locate(scenario->error, path, 0);
    return false;
}

static bool submit(Scenario *scenario, const char *path, const char *subfolder)
{
    Sender sender;
    if (!read_sender(scenario, path, &sender))
        return false;
    Strings warnings = {0};
    Error error = {0};
    SubmitOutcome outcome =
        pool_submit(scenario->pool, sender.schedd, path, sender.owner, &warnings, &error);
    if (outcome == SUBMIT_REFUSED)
        pool_add_gap(scenario->pool, "The schedd refused %s/%s: %s", subfolder, path_base(path),
                     error.cause);
    if (outcome == SUBMIT_BAD_FILE)
        error_copy(scenario->error, &error);
    vec_each(warning, &warnings)
        pool_add_gap(scenario->pool, "%s", *warning);
    vec_free(&warnings);
    error_clear(&error);
    return outcome != SUBMIT_BAD_FILE;
}

static bool submit_folder(Scenario *scenario, const char *subfolder)
{
    Strings paths = {0};
    scenario_list(scenario, subfolder, SUB, &paths);
    bool ok = true;
    vec_each(path, &paths)
        ok = ok && submit(scenario, *path, subfolder);
    vec_free(&paths);
    return ok;
}

static bool run_commands(Scenario *scenario)
{
    const char *path = arena_format(&scenario->arena, "%s/commands", scenario->folder);
    if (!file_exists(path))
        return true;
    char *rest = file_read_text(&scenario->arena, path, scenario->error);
    bool ok = rest != NULL;
    for (int number = 1; ok && rest; number++) {
        Strings words = {0};
        Edits edits = {0};
        Changes changes = {0};
        Edit edit;
        string_split(&scenario->arena, strsep(&rest, "\n"), " \t\r", &words);
        if (words.count && words.at[0][0] != '#' &&
            (ok = edit_from_tool_command(words.at, words.count, &edit, scenario->error)))
            edits_add(&edits, &edit);
        ok = ok &&
             edits_make(&edits, scenario->pool, &(EngineOptions){0}, &changes, scenario->error);
        if (!ok)
            error_locate(scenario->error, path, number);
        changes_free(&changes);
        edits_free(&edits);
        vec_free(&words);
    }
    return ok;
}

static bool start_running_jobs(Scenario *scenario)
{
    Strings paths = {0};
    folder_list(&scenario->arena, scenario->folder, &paths);
    bool ok = true;
    vec_each(path, &paths) {
        if (!ok || !string_has_prefix_nocase(path_base(*path), "running") || !folder_exists(*path))
            continue;
        ok = submit_folder(scenario, path_base(*path));
        settle(scenario, PLAN_DEFAULT_CYCLES);
    }
    vec_free(&paths);
    return ok;
}

// +RanFor makes a running job older than the scenario.
static void backdate_jobs(Pool *pool)
{
    Eval eval = pool_eval(pool);
    vec_each(job, &pool->jobs) {
        if (job->slot == NO_ID || !ad_find(job->ad, NAME_RanFor))
            continue;
        AdRecord ad = record_of_ad(job->ad);
        Overlay record = overlay_on(&ad.record);
        if (job->run_time)
            overlay_set(&record, NAME_RunTime, value_integer(job->run_time));
        Slot *slot = &pool->slots.at[job->slot];
        job->started =
            pool->now - whole_number(value_number_or(
                            eval_attribute(&eval, NAME_RanFor, &record.record, NULL), 0));
        job->queued = job->entered_status = slot->activation.started = slot->claim.since =
            slot->entered_state = job->started;
        if (slot->activity == ACTIVITY_BUSY)
            slot->entered_activity = job->started;
    }
    pool->random_state = eval.random_state;
    eval_free(&eval);
}

static bool time_arrival(Scenario *scenario, Eval *eval, Arrival *arrival)
{
    if (!arrival->jobs.count) {
        pool_add_gap(scenario->pool, "The schedd refuses arriving/%s.", path_base(arrival->path));
        arrival->next = INT64_MAX;
        return true;
    }
    const Ad *job = arrival->jobs.at[0];
    arrival->mean_interval = field_number(eval, job, NAME_ArrivesEvery, 0);
    arrival->max_idle = (size_t)whole_number(
        field_number(eval, job, NAME_MaxIdle, BATCHES_WAITING * (double)arrival->jobs.count));
    arrival->next = scenario->pool->now +
                    whole_number(arrival->mean_interval * random_fraction(&eval->random_state));
    if (arrival->mean_interval >= 1)
        return true;
    error_set(scenario->error, "needs +ArrivesEvery = SECONDS, of 1 or more");
    error_locate(scenario->error, arrival->path, 0);
    return false;
}

static bool load_arrivals(Scenario *scenario)
{
    Pool *pool = scenario->pool;
    Strings paths = {0};
    scenario_list(scenario, "arriving", SUB, &paths);
    bool ok = true;
    vec_each(path, &paths) {
        Sender sender;
        if (ok && (ok = read_sender(scenario, *path, &sender)))
            vec_push(&pool->arrivals,
                     (Arrival){intern(*path), sender.owner, .schedd = sender.schedd});
    }
    vec_free(&paths);
    ok = ok && arrivals_admit(pool, scenario->policy, scenario->error);
    Eval eval = pool_eval(pool);
    vec_each(arrival, &pool->arrivals)
        ok = ok && time_arrival(scenario, &eval, arrival);
    pool->random_state = eval.random_state;
    eval_free(&eval);
    return ok;
}

static bool load_jobs(Scenario *scenario)
{
    if (!run_commands(scenario) || !start_running_jobs(scenario))
        return false;
    settle(scenario, 1);
    backdate_jobs(scenario->pool);
    scenario->pool->next_cycle = scenario->pool->now;
    scenario->pool->cycles_run = 0;
    return submit_folder(scenario, "waiting") && load_arrivals(scenario);
}

Pool *scenario_load(const char *folder, const char *negotiator_config, Progress *progress,
                    Error *error)
{
    Store *store = store_create();
    Scenario scenario = {folder, pool_create(store, START_TIME), .progress = progress,
                         .error = error};
    store_release(store);
    bool ok = scenario_load_hosts(&scenario, negotiator_config) && load_jobs(&scenario);
    arena_free(&scenario.arena);
    if (!ok)
        pool_free(scenario.pool);
    return ok ? scenario.pool : NULL;
}
