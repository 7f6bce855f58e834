// Rules on machines' RANK, which is tried on the jobs in the queues.
#include "core/base/hash.h"
#include "core/plan/lint_parts.h"
#include "core/pool/ad_fields.h"

// The ranks that one machine's RANK gives to Lint.jobs.
static const double *ranks_on(Lint *lint, Id id)
{
    const Expr *rank = lint_slot_expr(lint, id, NAME_Rank);
    if (!rank || !lint->jobs.count || !lint->pool->policy->negotiator->consider_preemption)
        return NULL;
    SlotRecord slot = slot_record_internal(lint->pool, id, &lint->eval);
    References references = {0};
    unsigned flags = expr_references(rank, &references);
    uint64_t key = expr_hash(rank);
    vec_each(reference, &references) {
        Value value;
        if (reference->scope != SCOPE_TARGET &&
            slot.record.find(&slot.record, reference->name, &lint->eval.scratch, &value))
            key = hash_mix(key, value_hash(value));
    }
    vec_free(&references);
    if (flags & (EXPR_READS_CLOCK | EXPR_IS_RANDOM))
        return NULL;
    MapEntry *known = map_insert(&lint->ranks, key, NULL);
    if (known->pointer)
        return known->pointer;
    double *ranks = known->pointer = arena_new(&lint->kept, double, lint->jobs.count);
    for (size_t i = 0; i < lint->jobs.count; i++) {
        JobRecord job = job_record(lint->pool, lint->jobs.at[i]);
        ranks[i] = value_number_or(eval_expr(&lint->eval, rank, &slot.record, &job.record), 0);
    }
    return ranks;
}

static const Slot *slot_at(const Lint *lint, Id id)
{
    return &lint->pool->slots.at[id];
}

static Value evaluate(Lint *lint, Id slot, Name name, Id job)
{
    SlotRecord machine = slot_record_internal(lint->pool, slot, &lint->eval);
    JobRecord ad = job_record(lint->pool, job);
    return eval_attribute(&lint->eval, name, &machine.record, &ad.record);
}

static void report(Lint *lint, Id slot, const char *problem, const char *fix)
{
    lint_report(lint, lint_slot_macro(lint, slot_at(lint, slot), "RANK"), problem, fix);
}

// Declares `id` as a static slot, or as each dynamic slot of a partitionable one.
#define each_occupant(id, lint, top) \
    for (Id id = slot_at(lint, top)->kind == SLOT_STATIC ? (top) : slot_at(lint, top)->next; \
         (id) != NO_ID && ((id) == (top) || slot_at(lint, id)->parent == (top)); \
         (id) = slot_at(lint, id)->next)

// What RANK now gives the slot's job, less what it gave at the start.
static double rank_drift(Lint *lint, Id id)
{
    const Slot *slot = slot_at(lint, id);
    if (!slot->activation.active || lint->pool->jobs.at[slot->claim.job].stand_in)
        return 0;
    float now = (float)value_number_or(evaluate(lint, id, NAME_Rank, slot->claim.job), 0);
    return now - (float)slot->claim.rank;
}

static void check_too_low(Lint *lint, Id top)
{
    if (!ranks_on(lint, top))
        return;
    each_occupant(id, lint, top)
        if (rank_drift(lint, id) > 0 &&
            value_is_true(evaluate(lint, id, NAME_Start, slot_at(lint, id)->claim.job)))
            report(
                lint, top, "RANK is higher than it was for jobs that are running.",
                "Drain the machine first, or have START refuse to displace them, as recipe condo "
                "does.");
}

void lint_rank_too_low(Lint *lint)
{
    lint_each_slot(lint, check_too_low);
}

static void check_too_high(Lint *lint, Id top)
{
    const double *ranks = ranks_on(lint, top);
    if (!ranks)
        return;
    each_occupant(id, lint, top) {
        double drift = rank_drift(lint, id), kept = slot_at(lint, id)->claim.rank;
        bool outranked = false;
        for (size_t i = 0; drift < 0 && !outranked && i < lint->jobs.count; i++)
            outranked = ranks[i] > kept + drift && ranks[i] <= kept;
        if (outranked)
            report(lint, top, "RANK is lower than it was for jobs that are running.",
                   "Rank the new owner's jobs above the old RANK's highest value, or drain the "
                   "machine.");
    }
}

void lint_rank_too_high(Lint *lint)
{
    lint_each_slot(lint, check_too_high);
}

static const char *team_of(Lint *lint, size_t place)
{
    return field_interned(&lint->eval, lint->pool->jobs.at[lint->jobs.at[place]].ad,
                          name_of("AcctGroup"));
}

// The one group whose jobs the machine prefers, or NULL.
static const char *favourite(Lint *lint, const double *ranks)
{
    const char *team = NULL;
    for (size_t i = 0; i < lint->jobs.count; i++) {
        if (ranks[i] <= 0)
            continue;
        if (!team_of(lint, i) || (team && team != team_of(lint, i)))
            return NULL;
        team = team_of(lint, i);
    }
    return team;
}

