#include "core/sched/event.h"

#include <math.h>

const char *event_kind_name(EventKind kind)
{
    static const char *const names[] = {
        [EVENT_CYCLE] = "cycle",     [EVENT_GROUP] = "group",       [EVENT_SUBMITTER] = "submitter",
        [EVENT_MATCH] = "match",     [EVENT_REJECT] = "reject",     [EVENT_REFUSE] = "refuse",
        [EVENT_START] = "start",     [EVENT_RETIRE] = "retire",     [EVENT_EVICT] = "evict",
        [EVENT_SUSPEND] = "suspend", [EVENT_CONTINUE] = "continue", [EVENT_FINISH] = "finish",
        [EVENT_SUBMIT] = "submit",   [EVENT_HOLD] = "hold",         [EVENT_RELEASE] = "release",
        [EVENT_REMOVE] = "remove",
    };
    return names[kind];
}

const char *block_text(Block block)
{
    static const char *const texts[BLOCK_COUNT] = {
        [BLOCK_NONE] = "nothing is in the way",
        [BLOCK_NOT_OFFERED] = "not on offer",
        [BLOCK_JOB_REQUIREMENTS] = "the job's Requirements are not met",
        [BLOCK_SLOT_REQUIREMENTS] = "too small, or START refuses the job",
        [BLOCK_OWN_CLAIM] = "in use by the same submitter",
        [BLOCK_OVER_SHARE] = "the submitter has its share",
        [BLOCK_MACHINE_RANK] = "the machine ranks its present job higher",
        [BLOCK_SHARE] = "submitter limit exceeded",
        [BLOCK_PREEMPTION_POLICY] = "PREEMPTION_REQUIREMENTS is false",
        [BLOCK_LIMIT] = "concurrency limit reached",
        [BLOCK_CEILING] = "the submitter is at its ceiling",
    };
    return texts[block];
}

void event_explain(const Event *event, Text *text)
{
    static const char *const usual[] = {
        [CAUSE_NONE] = "",
        [CAUSE_RANK] = "the machine ranks it higher",
        [CAUSE_PRIORITY] = "PREEMPTION_REQUIREMENTS allows it",
        [CAUSE_BACKFILL] = "a primary slot needs its resources",
        [CAUSE_POLICY] = "PREEMPT is true",
        [CAUSE_DRAIN] = "the machine is draining",
    };
    if (event->other_job.schedd)
        text_format(text, "for %d.%d: ", event->other_job.cluster, event->other_job.proc);
    else if (event->other_submitter)
        text_format(text, "for %s: ", event->other_submitter);
    text_add(text, event->detail ? event->detail : usual[event->cause]);
}

// Shares are fractions, of which the first decimal can matter.
static double tenths(double amount)
{
    return amount > 0 && amount < 0.1 ? round(amount * 1000) / 1000 : round(amount * 10) / 10;
}

static void describe_group(const Event *event, Text *text)
{
    text_format(text, "Group %s, round %d: ", event->group, event->round);
    if (event->block)
        text_format(text, "no turn, with %.6g allocated and %.6g in use", tenths(event->allocated),
                    event->in_use);
    else
        text_format(text, "may reach %.6g, with quota %.6g and %.6g in use", event->limit,
                    tenths(event->quota), event->in_use);
}

static void describe_submitter(const Event *event, Text *text)
{
    text_format(text, "%s, spin %d: ", event->submitter, event->round);
    if (event->block == BLOCK_CEILING)
        text_add(text, "no turn, at its ceiling");
    else if (event->block)
        text_format(text, "no turn, since %.6g is less than any slot", tenths(event->limit));
    else if (event->limit >= 1e15)
        text_format(text, "may gain any amount, with %.6g in use", event->in_use);
    else
        text_format(text, "may gain %.6g, with a %.0f%% share and %.6g in use",
                    tenths(fmax(event->limit, 0)), event->share * 100, event->in_use);
    if (event->detail)
        text_format(text, ", %s", event->detail);
}

static void describe_match(const Event *event, const char *slot, Text *text)
{
    text_format(text, "matches %s", slot);
    if (event->other_job.schedd)
        text_format(text, ", preempting %d.%d", event->other_job.cluster, event->other_job.proc);
    if (event->cause)
        text_format(text, " by %s", cause_name(event->cause));
}

static void describe_rejection(const Event *event, Text *text)
{
    if (event->count > 1)
        text_format(text, "and %zu like it ", event->count - 1);
    text_format(text, "get%s no slot: ", event->count > 1 ? "" : "s");
    if (event->block == BLOCK_LIMIT && event->detail)
        text_format(text, "concurrency limit %s reached", event->detail);
    else
        text_add(text,
                 event->block == BLOCK_NOT_OFFERED ? "none is on offer" : block_text(event->block));
}

static void describe_job_event(const Event *event, const char *slot, Text *text)
{
    static const char *const verbs[] = {
        [EVENT_REFUSE] = "does not get",
        [EVENT_START] = "starts on",
        [EVENT_RETIRE] = "retires on",
        [EVENT_EVICT] = "is evicted from",
        [EVENT_SUSPEND] = "is suspended on",
        [EVENT_CONTINUE] = "continues on",
        [EVENT_FINISH] = "finishes on",
        [EVENT_SUBMIT] = "arrives",
        [EVENT_HOLD] = "is held",
        [EVENT_RELEASE] = "is released",
        [EVENT_REMOVE] = "is removed",
    };
    text_format(text, "%s%s%s", verbs[event->kind], slot ? " " : "", slot ? slot : "");
    if (event->kind == EVENT_SUBMIT && event->count > 1)
        text_format(text, ", with %zu more", event->count - 1);
    if (event->cause) {
        text_add(text, event->other_submitter ? " " : ": ");
        event_explain(event, text);
    } else if (event->detail) {
        text_format(text, ": %s", event->detail);
    }
}

void event_describe(const Event *event, Text *text)
{
    Arena arena = {0};
    const char *slot = event->slot.top_name ? slot_key_name(event->slot, &arena) : NULL;
    if (event->job.schedd)
        text_format(text, "%d.%d ", event->job.cluster, event->job.proc);
    if (event->kind == EVENT_CYCLE)
        text_format(text, "Cycle %d begins, with %zu slots on offer in a pool of weight %.8g",
                    event->cycle, event->count, event->limit);
    else if (event->kind == EVENT_GROUP)
        describe_group(event, text);
    else if (event->kind == EVENT_SUBMITTER)
        describe_submitter(event, text);
    else if (event->kind == EVENT_MATCH)
        describe_match(event, slot, text);
    else if (event->kind == EVENT_REJECT)
        describe_rejection(event, text);
    else
        describe_job_event(event, slot, text);
    arena_free(&arena);
}
