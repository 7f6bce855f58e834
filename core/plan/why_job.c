// What becomes of one job, and why.
#include "core/plan/why_parts.h"
#include "core/pool/factory.h"

enum { MOST_STEPS_OF_A_KIND = 12, MOST_LIMITS_NAMED = 5, MINUTE = 60 };

typedef struct {
    Why *why;
    const Inquiry *inquiry;
    const Pool *pool; // at the end of the run
    JobKey key;
    Id id;
    Setbacks setbacks; // its own, the first of each kind
} Case;

static void answer(const Case *subject, const char *format, ...) PRINTF_LIKE(2, 3);

static void answer(const Case *subject, const char *format, ...)
{
    Why *why = subject->why;
    va_list args;
    va_start(args, format);
    why->answer = arena_format(&why->strings, "%s %s.", why->subject,
                               arena_vformat(&why->strings, format, args));
    va_end(args);
}

static const char *slot_name(const Case *subject, SlotKey slot)
{
    return slot_key_name(slot, &subject->why->strings);
}

static bool is_involved(const Case *subject, const Event *event)
{
    return job_key_equals(event->job, subject->key) ||
           job_key_equals(event->other_job, subject->key);
}

// A backfill job leaves for want of resources, so its eviction names no other job.
static bool makes_way(const Event *eviction, const Event *start)
{
    return start && eviction->cause == CAUSE_BACKFILL && !eviction->other_job.schedd &&
           eviction->cycle == start->cycle && eviction->slot.machine == start->slot.machine;
}

// Returns the job's own first eviction, if it has one.
static const Event *note_history(const Case *subject)
{
    const Future *future = &subject->inquiry->future;
    const Event *start = inquiry_start(subject->inquiry, subject->key), *evicted = NULL;
    vec_each(cycle, &future->cycles) {
        vec_each(event, &cycle->evicted) {
            if (!evicted && job_key_equals(event->job, subject->key))
                evicted = event;
            if (is_involved(subject, event) || makes_way(event, start))
                why_note_event(subject->why, event);
        }
        vec_each(event, &cycle->started)
            if (event == start && !evicted)
                vec_push(&subject->why->events, *event);
            else if (is_involved(subject, event))
                why_note_event(subject->why, event);
    }
    vec_each(event, &future->effects)
        if (is_involved(subject, event))
            why_note_event(subject->why, event);
    return evicted;
}

static void note_setbacks(const Case *subject)
{
    vec_each(setback, &subject->setbacks) {
        if (!setback->block)
            why_note_event(subject->why, &subject->inquiry->refused.at[setback->event]);
        else if (setback->block == BLOCK_LIMIT && setback->detail)
            why_note(subject->why, "Rejected in cycle %d: concurrency limit %s reached.",
                     setback->cycle, setback->detail);
        else
            why_note(subject->why, "Rejected in cycle %d: %s.", setback->cycle,
                     block_text(setback->block));
    }
}

static const Event *find_pending(const Case *subject)
{
    vec_each(event, &subject->inquiry->future.pending)
        if (is_involved(subject, event))
            return event;
    return NULL;
}

static const char *minutes_from_now(const Case *subject, int64_t seconds)
{
    const Pool *pool = subject->pool;
    double run = subject->inquiry->future.cycles_run * pool->policy->negotiator->interval;
    size_t minutes = (size_t)whole_number(((double)seconds + run) / MINUTE + 0.5);
    return arena_format(&subject->why->strings, "in about %s",
                        format_count(&subject->why->strings, minutes, "minute"));
}

static const char *due_words(const Case *subject, const Event *event)
{
    return event->due > subject->pool->now && event->due - subject->pool->now < INT32_MAX
               ? minutes_from_now(subject, event->due - subject->pool->now)
               : "when it has retired";
}

static void answer_start(const Case *subject, const Event *start)
{
    const Event *cost = NULL;
    size_t count = 0;
    vec_each(event, &subject->why->events) {
        if (event->kind == EVENT_EVICT && !job_key_equals(event->job, subject->key)) {
            cost = cost ? cost : event;
            count++;
        }
    }
    Arena *arena = &subject->why->strings;
    const char *at_cost = !cost ? "and evicts no job"
                          : count == 1
                              ? arena_format(arena, "at the cost of %s's job %d.%d",
                                             cost->submitter, cost->job.cluster, cost->job.proc)
                              : arena_format(arena, "while %zu jobs there are evicted", count);
    answer(subject, "starts in cycle %d on %s, %s", start->cycle, slot_name(subject, start->slot),
           at_cost);
}

