#include "tui/replay.h"

#include "core/base/hash.h"
#include "views/model.h"

static uint64_t digest(const PlanCycle *cycle)
{
    uint64_t sum = 0;
    vec_each(event, &cycle->started)
        sum += hash_mix(job_key_hash(event->job), EVENT_START);
    vec_each(event, &cycle->evicted)
        sum += hash_mix(job_key_hash(event->job), EVENT_EVICT);
    return sum;
}

void replay_prepare(Replay *replay, const Plan *plan)
{
    replay_free(replay);
    vec_each(cycle, &plan->edited.cycles)
        vec_push(&replay->expected, digest(cycle));
}

bool replay_is_playing(const Replay *replay)
{
    return replay->played < replay->expected.count;
}

void replay_step(Replay *replay, Session *session, Progress *progress, Line *report)
{
    PlanCycles cycles = {0};
    session_cycle(session, 1, progress, &cycles);
    vec_each(cycle, &cycles) {
        replay->started += cycle->started.count;
        replay->evicted += cycle->evicted.count;
        replay->differs |= digest(cycle) != replay->expected.at[replay->played];
        plan_cycle_free(cycle);
    }
    vec_free(&cycles);
    replay->played++;
    line_format(report, ROLE_TEXT, "Applied. Cycle %zu of %zu: %zu evicted and %zu started%s",
                replay->played, replay->expected.count, replay->evicted, replay->started,
                replay_is_playing(replay) ? " so far" : "");
    line_add(report, replay->differs ? ROLE_BAD : ROLE_GOOD,
             replay->differs ? ", NOT as planned." : ", as planned.");
}

void replay_free(Replay *replay)
{
    vec_free(&replay->expected);
    *replay = (Replay){0};
}