static Strings list_teams(Lint *lint)
{
    Strings teams = {0};
    for (size_t i = 0; i < lint->jobs.count && teams.count <= lint->pool->machines.count; i++)
        if (team_of(lint, i) && !strings_have_nocase(&teams, team_of(lint, i)))
            vec_push(&teams, team_of(lint, i));
    return teams;
}

// The sign of a copy: as many machines with a RANK as there are groups, and all prefer the same.
void lint_rank_copied(Lint *lint)
{
    const Pool *pool = lint->pool;
    if (!lint_is_new(lint, 0))
        return;
    Strings teams = list_teams(lint);
    const char *team = NULL;
    size_t ranked = 0, alike = 0;
    Id last = NO_ID;
    for (Id id = 0; id < pool->machines.count && ranked == alike; id++) {
        const double *ranks = ranks_on(lint, pool->machines.at[id].first_slot);
        if (!ranks)
            continue;
        team = ranked++ ? team : favourite(lint, ranks);
        alike += team && team == favourite(lint, ranks);
        last = id;
    }
    bool copied = ranked > 1 && ranked == alike && ranked == teams.count;
    vec_each(site, &lint->sites) {
        if (!copied || site->policy != &pool->policy->startds.at[last]->daemon)
            continue;
        lint->site = site;
        lint->machine = last;
        report(lint, pool->machines.at[last].first_slot,
               lint_text(lint, "Every machine's RANK prefers %s, and none prefers %s.", team,
                         teams.at[teams.at[0] == team]),
               "If this RANK was copied from another machine, name this one's owner in it.");
        lint->machine = NO_ID;
    }
    vec_free(&teams);
}

static size_t count_grades(const Lint *lint, const double *ranks)
{
    double least = ranks[0], most = ranks[0];
    for (size_t i = 1; i < lint->jobs.count; i++) {
        if (least < most && ranks[i] != least && ranks[i] != most)
            return 3;
        least = ranks[i] < least ? ranks[i] : least;
        most = ranks[i] > most ? ranks[i] : most;
    }
    return least < most ? 2 : 1;
}

// It does no harm where the negotiator or START looks at the job that is running.
static void check_graded(Lint *lint, Id id)
{
    const NegotiatorPolicy *policy = lint->pool->policy->negotiator;
    const double *ranks = ranks_on(lint, id);
    if (!ranks || count_grades(lint, ranks) < 3 ||
        lint_reads(policy->preemption_rank, NAME_CurrentRank) ||
        lint_reads(policy->pre_job_rank, NAME_CurrentRank) ||
        lint_reads(lint_slot_expr(lint, id, NAME_Start), name_of("Activity")))
        return;
    report(lint, id, "RANK sorts the queued jobs into three grades or more.",
           "Use quotas and PREEMPTION_REQUIREMENTS instead; recipe protect writes them.");
}

void lint_rank_graded(Lint *lint)
{
    lint_each_slot(lint, check_graded);
}

static bool fits(Lint *lint, Id slot, Id job)
{
    return value_is_true(evaluate(lint, slot, NAME_WithinResourceLimits, job));
}

// Whether it outranks jobs that, with what is free, have the cores for it, but fits no slot of
// theirs.
static bool is_shut_out(Lint *lint, Id top, Id job, double rank)
{
    double cores = slot_at(lint, top)->amounts.of[RESOURCE_CPUS];
    size_t outranked = 0;
    each_occupant(id, lint, top) {
        if (slot_at(lint, id)->claim.rank >= rank)
            continue;
        if (fits(lint, id, job))
            return false;
        cores += slot_at(lint, id)->amounts.of[RESOURCE_CPUS];
        outranked++;
    }
    return outranked && !fits(lint, top, job) &&
           cores >= field_number(&lint->eval, lint->pool->jobs.at[job].ad, NAME_RequestCpus, 1) &&
           value_is_true(evaluate(lint, top, NAME_Start, job));
}

static void check_fit(Lint *lint, Id top)
{
    if (slot_at(lint, top)->kind != SLOT_PARTITIONABLE ||
        lint->pool->policy->negotiator->pslot_preemption)
        return;
    const double *ranks = ranks_on(lint, top);
    for (size_t i = 0; ranks && i < lint->jobs.count; i++) {
        Id job = lint->jobs.at[i];
        if (ranks[i] > 0 && lint->pool->jobs.at[job].status == JOB_IDLE &&
            is_shut_out(lint, top, job, ranks[i])) {
            report(lint, top,
                   "RANK prefers a waiting job that fits none of the guests' dynamic slots.",
                   "Put guests on a backfill slot; recipe condo --backfill writes it.");
            return;
        }
    }
}

void lint_rank_no_fit(Lint *lint)
{
    lint_each_slot(lint, check_fit);
}
