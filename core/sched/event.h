// What the engine does, one decision at a time, each with its reason. Events own nothing that
// does not last, so they can be kept and copied.
#pragma once

#include "core/pool/pool.h"

typedef enum {
    // The negotiator.
    EVENT_CYCLE,     // begins; `limit` is the pool's weight
    EVENT_GROUP,     // a group's turn in allocation round `round`; it may reach `limit`
    EVENT_SUBMITTER, // a submitter's turn in pie spin `round`; it may gain `limit`
    EVENT_MATCH,     // `job` is offered `slot`, perhaps at the cost of `other_job`
    EVENT_REJECT,    // `job`, and `count` like it, get no slot
    // Schedds and startds.
    EVENT_REFUSE, // a match or a claim comes to nothing
    EVENT_START,
    EVENT_RETIRE, // `job` is to be evicted at `due`, for `other_job` if there is one
    EVENT_EVICT,  // for `other_job` if there is one
    EVENT_SUSPEND,
    EVENT_CONTINUE,
    EVENT_FINISH,
    EVENT_SUBMIT, // `count` jobs arrive
    EVENT_HOLD,
    EVENT_RELEASE,
    EVENT_REMOVE,
} EventKind;

// Why a request got no slot, or why one slot would not do. A later one is nearer to a match.
typedef enum {
    BLOCK_NONE,
    BLOCK_NOT_OFFERED,       // hidden from the negotiator, retiring, or matched already
    BLOCK_JOB_REQUIREMENTS,  // the job does not want the slot
    BLOCK_SLOT_REQUIREMENTS, // the slot does not want the job, or is too small
    BLOCK_OWN_CLAIM,         // it runs a job of the same submitter
    BLOCK_OVER_SHARE,        // past its share, a submitter gains slots only by machine RANK
    BLOCK_MACHINE_RANK,      // the machine ranks its present job higher
    BLOCK_SHARE,             // the slot weighs more than is left of the share or the quota
    BLOCK_PREEMPTION_POLICY, // PREEMPTION_REQUIREMENTS
    BLOCK_LIMIT,             // a concurrency limit
    BLOCK_CEILING,
    BLOCK_COUNT,
} Block;

enum { MOST_EQUALS_COUNTED = 100 };

// Fields that do not apply are zero.
typedef struct {
    EventKind kind;
    Cause cause; // of a preempting match, a retirement or an eviction
    Block block; // of a rejection
    int cycle, round;
    int64_t time, due;
    int64_t ran; // seconds that an evicted or finished job ran
    JobKey job, other_job;
    SlotKey slot;
    const char *submitter, *group, *other_submitter, *other_group;
    const char *detail; // a few words that say more
    double cores;       // of the slot
    double weight;      // what a match costs its submitter
    double limit;       // see the kinds; of a match or rejection, the share that was left before it
    double in_use;      // by the group or the submitter whose turn it is
    double quota, allocated; // of the group whose turn it is
    double priority, share;  // of the submitter whose turn it is; the share is a fraction
    size_t count;
    bool contested;       // of a match: another submitter has had part of the slot in this cycle
    size_t equals;        // of a preempting match: other slots that would have done just as well
    uint64_t autocluster; // of the jobs that a match or a rejection is about
} Event;

typedef Vec(Event) Events;

// Whether its job leaves a slot. One that is held or removed while it runs is evicted first.
static inline bool event_is_departure(const Event *event)
{
    return event->kind == EVENT_EVICT || event->kind == EVENT_FINISH;
}

// "match", "reject", "start", "evict", ...
const char *event_kind_name(EventKind kind);
// A few words: "PREEMPTION_REQUIREMENTS is false".
const char *block_text(Block block);
// Appends one sentence, without the time.
void event_describe(const Event *event, Text *text);
// Appends why a job is evicted or retiring, in a few words: "for 2.4: b is under quota, a is over".
void event_explain(const Event *event, Text *text);
