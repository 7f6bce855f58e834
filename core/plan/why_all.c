// A few words for each idle job.
#include "core/plan/why_parts.h"

struct Reasons {
    Vec(Reason) of_job;
    Arena strings;
};

Reason why_reason_of_leaver(const Inquiry *inquiry, JobKey job, Arena *arena)
{
    const Event *start = inquiry_start(inquiry, job);
    return start ? (Reason){WHY_STARTS, arena_format(arena, "starts in cycle %d", start->cycle)}
                 : (Reason){WHY_GONE, "is about to be removed"};
}

Reason why_reason(const Inquiry *inquiry, const Diagnoses *diagnoses, Id id, Arena *arena)
{
    const Pool *pool = inquiry->future.pool;
    const Job *job = &pool->jobs.at[id];
    JobKey key = pool_job_key(pool, id);
    if (inquiry_start(inquiry, key) || (job->status != JOB_IDLE && job->status != JOB_HELD))
        return why_reason_of_leaver(inquiry, key, arena);
    if (job->status == JOB_HELD)
        return (Reason){WHY_HELD, "is about to be held"};
    if (!job_is_matchable(job))
        return (Reason){WHY_UNIVERSE, bypass_of(job)->reason};
    if (job->matched)
        return (Reason){WHY_RETIREMENT, "matched; waits for a retirement"};
    Id place = diagnoses->list.count ? diagnoses->of_job.at[id] : NO_ID;
    if (place == NO_ID)
        return (Reason){WHY_LATER, "starts after the run ends"};
    const Diagnosis *diagnosis = &diagnoses->list.at[place];
    return (Reason){obstacle_info(diagnosis->obstacle)->verdict,
                    diagnosis_reason(diagnosis, pool, arena)};
}

// Jobs of one kind share their words.
static Reason shared_reason(const Inquiry *inquiry, const Diagnoses *diagnoses, Id id,
                            Reason *known, Arena *arena)
{
    Id place = diagnoses->list.count ? diagnoses->of_job.at[id] : NO_ID;
    if (place == NO_ID || inquiry->future.pool->jobs.at[id].starts)
        return why_reason(inquiry, diagnoses, id, arena);
    if (!known[place].text)
        known[place] = why_reason(inquiry, diagnoses, id, arena);
    return known[place];
}

// The run keeps jobs in order, though it may drop the rows of those that are gone.
static void list_reasons(Reasons *reasons, const Pool *first, const Inquiry *inquiry,
                         const Diagnoses *diagnoses)
{
    const Pool *last = inquiry->future.pool;
    Reason *known = mem_zeroed(diagnoses->list.count, sizeof *known);
    Id next = 0;
    for (Id id = 0; id < first->jobs.count || next < last->jobs.count; id++) {
        bool is_new = id >= first->jobs.count;
        bool stays = is_new || (next < last->jobs.count &&
                                job_key_equals(pool_job_key(first, id), pool_job_key(last, next)));
        Reason reason = {0};
        if (is_new || first->jobs.at[id].status == JOB_IDLE)
            reason =
                stays ? shared_reason(inquiry, diagnoses, next, known, &reasons->strings)
                      : why_reason_of_leaver(inquiry, pool_job_key(first, id), &reasons->strings);
        vec_push(&reasons->of_job, reason);
        next += stays;
    }
    free(known);
}

Reasons *why_all(const Inquiry *inquiry, Progress *progress, Error *error)
{
    Reasons *reasons = NULL;
    Diagnoses diagnoses = why_diagnose(inquiry, (Focus){NO_ID, NO_ID, true}, progress);
    if (progress_cancelled(progress)) {
        error_set(error, "cancelled");
    } else {
        reasons = mem_zeroed(1, sizeof *reasons);
        list_reasons(reasons, inquiry->pool, inquiry, &diagnoses);
    }
    diagnoses_free(&diagnoses);
    return reasons;
}

const Reason *reasons_of(const Reasons *reasons, Id job)
{
    return job < reasons->of_job.count && reasons->of_job.at[job].text ? &reasons->of_job.at[job]
                                                                       : NULL;
}

void reasons_free(Reasons *reasons)
{
    if (!reasons)
        return;
    vec_free(&reasons->of_job);
    arena_free(&reasons->strings);
    free(reasons);
}
