// The outline of a cycle: the books are opened, and each group has its turns.
#include <float.h>
#include <limits.h>
#include <math.h>

#include "core/sched/bookings.h"
#include "core/sched/negotiation.h"

// A group's part in the allocation rounds.
typedef struct {
    Id id;
    Submitters submitters;
    double used; // when the round began
    double sort_key;
} Member;

typedef struct {
    Negotiation *negotiation;
    Member *members; // by group
    Member **order;
    int round;
} Rounds;

static void enrol(Rounds *rounds)
{
    Ledger *ledger = &rounds->negotiation->ledger;
    const NegotiatorPolicy *policy = ledger->policy;
    rounds->members = arena_new(&ledger->arena, Member, policy->group_count);
    rounds->order = arena_new(&ledger->arena, Member *, policy->group_count);
    vec_each(submitter, &ledger->submitters)
        vec_push(&rounds->members[ledger->census.accounts.at[submitter->account].group].submitters,
                 submitter);
    for (Id id = 0; id < policy->group_count; id++) {
        Member *member = rounds->order[id] = &rounds->members[id];
        member->id = id;
        member->used = ledger->census.groups.at[id].in_use;
        if (id != ROOT_GROUP && policy->groups[id].autoregroup)
            vec_each(submitter, &member->submitters)
                vec_push(&rounds->members[ROOT_GROUP].submitters, *submitter);
    }
}

static int compare_members(const void *left, const void *right)
{
    const Member *a = *(Member *const *)left, *b = *(Member *const *)right;
    return a->sort_key != b->sort_key ? COMPARE(a->sort_key, b->sort_key) : COMPARE(a->id, b->id);
}

static void sort_groups(Rounds *rounds)
{
    Negotiation *negotiation = rounds->negotiation;
    const NegotiatorPolicy *policy = negotiation->policy;
    for (Id id = 0; id < policy->group_count; id++) {
        const GroupFigures *figures = &negotiation->quotas.figures[id];
        Overlay ad = overlay_on(NULL);
        overlay_set(&ad, NAME_AccountingGroup, value_string(policy->groups[id].name));
        overlay_set(&ad, NAME_GroupQuota, value_real(figures->quota));
        overlay_set(&ad, NAME_GroupResourcesAllocated, value_real(figures->allocated));
        overlay_set(&ad, NAME_GroupResourcesInUse, value_real(figures->in_use));
        Value key = policy->group_sort ? eval_expr(&negotiation->engine->eval, policy->group_sort,
                                                   &ad.record, NULL)
                                       : value_undefined();
        rounds->members[id].sort_key = value_number_or(key, FLT_MAX);
    }
    if (policy->groups[ROOT_GROUP].autoregroup)
        rounds->members[ROOT_GROUP].sort_key = INFINITY;
    qsort(rounds->order, policy->group_count, sizeof *rounds->order, compare_members);
}

// `progress` goes from 0 to 1 over the steps of GROUP_QUOTA_ROUND_ROBIN_RATE.
static void give_turn(Rounds *rounds, Member *member, double progress)
{
    Negotiation *negotiation = rounds->negotiation;
    const NegotiatorPolicy *policy = negotiation->policy;
    const GroupFigures *figures = &negotiation->quotas.figures[member->id];
    if (!member->submitters.count)
        return;
    double target = fmax(figures->allocated, figures->quota);
    bool below_target = target > member->used;
    if (below_target)
        target = fmin(member->used + (target - member->used) * progress, target);
    if (!policy->use_slot_weights)
        target = floor(target);
    // The fraction is lost on the way to the pie.
    target = (double)whole_number(
        quotas_enforce(&negotiation->quotas, member->id, member->used, target));
    // When no group is short of its allocation, HTCondor divides zero by zero for one that is
    // below its quota, and the group gets no share.
    if (below_target && isnan(progress))
        target = 0;
    bool skipped = figures->allocated <= 0 ||
                   (member->used >= figures->allocated && !policy->consider_preemption);

    Event event = engine_event(negotiation->engine, EVENT_GROUP, NO_ID, NO_ID);
    event.group = policy->groups[member->id].name;
    event.round = rounds->round;
    event.limit = skipped ? 0 : target;
    event.in_use = figures->in_use;
    event.quota = figures->quota;
    event.allocated = figures->allocated;
    event.block = skipped ? BLOCK_SHARE : BLOCK_NONE;
    engine_emit(negotiation->engine, &event);
    bool regrouping = member->id == ROOT_GROUP && policy->groups[ROOT_GROUP].autoregroup;
    if (!skipped)
        pie_divide(negotiation, &member->submitters, regrouping ? NO_ID : member->id, target);
}

static void give_turns(Rounds *rounds)
{
    const NegotiatorPolicy *policy = rounds->negotiation->policy;
    double widest_gap = 0;
    for (Id id = 0; id < policy->group_count; id++) {
        const GroupFigures *figures = &rounds->negotiation->quotas.figures[id];
        double target = policy->any_surplus ? figures->allocated : figures->quota;
        widest_gap = fmax(widest_gap, target - rounds->members[id].used);
    }
    double reached = 0;
    do {
        reached = fmin(reached + policy->round_robin_rate, widest_gap);
        for (size_t i = 0; i < policy->group_count; i++)
            give_turn(rounds, rounds->order[i], reached / widest_gap);
    } while (reached < widest_gap &&
             !progress_cancelled(rounds->negotiation->engine->options.progress));
}

