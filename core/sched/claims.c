// The life of a claim, from a schedd's request to its end.
#include "core/pool/ad_fields.h"
#include "core/pool/load.h"
#include "core/sched/bookings.h"
#include "core/sched/consumption.h"
#include "core/sched/schedd.h"
#include "core/sched/startd.h"

static Value evaluate_for(Engine *engine, Id slot, Id job, Name name)
{
    Eval *eval = engine_eval(engine, &engine_startd(engine, slot)->daemon);
    SlotRecord machine = slot_record_internal(engine->pool, slot, eval);
    if (job == NO_ID)
        return eval_attribute(eval, name, &machine.record, NULL);
    JobRecord ad = job_record(engine->pool, job);
    return eval_either(eval, name, &machine.record, &ad.record);
}

Value startd_evaluate(Engine *engine, Id slot, Name name)
{
    return evaluate_for(engine, slot, engine_slot(engine, slot)->claim.job, name);
}

static Claim complete(Engine *engine, Id slot, const Claim *asked)
{
    Claim claim = *asked;
    claim.since = engine->pool->now;
    claim_read_job(engine->pool, &engine->eval, slot, &claim);
    return claim;
}

static void fall_idle(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    slot->claim = NO_CLAIM;
    slot->activation = (Activation){0};
    engine_touch(engine, slot->machine);
    if (slot->kind == SLOT_DYNAMIC)
        dynamic_slot_remove(engine, id);
    else
        startd_enter(engine, id, STATE_UNCLAIMED, ACTIVITY_IDLE);
}

// A static slot that refuses a claim in Owner state goes on advertising the claim's user and
// limits.
static bool grant(Engine *engine, Id id, const Claim *claim)
{
    Slot *slot = engine_slot(engine, id);
    Slot before = *slot;
    slot->claim = *claim;
    slot->activation = (Activation){0};
    startd_enter(engine, id, STATE_CLAIMED, ACTIVITY_IDLE);
    slot->booking.at_schedd = claim_weight(engine->pool, &engine->eval, id);
    if (!value_is_true(startd_evaluate(engine, id, NAME_IsOwner))) {
        vec_push(&engine->claimed, id);
        return true;
    }
    schedd_claim_failed(engine, id, claim->job, "IS_OWNER is true");
    if (before.state == STATE_OWNER) {
        before.claim = *claim;
        before.claim.job = NO_ID;
        *slot = before;
    } else {
        fall_idle(engine, id);
    }
    return false;
}

// Dynamic slots that the negotiator merged are killed at once, with no retirement or vacating.
static void make_way(Engine *engine, const ClaimRequest *request)
{
    double rank =
        value_number_or(evaluate_for(engine, request->slot, request->claim.job, NAME_Rank), 0);
    vec_each(victim, &request->victims) {
        Slot *slot = engine_slot(engine, *victim);
        if (slot->kind != SLOT_DYNAMIC)
            continue;
        if (slot->activation.active)
            startd_evict(engine, *victim, rank > slot->claim.rank ? CAUSE_RANK : CAUSE_PRIORITY,
                         NULL, &request->claim);
        schedd_claim_failed(engine, *victim, slot->waiting.job, "the slot was merged into another");
        fall_idle(engine, *victim);
    }
}

static void claim_part(Engine *engine, const ClaimRequest *request)
{
    uint16_t number = dynamic_slot_next_number(engine, request->slot);
    make_way(engine, request);
    Claim claim = complete(engine, request->slot, &request->claim);
    claim.reuse_rank = claim.rank;
    const char *why;
    Id part = dynamic_slot_create(engine, request->slot, claim.job, number, &why);
    if (part == NO_ID) {
        schedd_claim_failed(engine, request->slot, claim.job, why);
        return;
    }
    if (!grant(engine, part, &claim))
        return;
    SlotRecord parent = slot_record(engine->pool, request->slot, &engine->eval);
    if (engine->pool->policy->schedds.at[claim.schedd]->claim_leftovers &&
        (engine_startd(engine, request->slot)->gives_leftovers || has_consumption_policy(&parent)))
        schedd_take_leftovers(engine, request->slot, &claim);
}

static void claim_in_turn(Engine *engine, Id id, const Claim *claim)
{
    Slot *slot = engine_slot(engine, id);
    if (claim->rank < slot->claim.rank ||
        (slot->waiting.user && claim->rank < slot->waiting.rank)) {
        schedd_claim_failed(engine, id, claim->job, "the machine ranks another job higher");
        return;
    }
    schedd_claim_failed(engine, id, slot->waiting.job, "another job took its place in line");
    slot->waiting = *claim;
    slot->waiting.preempted = true;
    engine_touch(engine, slot->machine);
}

void startd_request_claim(Engine *engine, const ClaimRequest *request)
{
    Id id = request->slot;
    const Slot *slot = engine_slot(engine, id);
    if (slot->kind != SLOT_GONE && slot_as_read(engine->pool, slot, NAME_Offline) &&
        field_flag(&engine->eval, slot->ad, NAME_Offline)) {
        schedd_claim_failed(engine, id, request->claim.job, "the machine is asleep");
        return;
    }
    if (slot->left_over) {
        schedd_claim_failed(engine, id, request->claim.job,
                            "the slot is gone since its startd restarted");
        return;
    }
    if (slot->kind == SLOT_PARTITIONABLE) {
        claim_part(engine, request);
        return;
    }
    if (slot->kind == SLOT_GONE ||
        (slot->kind == SLOT_STATIC &&
         !value_is_true(evaluate_for(engine, id, request->claim.job, NAME_Requirements)))) {
        schedd_claim_failed(engine, id, request->claim.job, "the slot no longer accepts the job");
        return;
    }
    Claim claim = complete(engine, id, &request->claim);
    if (slot_is_claimed(slot)) {
        claim_in_turn(engine, id, &claim);
    } else {
        claim.reuse_rank = claim.rank;
        grant(engine, id, &claim);
    }
}

