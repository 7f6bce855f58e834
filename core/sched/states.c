// The startd's state machine: Owner state, suspension, retirement, vacating and draining.
#include "core/pool/slot_state.h"
#include "core/sched/schedd.h"
#include "core/sched/startd.h"

void startd_enter(Engine *engine, Id id, SlotState state, Activity activity)
{
    Slot *slot = engine_slot(engine, id);
    int64_t now = engine->pool->now;
    if (slot->state == state && slot->activity == activity)
        return;
    bool was_suspended = slot->activity == ACTIVITY_SUSPENDED;
    if (was_suspended)
        slot->activation.suspended_for += now - slot->entered_activity;
    if (slot->state != state)
        slot->entered_state = now;
    slot->entered_activity = now;
    slot->state = state;
    slot->activity = activity;
    bool suspended = activity == ACTIVITY_SUSPENDED;
    if (!slot->activation.active || suspended == was_suspended)
        return;
    schedd_set_status(engine, slot->claim.job, suspended ? JOB_SUSPENDED : JOB_RUNNING);
    Event event =
        engine_event(engine, suspended ? EVENT_SUSPEND : EVENT_CONTINUE, slot->claim.job, id);
    engine_emit(engine, &event);
}

static bool holds(Engine *engine, Id id, Name name, Name for_vanilla)
{
    double truth;
    if (engine_job(engine, engine_slot(engine, id)->claim.job)->universe == UNIVERSE_VANILLA &&
        value_to_number(startd_evaluate(engine, id, for_vanilla), &truth))
        return truth != 0;
    return value_is_true(startd_evaluate(engine, id, name));
}

static double job_number(Engine *engine, Id id, Name name, double fallback)
{
    SlotRecord machine = slot_record_internal(engine->pool, id, &engine->eval);
    JobRecord job = job_record(engine->pool, machine.slot->claim.job);
    return value_number_or(eval_attribute(&engine->eval, name, &job.record, &machine.record),
                           fallback);
}

static Drain drain_of(const Engine *engine, const Slot *slot)
{
    return engine->pool->machines.at[slot->machine].drain;
}

static bool is_closing(const Engine *engine, const Slot *slot)
{
    return machine_is_closing(&engine->pool->machines.at[slot->machine]);
}

static int64_t own_retirement(Engine *engine, Id id)
{
    SlotRecord record = slot_record_internal(engine->pool, id, &engine->eval);
    return slot_retirement_left(&record);
}

// In a graceful drain, a job that START still allows may run until the machine's last one ends.
static int64_t retirement_left(Engine *engine, Id id)
{
    const Slot *slot = engine_slot(engine, id);
    int64_t left = own_retirement(engine, id);
    if (!left || !drain_of(engine, slot) || !value_is_true(startd_evaluate(engine, id, NAME_Start)))
        return left;
    if (drain_of(engine, slot) != DRAIN_GRACEFUL)
        return 0;
    machine_each_slot(other, engine->pool, slot->machine) {
        int64_t others = own_retirement(engine, other);
        left = others > left ? others : left;
    }
    return left;
}

// A job gets more than the machine pledged only out of its retirement.
static int64_t vacate_time(Engine *engine, Id id)
{
    int64_t pledged = engine_slot(engine, id)->activation.vacate_time;
    int64_t asked = whole_number(job_number(engine, id, NAME_JobMaxVacateTime, (double)pledged));
    int64_t retirement = own_retirement(engine, id);
    int64_t most = retirement > pledged ? retirement : pledged;
    return asked < most ? asked : most;
}

// Vacating starts early enough to end with the retirement.
static int64_t until_vacating(Engine *engine, Id id)
{
    int64_t left = retirement_left(engine, id);
    return left ? whole_number((double)(left - vacate_time(engine, id))) : 0;
}

