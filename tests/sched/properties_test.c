// What must hold of any pool, checked on seeded random ones. EYRIE_SEEDS asks for more of them.
#include "tests/support/test.h"

#include <math.h>

#include "core/base/bitset.h"
#include "core/base/hash.h"
#include "core/plan/future.h"
#include "core/pool/records.h"
#include "tests/support/random_pool.h"

enum { USUAL_SEEDS = 60 };

typedef void Invariant(Session *session, uint64_t seed);

static void check_on_random_pools(Invariant *invariant)
{
    const char *asked = getenv("EYRIE_SEEDS");
    for (uint64_t seed = 1; seed <= (asked ? strtoull(asked, NULL, 10) : USUAL_SEEDS); seed++) {
        Folder folder = folder_create();
        Session *session = random_pool_open(&folder, seed);
        invariant(session, seed);
        session_close(session);
        folder_remove(&folder);
    }
}

#define HOLDS(seed, condition) \
    ((condition) ? (void)0 : fail_msg("seed %llu: %s", (unsigned long long)(seed), #condition))

static double size_of(const Pool *pool, const Slot *slot, size_t resource)
{
    const Hardware *hardware = pool->machines.at[slot->machine].hardware;
    const Value *size = ad_find(slot->ad, hardware->resources[resource].names[FORM_TOTAL_SLOT]);
    return size ? value_number_or(*size, -1) : -1;
}

static void check_partition(const Pool *pool, Id parent_id, uint64_t seed)
{
    const Slot *parent = &pool->slots.at[parent_id];
    Amounts sum = parent->amounts;
    DeviceSet seen = parent->devices;
    machine_each_slot(id, pool, parent->machine) {
        const Slot *child = &pool->slots.at[id];
        for (size_t i = 0; child->parent == parent_id && i < MAX_RESOURCES; i++)
            sum.of[i] += child->amounts.of[i];
        for (size_t i = 0; child->parent == parent_id && i < DEVICE_WORDS; i++) {
            HOLDS(seed, !(seen.bits[i] & child->devices.bits[i]));
            seen.bits[i] |= child->devices.bits[i];
        }
    }
    const Hardware *hardware = pool->machines.at[parent->machine].hardware;
    HOLDS(seed, bitset_count(seen.bits, DEVICE_WORDS) == hardware->devices.count);
    for (size_t i = 0; i < hardware->resource_count; i++) {
        HOLDS(seed, parent->amounts.of[i] >= 0);
        HOLDS(seed, sum.of[i] == size_of(pool, parent, i));
    }
}

static void check_links(const Pool *pool, uint64_t seed)
{
    size_t awaited = 0, matched = 0;
    for (Id id = 0; id < pool->slots.count; id++) {
        const Slot *slot = &pool->slots.at[id];
        if (slot->kind == SLOT_PARTITIONABLE)
            check_partition(pool, id, seed);
        if (slot->kind == SLOT_GONE)
            continue;
        HOLDS(seed, slot->activation.active == (slot->claim.job != NO_ID));
        HOLDS(seed, !slot->activation.active || pool->jobs.at[slot->claim.job].slot == id);
        awaited += slot->waiting.job != NO_ID;
    }
    for (Id id = 0; id < pool->jobs.count; id++) {
        const Job *job = &pool->jobs.at[id];
        HOLDS(seed,
              (job->slot != NO_ID) == (job->status == JOB_RUNNING || job->status == JOB_SUSPENDED));
        HOLDS(seed, job->slot == NO_ID || pool->slots.at[job->slot].claim.job == id);
        matched += job->matched;
    }
    HOLDS(seed, matched == awaited);
}

// How far the most overdrawn limit is passed.
static double excess_over_limits(const Pool *pool)
{
    Census census = census_take(pool);
    double excess = 0;
    vec_each(limit, &census.limits)
        excess = fmax(excess, (double)limit->running - limit->size);
    census_free(&census);
    return excess;
}

// HTCondor charges no limit when a job takes over a slot from one of the same submitter.
static double count_takeovers(const Events *events)
{
    double count = 0;
    vec_each(event, events)
        count += event->kind == EVENT_EVICT && event->other_submitter == event->submitter;
    return count;
}

static void apply(Session *session)
{
    Changes changes = {0};
    assert_true(session_apply(session, &changes, NULL));
    changes_free(&changes);
}

static void stays_within_resources(Session *session, uint64_t seed)
{
    double at_first = excess_over_limits(session->pool);
    apply(session);
    for (int step = 0; step < 12; step++) {
        check_links(session->pool, seed);
        // Nor does it count the slots that a constraint hides from it.
        HOLDS(seed, session->pool->policy->negotiator->slot_constraint ||
                        excess_over_limits(session->pool) <=
                            at_first + count_takeovers(&session->recent));
        session_advance(session, 47, NULL, NULL);
    }
}

TEST(nothing_is_over_allocated)
{
    check_on_random_pools(stays_within_resources);
}

static void digest(void *context, const Event *event, Engine *engine)
{
    (void)engine;
    Text text = {0};
    text_format(&text, "%lld ", (long long)event->time);
    event_describe(event, &text);
    *(uint64_t *)context = hash_mix(*(uint64_t *)context, hash_string(text_string(&text)));
    text_free(&text);
}

static uint64_t digest_events(const Events *events)
{
    uint64_t hash = 0;
    vec_each(event, events)
        digest(&hash, event, NULL);
    return hash;
}

static size_t evictions_seen;

static void does_as_planned(Session *session, uint64_t seed)
{
    Plan *plan = plan_create(session->pool, &session->staged, PLAN_DEFAULT_CYCLES, NULL, NULL);
    assert_non_null(plan);
    apply(session);
    session->pool->still_until = INT64_MAX / 2; // as in a plan, no job finishes
    PlanCycles cycles = {0};
    session_cycle(session, plan->edited.cycles_run, NULL, &cycles);
    HOLDS(seed, cycles.count == (size_t)plan->edited.cycles_run);
    for (size_t i = 0; i < cycles.count; i++) {
        PlanCycle planned =
            i < plan->edited.cycles.count ? plan->edited.cycles.at[i] : (PlanCycle){0};
        HOLDS(seed, digest_events(&planned.started) == digest_events(&cycles.at[i].started));
        HOLDS(seed, digest_events(&planned.evicted) == digest_events(&cycles.at[i].evicted));
        evictions_seen += planned.evicted.count;
        plan_cycle_free(&cycles.at[i]);
    }
    vec_free(&cycles);
    plan_free(plan);
}

TEST(a_plan_equals_what_applying_it_does)
{
    check_on_random_pools(does_as_planned);
    assert_true(evictions_seen > USUAL_SEEDS);
}

static void run_plan(const Session *session, FutureOptions options)
{
    options.edits = &session->staged;
    options.max_cycles = PLAN_DEFAULT_CYCLES;
    Future future = {0};
    assert_true(future_run(session->pool, &options, &future, NULL));
    future_free(&future);
}

static uint64_t digest_run(const Session *session, bool pairwise)
{
    uint64_t hash = 0;
    run_plan(session, (FutureOptions){.hear = digest, .context = &hash, .pairwise = pairwise});
    return hash;
}

#define DIGEST_TABLE(table) hash_bytes((table).at, (table).count * sizeof *(table).at)

static uint64_t digest_pool(const Pool *pool)
{
    return hash_bytes(pool, sizeof *pool) ^ DIGEST_TABLE(pool->machines) ^
           DIGEST_TABLE(pool->slots) ^ DIGEST_TABLE(pool->jobs) ^ DIGEST_TABLE(pool->accounts) ^
           DIGEST_TABLE(pool->groups) ^ DIGEST_TABLE(pool->schedds);
}

static void is_untouched_by_planning(Session *session, uint64_t seed)
{
    uint64_t before = digest_pool(session->pool), run = digest_run(session, false);
    assert_non_null(session_plan(session, PLAN_DEFAULT_CYCLES, NULL, NULL));
    HOLDS(seed, digest_pool(session->pool) == before);
    HOLDS(seed, digest_run(session, false) == run);
}

TEST(planning_leaves_the_pool_untouched)
{
    check_on_random_pools(is_untouched_by_planning);
}

static void repeats(Session *session, uint64_t seed)
{
    Folder folder = folder_create();
    Session *again = random_pool_open(&folder, seed);
    HOLDS(seed, digest_run(session, false) == digest_run(again, false));
    session_close(again);
    folder_remove(&folder);
}

TEST(the_same_input_gives_the_same_output)
{
    check_on_random_pools(repeats);
}

static void decides_as_pair_by_pair(Session *session, uint64_t seed)
{
    HOLDS(seed, digest_run(session, false) == digest_run(session, true));
}

TEST(classes_decide_as_pair_by_pair_evaluation_does)
{
    check_on_random_pools(decides_as_pair_by_pair);
}

static Events hear_run(const Session *session, Blame blame)
{
    Events events = {0};
    run_plan(session, (FutureOptions){.hear = events_hear, .context = &events, .blame = blame});
    return events;
}

static bool was_found_protected(const Events *events, const Event *rejection)
{
    for (const Event *event = events->at; event < rejection; event++)
        if (event->block == BLOCK_PREEMPTION_POLICY && event->submitter == rejection->submitter &&
            event->autocluster == rejection->autocluster)
            return true;
    return false;
}

static bool differ_only_in_blame(Event a, Event b)
{
    uint64_t first = 0, second = 0;
    a.block = b.block;
    a.detail = a.kind == EVENT_REJECT ? b.detail : a.detail;
    digest(&first, &a, NULL);
    digest(&second, &b, NULL);
    return first == second;
}

static void decides_alike_whoever_asks(Session *session, uint64_t seed)
{
    // So that a search for blame which drew on the random stream would show.
    assert_true(session_stage(session,
                              &(Edit){EDIT_SET, "rack3*", "START", .text = "random(4) > 0"}, NULL));
    Events all = hear_run(session, BLAME_ALL), news = hear_run(session, BLAME_NEWS),
           none = hear_run(session, BLAME_NONE);
    HOLDS(seed, news.count == all.count && none.count == all.count);
    for (size_t i = 0; i < all.count; i++) {
        HOLDS(seed, differ_only_in_blame(all.at[i], news.at[i]));
        HOLDS(seed, differ_only_in_blame(all.at[i], none.at[i]));
        Block block = all.at[i].block;
        HOLDS(seed,
              news.at[i].block == block || block <= BLOCK_OVER_SHARE ||
                  (block == BLOCK_PREEMPTION_POLICY && was_found_protected(&news, &news.at[i])));
    }
    vec_free(&all);
    vec_free(&news);
    vec_free(&none);
}

TEST(looking_for_blame_changes_no_decision)
{
    check_on_random_pools(decides_alike_whoever_asks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_over_allocated),
        cmocka_unit_test(a_plan_equals_what_applying_it_does),
        cmocka_unit_test(planning_leaves_the_pool_untouched),
        cmocka_unit_test(the_same_input_gives_the_same_output),
        cmocka_unit_test(classes_decide_as_pair_by_pair_evaluation_does),
        cmocka_unit_test(looking_for_blame_changes_no_decision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