static bool still_accepts(Engine *engine, Id id)
{
    Eval *eval = engine_eval(engine, &engine_startd(engine, id)->daemon);
    SlotRecord machine = slot_record_internal(engine->pool, id, eval);
    JobRecord job = job_record(engine->pool, machine.slot->claim.job);
    if (!has_consumption_policy(&machine))
        return value_is_true(eval_attribute(eval, NAME_Requirements, &machine.record, &job.record));
    const Hardware *hardware = engine->pool->machines.at[machine.slot->machine].hardware;
    Amounts use = consumption_of(eval, hardware, &machine.record, &job.record);
    Overlay request = consumption_request(hardware, &job.record, &use, &eval->scratch);
    DeviceSet devices;
    Amounts there = slot_offered(engine->pool, machine.slot, &devices);
    return consumption_fits(hardware, &there, &use) &&
           value_is_true(eval_attribute(eval, NAME_Requirements, &machine.record, &request.record));
}

void startd_activate(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    Id job = slot->claim.job;
    if (slot->kind == SLOT_GONE || job == NO_ID || slot->activation.active)
        return;
    if (!still_accepts(engine, id)) {
        schedd_claim_failed(engine, id, job, "START was no longer true when the job was to start");
        startd_end_claim(engine, id);
        return;
    }
    slot->claim.rank = value_number_or(startd_evaluate(engine, id, NAME_Rank), 0);
    engine_job(engine, job)->matched = false;
    pool_begin_activation(engine->pool, &engine->eval, id, engine->pool->now);
    if (engine->options.run_time)
        engine_job(engine, job)->run_time = engine->options.run_time(engine->options.context, job);
    engine_job(engine, job)->starts++;
    schedd_set_status(engine, job, JOB_RUNNING);
    startd_enter(engine, id, STATE_CLAIMED, ACTIVITY_BUSY);
    Event event = engine_event(engine, EVENT_START, job, id);
    engine_emit(engine, &event);
    engine_touch(engine, slot->machine);
}

static void take_job_off(Engine *engine, Id id, Event *event, JobStatus status)
{
    Slot *slot = engine_slot(engine, id);
    event->ran = slot_run_time(slot, engine->pool->now);
    schedd_unplace(engine, slot->claim.job, status);
    slot->claim.job = NO_ID;
    slot->activation = (Activation){0};
    engine_emit(engine, event);
}

void startd_evict(Engine *engine, Id id, Cause cause, const char *detail, const Claim *by)
{
    Event event = engine_event(engine, EVENT_EVICT, engine_slot(engine, id)->claim.job, id);
    event.cause = cause;
    event.detail = by && cause == CAUSE_PRIORITY ? by->grounds : detail;
    if (by)
        engine_event_other(engine, &event, by);
    take_job_off(engine, id, &event, JOB_IDLE);
}

void startd_finish(Engine *engine, Id id)
{
    Event event = engine_event(engine, EVENT_FINISH, engine_slot(engine, id)->claim.job, id);
    take_job_off(engine, id, &event, JOB_GONE);
}

static bool may_run_another(Engine *engine, Id id)
{
    const Slot *slot = engine_slot(engine, id);
    if (slot->state != STATE_CLAIMED || slot->activity == ACTIVITY_RETIRING || slot->waiting.user ||
        machine_is_closing(&engine->pool->machines.at[slot->machine]))
        return false;
    startd_enter(engine, id, STATE_CLAIMED, ACTIVITY_IDLE);
    double worklife = value_number_or(startd_evaluate(engine, id, NAME_CLAIM_WORKLIFE), -1);
    return !(worklife >= 0 && (double)(engine->pool->now - slot->claim.since) > worklife) &&
           !value_is_true(startd_evaluate(engine, id, NAME_IsOwner));
}

void startd_job_left(Engine *engine, Id id, bool reusable)
{
    Slot *slot = engine_slot(engine, id);
    if (reusable && may_run_another(engine, id)) {
        // A claim that was won by preemption came with the negotiator's ad, not the startd's own.
        SlotRecord record = slot_record(engine->pool, id, &engine->eval);
        record.internal = !slot->claim.preempted;
        slot->claim.job = schedd_find_job(engine, &slot->claim, &record.record);
    }
    if (slot->claim.job == NO_ID)
        startd_end_claim(engine, id);
    else
        vec_push(&engine->claimed, id);
}

void startd_end_claim(Engine *engine, Id id)
{
    Slot *slot = engine_slot(engine, id);
    Claim next = slot->waiting;
    slot->waiting = NO_CLAIM;
    if (next.job == NO_ID) {
        fall_idle(engine, id);
    } else if (value_number_or(evaluate_for(engine, id, next.job, NAME_Start), 1) == 0) {
        schedd_claim_failed(engine, id, next.job, "START was false by the time the slot was free");
        fall_idle(engine, id);
    } else {
        next.since = slot->entered_state = engine->pool->now;
        grant(engine, id, &next);
    }
}

void startd_forget_waiting(Engine *engine, Id job)
{
    vec_each(slot, &engine->pool->slots) {
        if (slot->kind == SLOT_GONE)
            continue;
        if (slot->waiting.job == job)
            slot->waiting = NO_CLAIM;
        else if (slot->claim.job == job)
            slot->claim.job = NO_ID;
        else
            continue;
        engine_touch(engine, slot->machine);
    }
}
