// Takes the slots away from one request, an obstacle at a time, until none is left.
#include "core/base/bitset.h"
#include "core/plan/why_rehearsal.h"
#include "core/sched/merger.h"

typedef struct {
    Rehearsal *rehearsal;
    Negotiation *negotiation;
    const Offers *offers;
    Diagnosis *diagnosis;
    uint64_t *set;  // the offers that are left
    uint64_t *kept; // the same, until a test takes some away
    size_t left;
} Funnel;

#define each_word(word, funnel) for (size_t word = 0; (word) < (funnel)->offers->words; (word)++)

static void bind(Funnel *funnel, Obstacle obstacle, const Expr *clause)
{
    Diagnosis *diagnosis = funnel->diagnosis;
    diagnosis->obstacle = obstacle;
    diagnosis->clause = clause;
    if (funnel->rehearsal->focus.brief)
        return;
    double most_free = -1;
    bitset_each(offer, funnel->set, funnel->offers->words) {
        Id id = funnel->offers->all.at[offer].slot;
        const Slot *slot = engine_slot(funnel->offers->engine, id);
        double cores = slot->amounts.of[RESOURCE_CPUS], unused = slot_is_claimed(slot) ? 0 : cores;
        diagnosis->capacity += cores;
        if (unused > most_free) {
            most_free = unused;
            diagnosis->slot = id;
        }
    }
}

// Idle cores are what makes an admin ask, so what keeps the job from them is told.
static void count_idle_cores(Funnel *funnel)
{
    each_word(word, funnel) {
        word_each(bit, funnel->set[word] & ~funnel->kept[word] & ~funnel->offers->held[word]) {
            const Slot *slot =
                offers_slot(funnel->offers, funnel->offers->all.at[word * 64 + bit].slot);
            funnel->diagnosis->refused_cores +=
                slot->backfill ? 0 : slot->amounts.of[RESOURCE_CPUS];
        }
    }
}

// Blames the obstacle for what is no longer in `kept`.
static void step(Funnel *funnel, Obstacle obstacle, const Expr *clause)
{
    size_t left = bitset_count(funnel->kept, funnel->offers->words);
    bool is_jobs_own = obstacle == OBSTACLE_REQUIREMENTS && funnel->left;
    if (left == funnel->left && !is_jobs_own)
        return;
    if (!left)
        bind(funnel, obstacle, clause);
    if (!funnel->rehearsal->focus.brief && obstacle == OBSTACLE_START)
        count_idle_cores(funnel);
    if (!funnel->rehearsal->focus.brief)
        vec_push(&funnel->diagnosis->steps, (Step){obstacle, clause, funnel->left - left, left});
    funnel->left = left;
    each_word(word, funnel)
        funnel->set[word] = funnel->kept[word];
}

static void drop(Funnel *funnel, Obstacle obstacle, const uint64_t *dropped)
{
    each_word(word, funnel)
        funnel->kept[word] &= ~dropped[word];
    step(funnel, obstacle, NULL);
}

// `spared` may be NULL.
static void drop_all_but(Funnel *funnel, Obstacle obstacle, const uint64_t *spared)
{
    each_word(word, funnel)
        funnel->kept[word] &= spared ? spared[word] : 0;
    step(funnel, obstacle, NULL);
}

// What the sieve let through stays, as where a consumption policy replaces the requests.
static void step_clause(Funnel *funnel, Obstacle obstacle, const Expr *clause, Side side)
{
    const uint64_t *roomy =
        obstacle == OBSTACLE_SIZE ? sizes_pass_when_empty(funnel->rehearsal, clause, side) : NULL;
    each_word(word, funnel)
        funnel->kept[word] |=
            funnel->set[word] & (funnel->rehearsal->fitting[word] | (roomy ? roomy[word] : 0));
    step(funnel, obstacle, clause);
}

static bool is_about_size(Obstacle obstacle)
{
    return obstacle == OBSTACLE_SIZE || obstacle == OBSTACLE_ROOM;
}

