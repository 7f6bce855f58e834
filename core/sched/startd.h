// The startd's part: it grants or refuses claims, starts jobs, and evicts them.
#pragma once

#include "core/sched/state.h"

// claims.c
void startd_request_claim(Engine *engine, const ClaimRequest *request);
// Starts the job of a claim, if the slot still wants it.
void startd_activate(Engine *engine, Id slot_id);
// Takes the slot's job off it and back to its queue. `by` may be NULL.
void startd_evict(Engine *engine, Id slot_id, Cause cause, const char *detail, const Claim *by);
void startd_finish(Engine *engine, Id slot_id);
// After either of those: the claim runs another job if it is `reusable` and may, or else ends.
void startd_job_left(Engine *engine, Id slot_id, bool reusable);
// Hands the slot to the claim that waits for it, or frees it. A dynamic slot may be removed.
void startd_end_claim(Engine *engine, Id slot_id);
// Drops the preempting claim of a job that no longer wants it.
void startd_forget_waiting(Engine *engine, Id job);

// states.c
// Finishes jobs and applies policy on each slot of a machine.
void startd_visit(Engine *engine, Id machine);
// When the machine next needs a visit, after now; or NEVER.
int64_t startd_next_visit(const Engine *engine, Id machine);
// Whether it looks at its slots every POLLING_INTERVAL.
bool startd_is_polling(const Engine *engine, Id machine);
void startd_enter(Engine *engine, Id slot_id, SlotState state, Activity activity);
// One of the startd's own expressions, for the slot and the job of its claim.
Value startd_evaluate(Engine *engine, Id slot, Name name);
bool startd_job_must_leave(const Engine *engine, Id slot);
// What a slot whose job is to be evicted would report, with the time.
Event startd_retirement_event(Engine *engine, Id slot_id);

// dynamic_slots.c
// Splits off a slot for the job; NO_ID if the startd will not, and then `why` says so.
Id dynamic_slot_create(Engine *engine, Id parent, Id job, uint16_t number, const char **why);
uint16_t dynamic_slot_next_number(const Engine *engine, Id parent);
void dynamic_slot_remove(Engine *engine, Id slot_id);

// backfill.c
// Marks the backfill slots that stand in the way of primary ones.
void backfill_mark_conflicts(Engine *engine, Id machine);