static void answer_eviction(const Case *subject, const Event *event, const char *when)
{
    Text cause = {0};
    event_explain(event, &cause);
    subject->why->verdict = WHY_EVICTED;
    subject->why->reason = arena_format(&subject->why->strings, "is evicted %s", when);
    answer(subject, "runs on %s, and is evicted %s (%s)", slot_name(subject, event->slot), when,
           text_string(&cause));
    text_free(&cause);
}

static void answer_running(const Case *subject, const Event *evicted, SlotKey slot)
{
    const Event *pending = find_pending(subject);
    Why *why = subject->why;
    if (evicted) {
        answer_eviction(subject, evicted,
                        arena_format(&why->strings, "in cycle %d", evicted->cycle));
    } else if (pending) {
        answer_eviction(subject, pending, due_words(subject, pending));
        vec_push(&why->events, *pending);
    } else {
        why->verdict = WHY_RUNS;
        why->reason = "runs";
        answer(subject, "runs on %s, and nothing evicts it",
               slot.top_name ? slot_name(subject, slot)
                             : "a slot outside this pool, or on its schedd");
    }
}

static void answer_held(const Case *subject)
{
    Eval eval = pool_eval(subject->pool);
    JobRecord job = job_record(subject->pool, subject->id);
    answer(subject, "is held, and is not matched until it is released: %s",
           value_string_or(eval_attribute(&eval, NAME_HoldReason, &job.record, NULL),
                           "no reason is given"));
    eval_free(&eval);
}

static void answer_matched(const Case *subject)
{
    const Event *pending = find_pending(subject);
    if (!pending) {
        answer(subject, "is matched, and waits for its slot to be vacated");
        return;
    }
    answer(subject, "is matched to %s, and waits for job %d.%d there, which is evicted %s",
           slot_name(subject, pending->slot), pending->job.cluster, pending->job.proc,
           due_words(subject, pending));
    vec_push(&subject->why->events, *pending);
}

static const char *unit_of(Name resource)
{
    return resource == NAME_Memory ? " MiB" : resource == NAME_Disk ? " KiB" : "";
}

static void note_needs(Why *why, const Diagnosis *diagnosis)
{
    vec_each(need, &diagnosis->needs) {
        const char *name = name_text(need->request), *unit = unit_of(need->name);
        if (need->nearest >= need->asked)
            continue;
        if (diagnosis->obstacle == OBSTACLE_SIZE)
            why_note(why, "%s is %.10g%s, and the slot that comes nearest has %.10g.", name,
                     need->asked, unit, need->nearest);
        else
            why_note(why,
                     "%s is %.10g%s. The slots that suit it have %.10g free in all, and %.10g "
                     "on the one that comes nearest.",
                     name, need->asked, unit, need->total, need->nearest);
    }
}

static void note_quota(const Case *subject, const Diagnosis *diagnosis)
{
    const Group *group = &subject->pool->policy->negotiator->groups[diagnosis->group];
    const GroupFigures *figures = &diagnosis->group_figures;
    Turns turns = inquiry_turns(subject->inquiry, group->name, true);
    const char *surplus =
        group->accepts_surplus ? "there is no more surplus for it" : "it does not accept surplus";
    const char *name = diagnosis->group == ROOT_GROUP
                           ? "The job is in no known group, and " ROOT_GROUP_NAME
                           : arena_format(&subject->why->strings, "Group %s", group->name);
    if (turns.had_turn)
        why_note(subject->why, "%s has %.6g in use and may reach %.6g: its quota is %.4g, and %s.",
                 name, figures->in_use, turns.limit, figures->quota, surplus);
    else
        why_note(subject->why, "%s gets no turn, with %.6g in use: its quota is %.4g, and %s.",
                 name, figures->in_use, figures->quota, surplus);
}

static bool was_rejected_for(const Case *subject, Block block)
{
    vec_each(setback, &subject->setbacks)
        if (setback->block == block)
            return true;
    return false;
}