static void test_job_clauses(Funnel *funnel, Obstacle obstacle)
{
    Matcher *matcher = &funnel->negotiation->matcher;
    Engine *engine = funnel->negotiation->engine;
    Value value;
    if (!matcher->job->find(matcher->job, NAME_Requirements, &engine->eval.scratch, &value))
        value = value_undefined();
    if (value.type != VALUE_EXPR) {
        if (!value_is_true(value))
            drop_all_but(funnel, obstacle, NULL);
        return;
    }
    const Reads *reads = reads_of(&engine->reads, value.expr);
    for (size_t i = 0; funnel->left && i < reads->clause_count; i++) {
        const Expr *clause = reads->clauses[i];
        if (sizes_is_clause(funnel->rehearsal, clause, SIDE_JOB) != is_about_size(obstacle))
            continue;
        matcher_keep(matcher, clause, SIDE_JOB, funnel->kept);
        step_clause(funnel, obstacle, clause, SIDE_JOB);
        if (!funnel->left)
            funnel->diagnosis->too_costly = matcher->credit.is_spent;
    }
}

static bool belongs_to(Funnel *funnel, const Expr *clause, Obstacle obstacle)
{
    if (!clause)
        return obstacle == OBSTACLE_UNAVAILABLE;
    return sizes_is_clause(funnel->rehearsal, clause, SIDE_SLOT) ? is_about_size(obstacle)
                                                                 : obstacle == OBSTACLE_START;
}

static void test_slot_clauses(Funnel *funnel, Obstacle obstacle)
{
    Matcher *matcher = &funnel->negotiation->matcher;
    SlotClauses *clauses = negotiation_slot_clauses(funnel->negotiation);
    for (Id id = 0; funnel->left && id < clauses->all.count; id++) {
        const Expr *clause = clauses->all.at[id].test.expr;
        if (belongs_to(funnel, clause, obstacle) &&
            slot_clause_apply(matcher, clauses, id, funnel->kept))
            step_clause(funnel, obstacle, clause, SIDE_SLOT);
    }
}

static bool adds_up(const Needs *needs)
{
    bool scattered = false;
    vec_each(need, needs) {
        if (need->total < need->asked)
            return false;
        scattered |= need->nearest < need->asked;
    }
    return scattered;
}

static void test_size(Funnel *funnel, Obstacle obstacle)
{
    if (!funnel->left)
        return;
    Rehearsal *rehearsal = funnel->rehearsal;
    Diagnosis *diagnosis = funnel->diagnosis;
    bool when_empty = obstacle == OBSTACLE_SIZE;
    each_word(word, funnel)
        rehearsal->others[word] = funnel->set[word];
    test_job_clauses(funnel, obstacle);
    test_slot_clauses(funnel, obstacle);
    if (!when_empty)
        drop_all_but(funnel, obstacle, rehearsal->fitting);
    if (when_empty && funnel->left)
        return;
    diagnosis->needs = sizes_compare(rehearsal, rehearsal->others, when_empty);
    if (diagnosis->obstacle == OBSTACLE_ROOM && adds_up(&diagnosis->needs))
        diagnosis->obstacle = OBSTACLE_FRAGMENTATION;
}

static void test_match(Funnel *funnel)
{
    const Rehearsal *rehearsal = funnel->rehearsal;
    bool any = false;
    each_word(word, funnel)
        any |= (funnel->set[word] & rehearsal->fitting[word] & ~rehearsal->hidden[word]) != 0;
    if (any && rehearsal->focus.brief) {
        drop(funnel, OBSTACLE_SLOT_CONSTRAINT, rehearsal->hidden);
        drop_all_but(funnel, OBSTACLE_ROOM, rehearsal->fitting);
        return;
    }
    test_job_clauses(funnel, OBSTACLE_REQUIREMENTS);
    test_size(funnel, OBSTACLE_SIZE);
    test_slot_clauses(funnel, OBSTACLE_START);
    test_slot_clauses(funnel, OBSTACLE_UNAVAILABLE);
    drop(funnel, OBSTACLE_SLOT_CONSTRAINT, rehearsal->hidden);
    test_size(funnel, OBSTACLE_ROOM);
}

