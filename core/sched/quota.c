#include "core/sched/quota.h"

#include <math.h>

// A subgroup, or the group itself, bidding for surplus.
typedef struct {
    Id group;
    double wanted, stake, won;
    int64_t served;
} Bid;

typedef Vec(Bid) Bids;

#define each_child(child, group) \
    for (Id child = (group)->first_child; (child) < (group)->first_child + (group)->child_count; \
         (child)++)

// Static quotas come first, and dynamic ones divide the rest; either kind is scaled down to fit.
static void assign(const Quotas *quotas, Id id, double amount)
{
    if (amount <= 0)
        return;
    const Group *groups = quotas->policy->groups, *group = &groups[id];
    double static_sum = 0, dynamic_sum = 0, given = 0;
    each_child(child, group)
        *(groups[child].is_static ? &static_sum : &dynamic_sum) += groups[child].quota;
    double for_static = quotas->policy->oversubscription ? static_sum : fmin(static_sum, amount);
    double static_scale = for_static / (static_sum > 0 ? static_sum : 1);
    double dynamic_scale = fmax(amount - for_static, 0) / fmax(dynamic_sum, 1);
    each_child(child, group) {
        double part =
            groups[child].quota * (groups[child].is_static ? static_scale : dynamic_scale);
        assign(quotas, child, part);
        given += part;
    }
    bool keeps_all = quotas->policy->oversubscription && id != ROOT_GROUP;
    quotas->figures[id].subtree_quota = amount;
    quotas->figures[id].quota = keeps_all ? amount : fmax(amount - given, 0);
}

Quotas quotas_assign(Ledger *ledger)
{
    const NegotiatorPolicy *policy = ledger->policy;
    Quotas quotas = {policy, ledger->census.groups.at,
                     arena_new(&ledger->arena, Claimant, policy->group_count), ledger->whole_quota};
    for (Id id = 0; id < policy->group_count; id++) {
        const GroupMemory *memory = pool_group_memory(ledger->pool, policy->groups[id].name);
        quotas.claimants[id].wanted = quotas.figures[id].demand;
        quotas.claimants[id].served = memory ? memory->served : 0;
    }
    assign(&quotas, ROOT_GROUP, quotas.whole);
    return quotas;
}

static Bids collect_bids(const Quotas *quotas, Id id)
{
    const Group *groups = quotas->policy->groups;
    Bids bids = {0};
    each_child(child, &groups[id]) {
        const Claimant *claimant = &quotas->claimants[child];
        if (groups[child].accepts_surplus && claimant->subtree_wanted > 0)
            vec_push(&bids,
                     (Bid){child, claimant->subtree_wanted, quotas->figures[child].subtree_quota, 0,
                           claimant->subtree_served});
    }
    const Claimant *own = &quotas->claimants[id];
    if (own->wanted > 0)
        vec_push(&bids, (Bid){id, own->wanted, quotas->figures[id].quota, 0, own->served});
    return bids;
}

static void award(Bid *bid, double amount)
{
    bid->won += amount;
    bid->wanted -= amount;
}

// Divides by stake, or evenly; what a bid cannot use is divided again. Returns what is left.
static double divide(Bids *bids, double surplus, bool by_stake, double *wanted)
{
    while (surplus > 0) {
        double total = 0, given = 0;
        vec_each(bid, bids)
            total += bid->wanted <= 0 ? 0 : by_stake ? bid->stake : 1;
        if (total <= 0)
            break;
        bool capped = false;
        vec_each(bid, bids) {
            if (bid->wanted <= 0)
                continue;
            double part = surplus * ((by_stake ? bid->stake : 1) / total);
            capped |= part > bid->wanted;
            part = fmin(part, bid->wanted);
            award(bid, part);
            given += part;
        }
        *wanted -= given;
        surplus = capped ? fmax(surplus - given, 0) : 0;
    }
    return surplus;
}

typedef double Distribution(const Quotas *quotas, Id id, double surplus);

// Subgroups pass their winnings down by the same rule. Frees the bids.
static void pay_out(const Quotas *quotas, Id id, Bids *bids, Distribution *distribute)
{
    vec_each(bid, bids) {
        if (bid->group == id) {
            quotas->figures[id].allocated += bid->won;
            quotas->claimants[id].wanted -= bid->won;
        } else if (bid->won > 0) {
            distribute(quotas, bid->group, bid->won);
        }
    }
    vec_free(bids);
}

static double share_surplus(const Quotas *quotas, Id id, double surplus)
{
    double *wanted = &quotas->claimants[id].subtree_wanted;
    if (surplus <= 0 || *wanted <= 0)
        return fmax(surplus, 0);
    Bids bids = collect_bids(quotas, id);
    if (surplus >= *wanted) {
        vec_each(bid, &bids)
            award(bid, bid->wanted);
        surplus -= *wanted;
        *wanted = 0;
    } else {
        surplus = divide(&bids, divide(&bids, surplus, true, wanted), false, wanted);
    }
    pay_out(quotas, id, &bids, share_surplus);
    return surplus;
}