static bool survives_soft_kill(Engine *engine, Id id)
{
    static const char *const harmless[] = {"SIGCONT", "SIGCHLD", "SIGURG", "SIGWINCH"};
    const Ad *job = engine_job(engine, engine_slot(engine, id)->claim.job)->ad;
    const char *signal = value_string_or(eval_in_ad(&engine->eval, job, NAME_KillSig), "");
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (strcasecmp(signal, harmless[i]) == 0)
            return true;
    return false;
}

static int64_t vacating_takes(Engine *engine, Id id)
{
    if (!engine_job(engine, engine_slot(engine, id)->claim.job)->may_linger)
        return 0;
    int64_t delay = whole_number(
        job_number(engine, id, NAME_VacateDelay, survives_soft_kill(engine, id) ? INT32_MAX : 0));
    int64_t allowed = delay ? vacate_time(engine, id) : 0;
    return delay < allowed ? delay : allowed;
}

static bool must_leave(const Engine *engine, const Slot *slot)
{
    return slot->waiting.user || is_closing(engine, slot) || slot->activation.preempt_was_true;
}

bool startd_job_must_leave(const Engine *engine, Id slot)
{
    return must_leave(engine, engine_slot(engine, slot));
}

static Cause cause_of(const Engine *engine, const Slot *slot)
{
    if (slot->activation.preempt_was_true && slot->activation.leaving)
        return slot->activation.leaving;
    if (slot->waiting.user)
        return slot->waiting.rank > slot->claim.rank ? CAUSE_RANK : CAUSE_PRIORITY;
    return is_closing(engine, slot) ? CAUSE_DRAIN : CAUSE_POLICY;
}

static const char *detail_of(Engine *engine, const Slot *slot, Cause cause)
{
    Arena *scratch = &engine->eval.scratch;
    const char *conflict = slot_conflict_text(engine->pool, slot, scratch);
    if (cause == CAUSE_BACKFILL && conflict)
        return intern(arena_format(scratch, "a primary slot needs its %s", conflict));
    if (cause == CAUSE_DRAIN && !drain_of(engine, slot))
        return "its startd is shutting down";
    return cause == CAUSE_PRIORITY ? slot->waiting.grounds : NULL;
}

static const Claim *successor(const Slot *slot, Cause cause)
{
    return cause == CAUSE_RANK || cause == CAUSE_PRIORITY ? &slot->waiting : NULL;
}

Event startd_retirement_event(Engine *engine, Id id)
{
    const Slot *slot = engine_slot(engine, id);
    Event event = engine_event(engine, EVENT_RETIRE, slot->claim.job, id);
    event.cause = cause_of(engine, slot);
    event.detail = detail_of(engine, slot, event.cause);
    if (successor(slot, event.cause))
        engine_event_other(engine, &event, &slot->waiting);
    event.ran = slot_run_time(slot, engine->pool->now);
    event.due = vacating_takes(engine, id) + (slot->state == STATE_PREEMPTING
                                                  ? slot->entered_state
                                                  : engine->pool->now + until_vacating(engine, id));
    return event;
}

// Jobs are taken to exit as soon as they are told to, unless they have a VacateDelay.
static void go_on_preempting(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    if (slot->activity == ACTIVITY_VACATING &&
        engine->pool->now < slot->entered_state + vacating_takes(engine, id) &&
        !holds(engine, id, NAME_KILL, NAME_KILL_VANILLA))
        return;
    Id job = slot->claim.job;
    bool hold = slot->activation.preempt_was_true &&
                value_is_true(startd_evaluate(engine, id, NAME_WANT_HOLD));
    Cause cause = cause_of(engine, slot);
    startd_evict(engine, id, cause, detail_of(engine, slot, cause), successor(slot, cause));
    if (hold)
        schedd_hold(engine, job, "WANT_HOLD is true", HOLD_BY_STARTD);
    startd_end_claim(engine, id);
}

static bool preempt_holds(Engine *engine, Id id)
{
    return engine_startd(engine, id)->watchful &&
           holds(engine, id, NAME_PREEMPT, NAME_PREEMPT_VANILLA);
}

