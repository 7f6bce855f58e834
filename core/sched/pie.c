// Pie spins: submitters get shares in inverse proportion to their priorities, and what some leave
// is divided again among the rest.
#include <float.h>
#include <limits.h>
#include <math.h>

#include "core/sched/negotiation.h"

typedef struct {
    Negotiation *negotiation;
    Submitters *submitters;
    Id group;
    double quota;
    bool for_floors;
    // For one spin.
    int spin;
    double size, group_use, worst_priority, normalizer, left;
} Pie;

static AccountFigures *figures_of(const Pie *pie, const Submitter *submitter)
{
    return &pie->negotiation->ledger.census.accounts.at[submitter->account];
}

static const Account *account_of(const Pie *pie, const Submitter *submitter)
{
    return &pie->negotiation->engine->pool->accounts.at[submitter->account];
}

static double group_use(const Pie *pie)
{
    return pie->group == NO_ID ? 0 : pie->negotiation->ledger.census.groups.at[pie->group].in_use;
}

// Only the first spin goes on past the quota, for the sake of preemption.
static bool group_is_full(const Pie *pie)
{
    bool lenient = pie->spin == 1 && pie->negotiation->policy->consider_preemption;
    return !lenient && pie->group != NO_ID && group_use(pie) >= pie->quota;
}

// A submitter with jobs at several schedds has one share.
static void normalize(Pie *pie)
{
    pie->worst_priority = DBL_MIN;
    vec_each(submitter, pie->submitters)
        pie->worst_priority = fmax(pie->worst_priority, figures_of(pie, *submitter)->priority);
    Map counted = {0};
    pie->normalizer = 0;
    vec_each(submitter, pie->submitters) {
        bool added;
        map_insert(&counted, (*submitter)->account, &added);
        if (added)
            pie->normalizer += pie->worst_priority / figures_of(pie, *submitter)->priority;
    }
    map_free(&counted);
}

static double share_of(const Pie *pie, const Submitter *submitter)
{
    return pie->worst_priority / (figures_of(pie, submitter)->priority * pie->normalizer);
}

static Turn plan_turn(const Pie *pie, const Submitter *submitter)
{
    const NegotiatorPolicy *policy = pie->negotiation->policy;
    double in_use = figures_of(pie, submitter)->in_use;
    Turn turn = {.submitter = submitter,
                 .negotiating_group = pie->group == NO_ID ? ROOT_GROUP : pie->group,
                 .spin = pie->spin};
    turn.limit = policy->ignore_user_priorities
                     ? DBL_MAX
                     : fmax(share_of(pie, submitter) * pie->size - in_use, 0);
    turn.free_limit = turn.limit;
    // HTCondor works the room out in single precision.
    if (pie->group != NO_ID)
        turn.free_limit = fmin(turn.limit, fmaxf((float)pie->quota - (float)pie->group_use, 0));
    if (!policy->consider_preemption)
        turn.limit = turn.free_limit;
    int ceiling = account_of(pie, submitter)->ceiling;
    turn.ceiling = ceiling < 0 ? INT_MAX : fmax(ceiling - trunc(in_use), 0);
    return turn;
}

static void slice(Pie *pie)
{
    pie->group_use = group_use(pie);
    pie->size = fmin(pie->negotiation->ledger.census.pool_weight, pie->quota);
    normalize(pie);
    pie->left = 0;
    vec_each(submitter, pie->submitters) {
        double limit = plan_turn(pie, *submitter).limit,
               in_use = figures_of(pie, *submitter)->in_use;
        (*submitter)->starvation = in_use + limit > 0 ? in_use / (in_use + limit) : FLT_MAX;
        pie->left += limit;
    }
}

static int compare_submitters(const void *left, const void *right, void *pie)
{
    const Submitter *a = *(Submitter *const *)left, *b = *(Submitter *const *)right;
    double first = figures_of(pie, a)->priority, second = figures_of(pie, b)->priority;
    if (first != second)
        return COMPARE(first, second);
    return a->starvation != b->starvation ? COMPARE(a->starvation, b->starvation) : COMPARE(a, b);
}