typedef double Gathering(const Quotas *quotas, Id id);

// Adds up what the subgroups have to spare, and notes what they still want.
static double gather(const Quotas *quotas, Id id, double surplus, Gathering *spare)
{
    Claimant *own = &quotas->claimants[id];
    own->subtree_wanted = own->wanted;
    own->subtree_served = own->wanted > 0 ? own->served : INT64_MAX;
    each_child(child, &quotas->policy->groups[id]) {
        surplus += spare(quotas, child);
        const Claimant *claimant = &quotas->claimants[child];
        if (!quotas->policy->groups[child].accepts_surplus)
            continue;
        own->subtree_wanted += claimant->subtree_wanted;
        if (claimant->subtree_wanted > 0 && claimant->subtree_served < own->subtree_served)
            own->subtree_served = claimant->subtree_served;
    }
    return surplus;
}

static double meet_demand(const Quotas *quotas, Id id)
{
    GroupFigures *figures = &quotas->figures[id];
    Claimant *claimant = &quotas->claimants[id];
    figures->allocated = fmin(claimant->wanted, figures->quota);
    claimant->wanted -= figures->allocated;
    claimant->had_turn = false;
    double surplus = gather(quotas, id, figures->quota - figures->allocated, meet_demand);
    return quotas->policy->groups[id].child_count ? share_surplus(quotas, id, surplus) : surplus;
}

static int compare_turns(const void *left, const void *right)
{
    const Bid *a = left, *b = right;
    if (a->served != b->served)
        return COMPARE(a->served, b->served);
    return a->stake != b->stake ? COMPARE(b->stake, a->stake) : COMPARE(b->wanted, a->wanted);
}

// Deals whole slots in turn, first to those who have waited longest.
static double deal_slots(const Quotas *quotas, Id id, double surplus)
{
    double *wanted = &quotas->claimants[id].subtree_wanted;
    *wanted = floor(*wanted);
    if (*wanted <= 0 || surplus < 1)
        return surplus;
    Bids bids = collect_bids(quotas, id);
    vec_sort(&bids, compare_turns);
    for (double bidders = (double)bids.count; surplus >= 1 && *wanted > 0 && bidders > 0;) {
        double hand = fmax(1, floor(surplus / bidders));
        bidders = 0;
        vec_each(bid, &bids) {
            double dealt = fmin(bid->wanted, hand);
            if (dealt <= 0)
                continue;
            award(bid, dealt);
            surplus -= dealt;
            *wanted -= dealt;
            quotas->claimants[bid->group].had_turn = true;
            bidders += bid->wanted > 0;
            if (surplus < hand)
                break;
        }
    }
    pay_out(quotas, id, &bids, deal_slots);
    return surplus;
}

// Without slot weights a fraction of a slot is no use, so fractions are pooled and dealt whole.
static double pool_fractions(const Quotas *quotas, Id id)
{
    GroupFigures *figures = &quotas->figures[id];
    Claimant *claimant = &quotas->claimants[id];
    double fraction = figures->allocated - floor(figures->allocated);
    figures->allocated = round(figures->allocated - fraction);
    claimant->wanted = round(claimant->wanted + fraction);
    double surplus = gather(quotas, id, fraction, pool_fractions);
    return quotas->policy->groups[id].child_count ? deal_slots(quotas, id, surplus) : surplus;
}

void quotas_allocate(const Quotas *quotas)
{
    meet_demand(quotas, ROOT_GROUP);
    if (!quotas->policy->use_slot_weights)
        pool_fractions(quotas, ROOT_GROUP);
    GroupFigures *root = &quotas->figures[ROOT_GROUP];
    if (quotas->policy->groups[ROOT_GROUP].autoregroup)
        root->quota = root->allocated = quotas->whole;
}

static double subtree_use(const Quotas *quotas, Id id)
{
    double use = 0;
    each_child(child, &quotas->policy->groups[id])
        use += subtree_use(quotas, child);
    return use + quotas->figures[id].in_use;
}

double quotas_enforce(const Quotas *quotas, Id id, double used, double target)
{
    if (!quotas->policy->strict_quota)
        return target;
    double more = target - used;
    for (; id != NO_ID; id = quotas->policy->groups[id].parent) {
        const Group *group = &quotas->policy->groups[id];
        double cap = group->is_static ? group->quota : quotas->figures[id].subtree_quota;
        if (!group->accepts_surplus)
            more = fmin(more, fmax(cap - subtree_use(quotas, id), 0));
    }
    return more + used;
}