static bool preempt_if_retired(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    if (!must_leave(engine, slot) || until_vacating(engine, id) > 0)
        return false;
    if (!slot->activation.preempt_was_true && preempt_holds(engine, id)) {
        slot->activation.leaving = cause_of(engine, slot);
        slot->activation.preempt_was_true = true;
    }
    bool gently = !slot->activation.preempt_was_true ||
                  holds(engine, id, NAME_WANT_VACATE, NAME_WANT_VACATE_VANILLA);
    startd_enter(engine, id, STATE_PREEMPTING, gently ? ACTIVITY_VACATING : ACTIVITY_KILLING);
    go_on_preempting(engine, id);
    return true;
}

static void retire(Engine *engine, Id id)
{
    startd_enter(engine, id, STATE_CLAIMED, ACTIVITY_RETIRING);
    if (preempt_if_retired(engine, id))
        return;
    Event event = startd_retirement_event(engine, id);
    engine_emit(engine, &event);
}

// A job that may be suspended is preempted only once it has been.
static void watch_job(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    if (preempt_if_retired(engine, id))
        return;
    bool suspended = slot->activity == ACTIVITY_SUSPENDED;
    bool suspendable = engine_startd(engine, id)->watchful &&
                       holds(engine, id, NAME_WANT_SUSPEND, NAME_WANT_SUSPEND_VANILLA);
    if ((suspended || !suspendable) && !slot->activation.preempt_was_true &&
        preempt_holds(engine, id)) {
        bool conflict = slot_conflict_text(engine->pool, slot, &engine->eval.scratch) != NULL;
        slot->activation.preempt_was_true = true;
        slot->activation.leaving = conflict ? CAUSE_BACKFILL : CAUSE_POLICY;
        retire(engine, id);
    } else if (!suspended && suspendable && holds(engine, id, NAME_SUSPEND, NAME_SUSPEND_VANILLA)) {
        startd_enter(engine, id, STATE_CLAIMED, ACTIVITY_SUSPENDED);
    } else if (suspended && !holds(engine, id, NAME_CONTINUE, NAME_CONTINUE_VANILLA)) {
        return;
    } else if (!must_leave(engine, slot)) {
        startd_enter(engine, id, STATE_CLAIMED, ACTIVITY_BUSY);
    } else if (slot->activity != ACTIVITY_RETIRING) {
        retire(engine, id);
    }
}

static void watch_unclaimed(Engine *engine, Id id)
{
    const Slot *slot = engine_slot(engine, id);
    if (drain_of(engine, slot)) {
        bool busy = false;
        machine_each_slot(other, engine->pool, slot->machine)
            busy |= slot_is_claimed(engine_slot(engine, other));
        startd_enter(engine, id, STATE_DRAINED, busy ? ACTIVITY_RETIRING : ACTIVITY_IDLE);
        return;
    }
    // Without the config, the ad's word on Owner state stands.
    bool unknown = engine_startd(engine, id)->daemon.guessed && slot->state == STATE_OWNER;
    if (unknown || slot->state == STATE_MATCHED || slot->state == STATE_BACKFILL)
        return;
    bool owner = engine_startd(engine, id)->watchful &&
                 value_is_true(startd_evaluate(engine, id, NAME_IsOwner));
    startd_enter(engine, id, owner ? STATE_OWNER : STATE_UNCLAIMED, ACTIVITY_IDLE);
}

static int64_t finish_time(const Engine *engine, const Slot *slot)
{
    const Pool *pool = engine->pool;
    if (!slot->activation.active || slot->activity == ACTIVITY_SUSPENDED || engine->options.still)
        return NEVER;
    int32_t run_time = engine_job(engine, slot->claim.job)->run_time;
    int64_t time = pool->now + run_time - slot_run_time(slot, pool->now);
    return !run_time ? NEVER : time > pool->still_until ? time : pool->still_until;
}