// A group that could not use its allocation asks only for what it has, which frees the rest for
// the next round. Returns whether every group used its allocation.
static bool close_round(Rounds *rounds)
{
    const Quotas *quotas = &rounds->negotiation->quotas;
    double allocated = 0, used = 0;
    for (Id id = 0; id < quotas->policy->group_count; id++) {
        const GroupFigures *figures = &quotas->figures[id];
        double *wanted = &quotas->claimants[id].wanted;
        rounds->members[id].used = figures->in_use;
        *wanted =
            figures->in_use < figures->allocated ? figures->in_use : *wanted + figures->allocated;
        allocated += figures->allocated;
        used += fmin(figures->in_use, figures->allocated);
    }
    return used >= allocated;
}

static void remember_groups(const Negotiation *negotiation)
{
    Pool *pool = negotiation->engine->pool;
    const Quotas *quotas = &negotiation->quotas;
    pool->groups.count = 0;
    for (Id id = 0; id < quotas->policy->group_count; id++) {
        const Claimant *claimant = &quotas->claimants[id];
        bool content = claimant->had_turn || claimant->wanted <= 0;
        vec_push(&pool->groups,
                 (GroupMemory){quotas->policy->groups[id].name, quotas->figures[id].quota,
                               content ? pool->now : claimant->served});
    }
}

static void negotiate(Negotiation *negotiation)
{
    const NegotiatorPolicy *policy = negotiation->policy;
    Rounds rounds = {.negotiation = negotiation};
    enrol(&rounds);
    if (policy->group_count == 1) {
        pie_divide(negotiation, &rounds.members[ROOT_GROUP].submitters, NO_ID, INT_MAX);
    } else {
        do {
            rounds.round++;
            quotas_allocate(&negotiation->quotas);
            sort_groups(&rounds);
            give_turns(&rounds);
        } while (!close_round(&rounds) && rounds.round + 1 <= policy->allocation_rounds);
        remember_groups(negotiation);
    }
    for (Id id = 0; id < policy->group_count; id++)
        vec_free(&rounds.members[id].submitters);
}

static bool usage_of(const void *books, const char *user, bool of_group, double *usage)
{
    const Ledger *ledger = books;
    Id account = pool_find_account(ledger->pool, user);
    Id group =
        of_group ? policy_group_of(ledger->policy, user) : policy_find_group(ledger->policy, user);
    if (group != NO_ID)
        *usage = ledger->census.groups.at[group].in_use;
    else
        *usage = account == NO_ID ? 0 : ledger->census.accounts.at[account].in_use;
    return !of_group || ledger->policy->group_count > 1;
}

static void open_cycle(Negotiation *negotiation, Engine *engine)
{
    *negotiation = (Negotiation){engine, .policy = engine->pool->policy->negotiator};
    Eval *eval = engine_eval(engine, &negotiation->policy->daemon);
    Ledger *ledger = &negotiation->ledger;
    negotiation->view = *engine->pool;
    ledger_open(ledger, &negotiation->view, eval);
    book_slots(ledger, engine->pool);
    eval->usage_of = usage_of;
    eval->accountant = ledger;
    negotiation->quotas = quotas_assign(ledger);
    Offers *offers = &negotiation->offers;
    offers_collect(offers, engine, ledger);
    negotiation->offers_left = offers->all.count;
    matcher_init(&negotiation->matcher, offers);
    negotiation->merged = offers_new_set(offers);
    negotiation->promised = arena_new(&ledger->arena, bool, engine->pool->slots.count);
    negotiation->rank_above = expr_parse(store_lasting(), "MY.Rank > MY.CurrentRank", NULL);
    negotiation->rank_no_less = expr_parse(store_lasting(), "MY.Rank >= MY.CurrentRank", NULL);
    negotiation->own_rank = expr_parse(store_lasting(), "MY.Rank", NULL);
    negotiation->own_requirements = expr_parse(store_lasting(), "MY.Requirements", NULL);
    negotiation->consumption[RESOURCE_CPUS] =
        expr_parse(store_lasting(), "MY.ConsumptionCpus", NULL);
    negotiation->consumption[RESOURCE_MEMORY] =
        expr_parse(store_lasting(), "MY.ConsumptionMemory", NULL);
    negotiation->consumption[RESOURCE_DISK] =
        expr_parse(store_lasting(), "MY.ConsumptionDisk", NULL);
    engine->negotiation = negotiation;
}

// A factor, once the accountant has needed it, is kept whatever the config later says.
static void close_cycle(Negotiation *negotiation)
{
    Engine *engine = negotiation->engine;
    book_accounts(&negotiation->ledger, engine->pool);
    for (Id id = 0; id < negotiation->ledger.census.accounts.count; id++) {
        const AccountFigures *figures = &negotiation->ledger.census.accounts.at[id];
        if (figures->demand > 0 || figures->in_use > 0)
            engine->pool->accounts.at[id].factor = figures->factor;
    }
    engine->negotiation = NULL;
    engine->eval.usage_of = NULL;
    ranking_free(&negotiation->shortlist.ranking);
    vec_free(&negotiation->sieve.words);
    slot_clauses_free(&negotiation->slot_clauses);
    matcher_free(&negotiation->matcher);
    offers_free(&negotiation->offers);
    ledger_close(&negotiation->ledger);
}

void negotiator_run(Engine *engine)
{
    accounts_decay(engine->pool);
    Negotiation negotiation;
    open_cycle(&negotiation, engine);
    Event event = engine_event(engine, EVENT_CYCLE, NO_ID, NO_ID);
    event.limit = negotiation.ledger.census.pool_weight;
    event.count = negotiation.offers.all.count;
    engine_emit(engine, &event);
    negotiate(&negotiation);
    close_cycle(&negotiation);
}