// All of these are told, whichever binds: each would stop the job in its turn.
static void note_bounds(const Case *subject, const Diagnosis *diagnosis)
{
    Why *why = subject->why;
    const Account *account =
        &subject->pool->accounts.at[subject->pool->jobs.at[subject->id].account];
    const AccountFigures *figures = &diagnosis->account_figures;
    for (size_t i = 0; i < diagnosis->limits.count && i < MOST_LIMITS_NAMED; i++)
        why_note(why, "The concurrency limit %s is reached, with %.6g of %.6g in use.",
                 diagnosis->limits.at[i].name, diagnosis->limits.at[i].in_use,
                 diagnosis->limits.at[i].size);
    if (diagnosis->at_ceiling)
        why_note(why, "%s has %.6g in use, and a ceiling of %d.", account->name, figures->in_use,
                 account->ceiling);
    Turns turns = inquiry_turns(subject->inquiry, account->name, false);
    if (diagnosis->at_quota)
        note_quota(subject, diagnosis);
    else if (diagnosis->at_share && turns.share > 0)
        why_note(why,
                 "%s has %.6g in use, which is all of the %.0f%% share that its priority of "
                 "%.6g gives it.",
                 account->name, figures->in_use, turns.share * 100, figures->priority);
    else if (diagnosis->at_share)
        why_note(why, "%s gets no turn, since no share is left to divide.", account->name);
    if ((diagnosis->at_quota || diagnosis->at_share) && !was_rejected_for(subject, BLOCK_SHARE))
        why_note(why, "The negotiator's log may call that \"%s\".", block_text(BLOCK_SHARE));
    if (diagnosis->protected_slots && diagnosis->obstacle != OBSTACLE_PREEMPTION)
        why_note(why, "Besides, PREEMPTION_REQUIREMENTS is false on %s in use that it fits.",
                 format_count(&why->strings, diagnosis->protected_slots, "slot"));
}

// Where each machine has a clause of its own, the later ones share a row.
static void list_funnel(Why *why, const Diagnosis *diagnosis)
{
    if (!diagnosis->steps.count)
        return;
    vec_push(&why->funnel, (FunnelStep){"pool", "all slots", .left = diagnosis->slot_count});
    size_t of_a_kind[OBSTACLE_COUNT] = {0};
    vec_each(step, &diagnosis->steps) {
        FunnelStep row = {obstacle_info(step->obstacle)->stage, step_text(step, &why->strings),
                          step->dropped, step->left, !step->left};
        size_t place = ++of_a_kind[step->obstacle];
        if (step->obstacle != OBSTACLE_REQUIREMENTS && place > MOST_STEPS_OF_A_KIND && step->left) {
            row.test = "other clauses";
            row.dropped += why->funnel.at[--why->funnel.count].dropped;
        }
        vec_push(&why->funnel, row);
    }
}

static void note_retirement(const Case *subject, const Diagnosis *diagnosis)
{
    Eval eval = pool_eval(subject->pool);
    SlotRecord slot = slot_record(subject->pool, diagnosis->slot, &eval);
    why_note(subject->why, "The retirement on %s ends %s.",
             slot_name(subject, pool_slot_key(subject->pool, diagnosis->slot)),
             minutes_from_now(subject, slot_retirement_left(&slot)));
    eval_free(&eval);
}

static void explain_waiting(const Case *subject, const Diagnoses *diagnoses)
{
    Why *why = subject->why;
    const Diagnosis *diagnosis = &diagnoses->list.at[diagnoses->of_job.at[subject->id]];
    const char *sentence = obstacle_info(diagnosis->obstacle)->sentence;
    if (diagnosis->too_costly || diagnosis->obstacle == OBSTACLE_LIMIT ||
        diagnosis->obstacle == OBSTACLE_QUOTA)
        sentence = diagnosis_reason(diagnosis, subject->pool, &why->strings);
    if (!why->answer)
        answer(subject, "waits: %s%s%s", sentence, diagnosis->refusal ? ", as " : "",
               diagnosis->refusal ? diagnosis->refusal : "");
    else
        why_note(why, "It then waits: %s.", sentence);
    if (diagnosis->too_costly)
        why_note(why, "HTCondor has no limit on that work, and may match the job.");
    list_funnel(why, diagnosis);
    if (diagnosis->refused_cores >= 1 && diagnosis->obstacle != OBSTACLE_START)
        why_note(why, "START keeps it from %s.",
                 format_count(&why->strings, (size_t)whole_number(diagnosis->refused_cores),
                              "free core"));
    note_needs(why, diagnosis);
    note_bounds(subject, diagnosis);
    if (diagnosis->obstacle == OBSTACLE_RETIREMENT)
        note_retirement(subject, diagnosis);
    size_t ahead = why_jobs_ahead(subject->pool, diagnoses, subject->id);
    if (ahead)
        why_note(why, "It is behind %s like it, of the same submitter.",
                 format_count(&why->strings, ahead, "waiting job"));
}