static void test_own_claims(Funnel *funnel)
{
    Negotiation *negotiation = funnel->negotiation;
    uint64_t *own = funnel->rehearsal->others;
    bitset_minus(own, offers_held_by(&negotiation->offers, negotiation->turn->submitter->account),
                 funnel->rehearsal->by_entry[ENTRY_BY_RANK], funnel->offers->words);
    drop(funnel, OBSTACLE_OWN_CLAIMS, own);
}

static void note_limit(Diagnosis *diagnosis, const LimitFigures *limit, double amount)
{
    vec_each(known, &diagnosis->limits)
        if (known->name == limit->name)
            return;
    if (!diagnosis->limits.count)
        diagnosis->limit_amount = amount;
    vec_push(&diagnosis->limits, *limit);
}

// Returns whether any of the limits is reached. `slot` may be NULL.
static bool note_limits(Funnel *funnel, const Record *slot)
{
    Negotiation *negotiation = funnel->negotiation;
    Ledger *ledger = &negotiation->ledger;
    const char *limits = limits_on(&negotiation->engine->eval, negotiation->matcher.job, slot);
    LimitUses uses = ledger_limits(ledger, limits);
    vec_each(use, &uses) {
        const LimitFigures *limit = &ledger->census.limits.at[use->limit];
        if (limit->in_use + use->amount > limit->size)
            note_limit(funnel->diagnosis, limit, use->amount);
    }
    return ledger_limit_reached(ledger, limits) != NULL;
}

static void test_limits(Funnel *funnel)
{
    if (!funnel->negotiation->request->limits_vary) {
        if (note_limits(funnel, NULL))
            drop_all_but(funnel, OBSTACLE_LIMIT, NULL);
        return;
    }
    bitset_each(offer, funnel->kept, funnel->offers->words) {
        OfferRecord slot = offer_record(funnel->offers, (Id)offer);
        if (note_limits(funnel, &slot.record))
            bitset_remove(funnel->kept, offer);
    }
    step(funnel, OBSTACLE_LIMIT, NULL);
}

// A quota keeps a submitter from free slots, and a share from all but those that RANK gives it.
static void test_turns(Funnel *funnel)
{
    const Negotiation *negotiation = funnel->negotiation;
    const Inquiry *inquiry = funnel->rehearsal->inquiry;
    Diagnosis *diagnosis = funnel->diagnosis;
    const Account *account =
        &negotiation->engine->pool->accounts.at[negotiation->turn->submitter->account];
    const Group *group = &negotiation->policy->groups[diagnosis->group];
    Turns own = inquiry_turns(inquiry, account->name, false),
          groups = inquiry_turns(inquiry, group->name, true);
    bool regrouped = group->autoregroup && own.limit > 0;
    diagnosis->at_ceiling =
        own.at_ceiling ||
        (account->ceiling >= 0 && diagnosis->account_figures.in_use >= account->ceiling);
    diagnosis->at_quota = negotiation->policy->group_count > 1 && !regrouped &&
                          diagnosis->group_figures.in_use >= groups.limit;
    diagnosis->at_share = own.limit <= 0 && !own.at_ceiling;
    const uint64_t *by_rank = own.had_turn ? funnel->rehearsal->by_entry[ENTRY_BY_RANK] : NULL;
    if (diagnosis->at_ceiling)
        drop_all_but(funnel, OBSTACLE_CEILING, NULL);
    if (diagnosis->at_quota && !diagnosis->at_share)
        drop(funnel, OBSTACLE_QUOTA, funnel->rehearsal->by_entry[ENTRY_FREE]);
    if (diagnosis->at_share)
        drop_all_but(funnel, diagnosis->at_quota ? OBSTACLE_QUOTA : OBSTACLE_SHARE, by_rank);
}