static void expire_waiting_claim(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    if (slot->waiting.job == NO_ID)
        return;
    double timeout = engine->pool->policy->schedds.at[slot->waiting.schedd]->claim_timeout;
    if (timeout > 0 && (double)(engine->pool->now - slot->waiting.since) > timeout) {
        schedd_claim_failed(engine, id, slot->waiting.job, "it waited past REQUEST_CLAIM_TIMEOUT");
        slot->waiting = NO_CLAIM;
    }
}

static void visit_slot(Engine *engine, Id id)
{
    const Slot *slot = engine_slot(engine, id);
    if (slot->left_over) {
        if (engine->pool->now >= engine->pool->machines.at[slot->machine].left_over_until)
            pool_remove_slot(engine->pool, id);
        return;
    }
    expire_waiting_claim(engine, id);
    if (!slot_is_claimed(slot)) {
        watch_unclaimed(engine, id);
    } else if (!slot->activation.active) {
        if (slot->claim.job == NO_ID && slot->kind != SLOT_PARTITIONABLE &&
            (must_leave(engine, slot) || slot->state == STATE_PREEMPTING))
            startd_end_claim(engine, id);
    } else if (finish_time(engine, slot) <= engine->pool->now) {
        startd_finish(engine, id);
        startd_job_left(engine, id, true);
    } else if (slot->state == STATE_PREEMPTING) {
        go_on_preempting(engine, id);
    } else {
        watch_job(engine, id);
    }
}

void startd_visit(Engine *engine, Id machine)
{
    backfill_mark_conflicts(engine, machine);
    for (Id id = engine->pool->machines.at[machine].first_slot, next; id != NO_ID; id = next) {
        next = engine_slot(engine, id)->next;
        visit_slot(engine, id);
    }
    arena_clear(&engine->eval.scratch);
}

bool startd_is_polling(const Engine *engine, Id machine)
{
    if (engine->pool->policy->startds.at[machine]->watchful)
        return true;
    machine_each_slot(id, engine->pool, machine) {
        const Slot *slot = engine_slot(engine, id);
        if (slot->state == STATE_OWNER ||
            (slot_is_claimed(slot) && (must_leave(engine, slot) || slot->activity > ACTIVITY_BUSY)))
            return true;
    }
    return false;
}

int64_t startd_next_visit(const Engine *engine, Id machine)
{
    int64_t now = engine->pool->now, next = NEVER;
    int64_t interval = whole_number(engine->pool->policy->startds.at[machine]->polling_interval);
    if (startd_is_polling(engine, machine))
        next = next_multiple(now, interval ? interval : 1);
    machine_each_slot(id, engine->pool, machine) {
        const Slot *slot = engine_slot(engine, id);
        int64_t finish = slot->left_over ? engine->pool->machines.at[machine].left_over_until
                                         : finish_time(engine, slot);
        next = finish < next ? finish : next;
    }
    return next > now ? next : now;
}

void engine_drain(Engine *engine, Id machine, Drain how)
{
    engine->pool->machines.at[machine].drain = how;
    machine_each_slot(id, engine->pool, machine) {
        const Slot *slot = engine_slot(engine, id);
        if (how == DRAIN_FAST && slot->activation.active)
            startd_enter(engine, id, STATE_PREEMPTING, ACTIVITY_KILLING);
    }
    engine_touch(engine, machine);
    engine_settle(engine);
}

void engine_evict_machine(Engine *engine, Id machine, const char *detail)
{
    for (Id id = engine->pool->machines.at[machine].first_slot, next; id != NO_ID; id = next) {
        Slot *slot = engine_slot(engine, id);
        next = slot->next;
        schedd_claim_failed(engine, id, slot->waiting.job, detail);
        slot->waiting = NO_CLAIM;
        if (slot->activation.active)
            startd_evict(engine, id, CAUSE_POLICY, detail, NULL);
        startd_end_claim(engine, id);
    }
}