static void answer_not_running(const Case *subject, const Diagnoses *diagnoses, bool was_held)
{
    Why *why = subject->why;
    Reason reason = why_reason(subject->inquiry, diagnoses, subject->id, &why->strings);
    why->verdict = reason.verdict;
    why->reason = reason.verdict == WHY_HELD && was_held ? "is held" : reason.text;
    if (reason.verdict == WHY_STARTS)
        answer_start(subject, inquiry_start(subject->inquiry, subject->key));
    else if (reason.verdict == WHY_HELD)
        answer_held(subject);
    else if (reason.verdict == WHY_UNIVERSE)
        answer(subject, "never goes through the negotiator's cycle: %s",
               bypass_of(&subject->pool->jobs.at[subject->id])->sentence);
    else if (subject->pool->jobs.at[subject->id].matched)
        answer_matched(subject);
    else if (!diagnoses->list.count)
        answer(subject, "%s", reason.text);
}

static void answer_gone(const Case *subject, JobStatus status)
{
    Why *why = subject->why;
    Reason reason = why_reason_of_leaver(subject->inquiry, subject->key, &why->strings);
    why->verdict = reason.verdict;
    why->reason = reason.text;
    if (reason.verdict == WHY_STARTS)
        answer_start(subject, inquiry_start(subject->inquiry, subject->key));
    else if (status == JOB_IDLE || status == JOB_HELD)
        answer(subject, "%s", reason.text);
    else
        answer(subject, "%s",
               why->reason = status == JOB_COMPLETED ? "is completed" : "is removed");
}

static void explain(const Case *subject, const Job *before)
{
    Why *why = subject->why;
    const Event *evicted = note_history(subject);
    JobStatus status = before ? before->status : JOB_IDLE;
    bool ran = status == JOB_RUNNING || status == JOB_TRANSFERRING || status == JOB_SUSPENDED;
    if (ran)
        answer_running(subject, evicted, pool_slot_key(subject->inquiry->pool, before->slot));
    if (subject->id == NO_ID || status == JOB_REMOVED || status == JOB_COMPLETED) {
        if (!ran)
            answer_gone(subject, status);
        return;
    }
    const Job *job = &subject->pool->jobs.at[subject->id];
    Diagnoses diagnoses = {0};
    if (job->status == JOB_IDLE && job_is_matchable(job) && !job->matched)
        diagnoses = why_diagnose(subject->inquiry, (Focus){subject->id, NO_ID, false}, NULL);
    if (!ran)
        answer_not_running(subject, &diagnoses, status == JOB_HELD);
    bool waits = diagnoses.list.count > 0;
    if (waits)
        explain_waiting(subject, &diagnoses);
    note_setbacks(subject);
    if (!ran && why->verdict != WHY_STARTS && (waits || job->status == JOB_HELD))
        why->stuck = subject->key;
    diagnoses_free(&diagnoses);
}

// NULL unless the job is among those that a cluster has yet to make.
static const Factory *find_factory(const Pool *pool, JobKey key)
{
    vec_each(factory, &pool->factories)
        if (factory_owes(factory, key.cluster, key.proc) &&
            pool->schedds.at[factory->model.schedd].name == key.schedd)
            return factory;
    return NULL;
}

static void answer_unmade(const Case *subject, const Factory *factory)
{
    bool is_full = factory->jobs >= factory->max_jobs;
    subject->why->verdict = WHY_LATER;
    subject->why->reason = "is not in the queue yet";
    answer(subject, "is not in the queue yet: its cluster is at its %s of %d",
           is_full ? "max_materialize" : "max_idle",
           is_full ? factory->max_jobs : factory->max_idle);
}

Why *why_job(const Inquiry *inquiry, JobKey key, Error *error)
{
    key.schedd = intern(key.schedd);
    Id before = why_find_job(inquiry->pool, key), after = why_find_job(inquiry->future.pool, key);
    const Factory *factory = find_factory(inquiry->future.pool, key);
    if (before == NO_ID && after == NO_ID && !factory) {
        error_set(error, "there is no job %d.%d at %s", key.cluster, key.proc, key.schedd);
        return NULL;
    }
    Why *why = mem_zeroed(1, sizeof *why);
    why->subject = arena_format(&why->strings, "Job %d.%d", key.cluster, key.proc);
    why->counted = "slots";
    Case subject = {why, inquiry, inquiry->future.pool, key, after, {0}};
    if (after != NO_ID)
        subject.setbacks = why_setbacks(inquiry, after);
    if (factory)
        answer_unmade(&subject, factory);
    else
        explain(&subject, before == NO_ID ? NULL : &inquiry->pool->jobs.at[before]);
    vec_free(&subject.setbacks);
    return why;
}