static void test_preemption(Funnel *funnel)
{
    Negotiation *negotiation = funnel->negotiation;
    const NegotiatorPolicy *policy = negotiation->policy;
    uint64_t *const *sets = funnel->rehearsal->by_entry, *allowed = funnel->rehearsal->others;
    if (!policy->consider_preemption) {
        drop(funnel, OBSTACLE_NO_PREEMPTION, funnel->rehearsal->withheld);
        return;
    }
    each_word(word, funnel)
        allowed[word] = funnel->set[word] & (sets[ENTRY_FREE][word] | sets[ENTRY_BY_RANK][word] |
                                             sets[ENTRY_BY_PRIORITY][word]);
    const Reads *reads = policy->preemption_requirements ? reads_of(&negotiation->engine->reads,
                                                                    policy->preemption_requirements)
                                                         : NULL;
    for (size_t i = 0; reads && funnel->left && i < reads->clause_count; i++) {
        matcher_keep(&negotiation->matcher, reads->clauses[i], SIDE_SLOT, funnel->kept);
        each_word(word, funnel)
            funnel->kept[word] |= allowed[word];
        step(funnel, OBSTACLE_PREEMPTION, reads->clauses[i]);
    }
    drop_all_but(funnel, OBSTACLE_RANK, allowed);
    drop(funnel, OBSTACLE_RETIREMENT, funnel->rehearsal->withheld);
}

// Some slot would do, so the match must have gone astray in the last cycle.
static void blame_last_cycle(Funnel *funnel)
{
    const Inquiry *inquiry = funnel->rehearsal->inquiry;
    const Pool *pool = inquiry->future.pool;
    Diagnosis *diagnosis = funnel->diagnosis;
    const Job *job = &pool->jobs.at[diagnosis->job];
    diagnosis->refusal = inquiry_refusal(inquiry, job);
    Obstacle obstacle = OBSTACLE_OTHERS_FIRST;
    if (diagnosis->refusal)
        obstacle = OBSTACLE_REFUSED;
    else if (!inquiry->future.settled)
        obstacle = OBSTACLE_LATER;
    else if (inquiry_turns(inquiry, pool->accounts.at[job->account].name, false).matched)
        obstacle = OBSTACLE_OWN_MATCHES;
    drop_all_but(funnel, obstacle, NULL);
}

// Offers that would take in dynamic slots count as fitting, and are then put back as they were.
static void run_sieve(Funnel *funnel)
{
    Negotiation *negotiation = funnel->negotiation;
    Sieve *sieve = &negotiation->sieve;
    Rehearsal *rehearsal = funnel->rehearsal;
    sieve_run(negotiation, negotiation->turn, sieve);
    if (negotiation->policy->consider_preemption)
        funnel->diagnosis->protected_slots = sieve->protected_count;
    each_word(word, funnel)
        rehearsal->fitting[word] = negotiation->merged[word];
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++) {
        each_word(word, funnel)
            rehearsal->by_entry[entry][word] = 0;
        vec_each(sifted, &sieve->words)
            rehearsal->by_entry[entry][sifted->word] = sifted->by_entry[entry];
    }
    vec_each(sifted, &sieve->words)
        rehearsal->fitting[sifted->word] |= sifted->matched;
    if (!bitset_is_empty(negotiation->merged, funnel->offers->words))
        memset(negotiation->promised, 0, negotiation->engine->pool->slots.count);
    mergers_undo(negotiation);
}

void funnel_run(Rehearsal *rehearsal, Diagnosis *diagnosis)
{
    Negotiation *negotiation = rehearsal->negotiation;
    const Offers *offers = &negotiation->offers;
    Funnel funnel = {rehearsal, negotiation,    offers,
                     diagnosis, rehearsal->set, .kept = rehearsal->kept};
    each_word(word, &funnel)
        funnel.kept[word] = funnel.set[word] = offers->available[word];
    diagnosis->slot_count = funnel.left = bitset_count(funnel.set, offers->words);
    diagnosis->obstacle = OBSTACLE_UNAVAILABLE; // stands if the pool has no slots
    run_sieve(&funnel);
    test_match(&funnel);
    test_own_claims(&funnel);
    test_limits(&funnel);
    test_turns(&funnel);
    test_preemption(&funnel);
    if (funnel.left)
        blame_last_cycle(&funnel);
}