static void announce(const Pie *pie, const Turn *turn, size_t place, Block skipped)
{
    Engine *engine = pie->negotiation->engine;
    const AccountFigures *figures = figures_of(pie, turn->submitter);
    Event event = engine_event(engine, EVENT_SUBMITTER, NO_ID, NO_ID);
    event.submitter = account_of(pie, turn->submitter)->name;
    event.group = pie->negotiation->policy->groups[figures->group].name;
    event.round = pie->spin;
    event.limit = turn->limit;
    event.in_use = figures->in_use;
    event.priority = figures->priority;
    event.share = share_of(pie, turn->submitter);
    event.count = turn->submitter->idle;
    event.block = skipped;
    event.detail = pie->for_floors ? "up to its floor" : NULL;
    const Submitter *next =
        place + 1 < pie->submitters->count ? pie->submitters->at[place + 1] : NULL;
    if (next && next->idle && figures_of(pie, next)->priority == figures->priority &&
        next->starvation == turn->submitter->starvation)
        event.other_submitter = account_of(pie, next)->name;
    engine_emit(engine, &event);
}

// Returns whether the submitter stays in for the next spin.
static bool give_turn(Pie *pie, size_t place)
{
    const Submitter *submitter = pie->submitters->at[place];
    if (!submitter->idle)
        return false;
    Turn turn = plan_turn(pie, submitter);
    if (pie->for_floors)
        turn.limit = fmin(turn.limit, account_of(pie, submitter)->floor);
    turn.limit = fmin(turn.limit, pie->left);
    turn.pie_left = pie->left;
    double least = pie->negotiation->ledger.least_weight;
    Block skipped = BLOCK_NONE;
    if (pie->spin > 1 && turn.limit < least)
        skipped = BLOCK_SHARE;
    else if (turn.ceiling == 0 || turn.ceiling < least)
        skipped = BLOCK_CEILING;
    announce(pie, &turn, place, skipped);
    if (skipped)
        return skipped == BLOCK_SHARE;
    bool wants_more = turn_take(pie->negotiation, &turn);
    pie->left = turn.pie_left;
    return wants_more;
}

static void drop_unless(Submitters *submitters, const bool *stays)
{
    size_t kept = 0;
    for (size_t i = 0; i < submitters->count; i++)
        if (stays ? stays[i] : submitters->at[i]->idle > 0)
            submitters->at[kept++] = submitters->at[i];
    submitters->count = kept;
}

// Schedds claim slots while the negotiator goes on, and lag it by about one spin. A job that has
// taken some leftovers by then no longer asks for a match.
static void let_claims_catch_up(Negotiation *negotiation)
{
    Engine *engine = negotiation->engine;
    Pool *view = &negotiation->view;
    if (negotiation->older_requests && view->slots.at != engine->seen_slots) {
        engine->seen_slots = mem_resize(engine->seen_slots, view->slots.count, sizeof(Slot));
        view->slots.at =
            memcpy(engine->seen_slots, view->slots.at, view->slots.count * sizeof(Slot));
    }
    engine_send_claims(engine, negotiation->older_requests);
    view->jobs = engine->pool->jobs; // factories may have added some
    negotiation->older_requests = engine->requests.count;
    engine_eval(engine, &negotiation->policy->daemon);
}

// Returns whether anything changed, so that another spin may do more.
static bool spin(Pie *pie)
{
    Negotiation *negotiation = pie->negotiation;
    Submitters *submitters = pie->submitters;
    pie->spin++;
    if (group_is_full(pie))
        return false;
    shortlist_drop(negotiation);
    if (!negotiation->policy->consider_preemption)
        drop_unless(submitters, NULL);
    slice(pie);
    if (!submitters->count || (!negotiation->policy->consider_preemption && pie->left <= 0))
        return false;
    let_claims_catch_up(negotiation);
    if (pie->spin == 1)
        qsort_r(submitters->at, submitters->count, sizeof *submitters->at, compare_submitters, pie);
    double whole = pie->left;
    size_t count = submitters->count;
    bool *stays = mem_zeroed(count, sizeof *stays);
    for (size_t place = 0; place < count; place++)
        stays[place] = group_is_full(pie) || give_turn(pie, place);
    drop_unless(submitters, stays);
    free(stays);
    return pie->left < whole || submitters->count < count;
}

void pie_divide(Negotiation *negotiation, Submitters *submitters, Id group, double quota)
{
    Submitters below_floor = {0};
    Pie floors = {negotiation, &below_floor, group, quota, .for_floors = true};
    vec_each(submitter, submitters)
        if (figures_of(&floors, *submitter)->in_use < account_of(&floors, *submitter)->floor)
            vec_push(&below_floor, *submitter);
    if (below_floor.count)
        spin(&floors);
    vec_free(&below_floor);

    Pie pie = {negotiation, submitters, group, .quota = quota};
    while (spin(&pie) && negotiation->offers_left)
        continue;
}
