// Rules on what policy reads from the pool's slots and jobs.
#include "core/base/hash.h"
#include "core/plan/lint_parts.h"

enum { MOST_JOBS_SAMPLED = 20000, TOO_MANY_CLASSES = 1000 };

// An expression that sees a slot as MY and a job as TARGET.
typedef struct {
    const char *knob;
    const Expr *expr;
    const Macro *macro;
    Id slot;          // one that has it; NO_ID for the negotiator's, which sees them all
    bool sees_claims; // and so attributes that only a claim or a cycle brings
} Policed;

typedef void Inspector(Lint *lint, const Policed *policed);

static void inspect_slot(Lint *lint, Id id, Inspector *inspect)
{
    static const struct {
        const char *knob;
        Name name;
    } attributes[] = {{"START", NAME_Start},
                      {"RANK", NAME_Rank},
                      {"PREEMPT", NAME_PREEMPT},
                      {"SUSPEND", NAME_SUSPEND}};
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        Name name = attributes[i].name;
        Policed policed = {attributes[i].knob, lint_slot_expr(lint, id, name), NULL, id,
                           name != NAME_Start && name != NAME_Rank};
        if (!policed.expr)
            continue;
        policed.macro = lint_slot_macro(lint, &lint->pool->slots.at[id], policed.knob);
        inspect(lint, &policed);
    }
}

static void inspect_negotiator(Lint *lint, Inspector *inspect)
{
    const NegotiatorPolicy *policy = lint->pool->policy->negotiator;
    Policed all[] = {{"PREEMPTION_REQUIREMENTS", .expr = policy->preemption_requirements},
                     {"PREEMPTION_RANK", .expr = policy->preemption_rank},
                     {"NEGOTIATOR_PRE_JOB_RANK", .expr = policy->pre_job_rank},
                     {"NEGOTIATOR_POST_JOB_RANK", .expr = policy->post_job_rank},
                     {"NEGOTIATOR_SLOT_CONSTRAINT", .expr = policy->slot_constraint}};
    for (Policed *policed = all; policed < all + COUNT_OF(all); policed++) {
        *policed =
            (Policed){policed->knob, policed->expr, lint_macro(lint, policed->knob), NO_ID, true};
        if (policed->expr && policed->macro && lint->pool->machines.count)
            inspect(lint, policed);
    }
}

static bool has(Lint *lint, const Record *record, Name name)
{
    Value value;
    return record->find(record, name, &lint->eval.scratch, &value);
}

static bool some_job_has(Lint *lint, Name name)
{
    for (Id id = 0; id < lint->pool->jobs.count; id++) {
        JobRecord job = job_record(lint->pool, id);
        if (job.job->status != JOB_GONE && has(lint, &job.record, name))
            return true;
    }
    return false;
}

static bool some_slot_has(Lint *lint, Name name)
{
    for (Id id = 0; id < lint->pool->slots.count; id++) {
        SlotRecord slot = slot_record_internal(lint->pool, id, &lint->eval);
        if (slot.slot->kind != SLOT_GONE && has(lint, &slot.record, name))
            return true;
    }
    return false;
}

// Attributes that a pool has only while jobs run, or only inside the negotiator.
static bool comes_later(Lint *lint, Name name)
{
    Strings copied = {0};
    config_list(lint->site->config, DAEMON_STARTD, "SYSTEM_STARTD_JOB_ATTRS", &lint->arena,
                &copied);
    config_list(lint->site->config, DAEMON_STARTD, "STARTD_JOB_ATTRS", &lint->arena, &copied);
    bool later = name < KNOWN_NAME_COUNT || strings_have_nocase(&copied, name_text(name));
    vec_free(&copied);
    return later;
}

// slot2_AccountingGroup is there only while that slot is claimed.
static bool is_shared(const Lint *lint, const Policed *policed, Name name)
{
    const char *rest = strrchr(name_text(name), '_');
    return policed->slot != NO_ID && rest &&
           ids_have(&lint->pool->policy->startds.at[lint->machine]->shared_attributes,
                    name_of(rest + 1));
}

static bool is_absent(Lint *lint, const Policed *policed, Reference reference)
{
    if (is_shared(lint, policed, reference.name))
        return false;
    bool added;
    uint64_t key = hash_mix(reference.name, reference.scope * 2 + policed->sees_claims);
    MapEntry *entry = map_insert(&lint->seen, key, &added);
    if (added)
        entry->number = !(policed->sees_claims && comes_later(lint, reference.name)) &&
                        (reference.scope == SCOPE_TARGET || !some_slot_has(lint, reference.name)) &&
                        (reference.scope == SCOPE_MY ||
                         (lint->jobs.count && !some_job_has(lint, reference.name)));
    return entry->number;
}

// Gives a number for each attribute that is missing now but may come, so that it hides nothing.
typedef struct {
    Record record;
    const Record *base;
    Lint *lint;
} Hopeful;

static bool find_hopefully(const Record *record, Name name, Arena *scratch, Value *value)
{
    const Hopeful *hopeful = (const Hopeful *)record;
    if (hopeful->base->find(hopeful->base, name, scratch, value))
        return true;
    *value = value_integer(1);
    return comes_later(hopeful->lint, name);
}

static bool is_undefined_on(Lint *lint, const Policed *policed, const Expr *clause, Id id,
                            Id job_id)
{
    SlotRecord slot = slot_record_internal(lint->pool, id, &lint->eval);
    JobRecord job = job_id == NO_ID ? (JobRecord){0} : job_record(lint->pool, job_id);
    Hopeful hopeful = {{find_hopefully}, &slot.record, lint};
    return eval_expr(&lint->eval, clause, policed->sees_claims ? &hopeful.record : &slot.record,
                     job_id == NO_ID ? NULL : &job.record)
               .type == VALUE_UNDEFINED;
}

static bool is_always_undefined(Lint *lint, const Policed *policed, const Expr *clause)
{
    const Pool *pool = lint->pool;
    Id slot = policed->slot == NO_ID ? pool->machines.at[0].first_slot : policed->slot;
    Id job = lint->jobs.count ? lint->jobs.at[0] : NO_ID;
    bool undefined = is_undefined_on(lint, policed, clause, slot, job);
    for (size_t i = 1; undefined && i < lint->jobs.count; i++)
        undefined = is_undefined_on(lint, policed, clause, slot, lint->jobs.at[i]);
    for (Id id = 0; undefined && policed->slot == NO_ID && id < pool->slots.count; id++)
        undefined =
            pool->slots.at[id].kind == SLOT_GONE || is_undefined_on(lint, policed, clause, id, job);
    return undefined;
}

static void check_clause(Lint *lint, const Policed *policed, const Expr *clause)
{
    static const char *const holders[] = {
        [SCOPE_EITHER] = "slot or job", [SCOPE_MY] = "slot", [SCOPE_TARGET] = "job"};
    References references = {0};
    expr_references(clause, &references);
    const Reference *absent = NULL;
    vec_each(reference, &references)
        absent = !absent && is_absent(lint, policed, *reference) ? reference : absent;
    if (absent && is_always_undefined(lint, policed, clause)) {
        Text text = {0};
        expr_unparse(clause, &text);
        lint_report(lint, policed->macro,
                    lint_text(lint, "In %s, %s is always undefined: no %s has %s.", policed->knob,
                              text_string(&text), holders[absent->scope], name_text(absent->name)),
                    "Check the name, and whether it is MY's or TARGET's. If it may be missing, use "
                    "=?= or ?:.");
        text_free(&text);
    }
    vec_free(&references);
}

static void check_defined(Lint *lint, const Policed *policed)
{
    Exprs clauses = {0};
    expr_conjuncts(policed->expr, &clauses);
    vec_each(clause, &clauses)
        check_clause(lint, policed, *clause);
    vec_free(&clauses);
}

static void check_slot_defined(Lint *lint, Id slot)
{
    inspect_slot(lint, slot, check_defined);
}

void lint_always_undefined(Lint *lint)
{
    if (lint->site->daemon == DAEMON_NEGOTIATOR)
        inspect_negotiator(lint, check_defined);
    else
        lint_each_slot(lint, check_slot_defined);
}

// Among the idle jobs, or an even sample of them, and no further than is too many.
static size_t count_values(Lint *lint, Name name)
{
    const Pool *pool = lint->pool;
    Map values = {0};
    for (size_t id = 0; id < pool->jobs.count && values.count < TOO_MANY_CLASSES;
         id += 1 + pool->jobs.count / MOST_JOBS_SAMPLED) {
        JobRecord job = job_record(pool, (Id)id);
        Value value;
        if (job.job->status == JOB_IDLE &&
            job.record.find(&job.record, name, &lint->eval.scratch, &value))
            map_insert(&values, value_hash(value), NULL);
    }
    size_t count = values.count;
    map_free(&values);
    return count;
}

static bool splits_jobs(Lint *lint, Name name)
{
    bool added;
    MapEntry *entry = map_insert(&lint->seen, name, &added);
    if (added)
        entry->number =
            !strings_have_nocase(&lint->pool->policy->negotiator->insignificant, name_text(name)) &&
            count_values(lint, name) >= TOO_MANY_CLASSES;
    return entry->number;
}

// The negotiator never sees a slot's PREEMPT or SUSPEND.
static void check_classes(Lint *lint, const Policed *policed)
{
    if (policed->slot != NO_ID && policed->sees_claims)
        return;
    References references = {0};
    expr_references(policed->expr, &references);
    vec_each(reference, &references) {
        const char *name = name_text(reference->name);
        if (reference->scope != SCOPE_MY && splits_jobs(lint, reference->name))
            lint_report(
                lint, policed->macro,
                lint_text(lint, "%s reads %s, which splits the idle jobs into %d classes or more.",
                          policed->knob, name, TOO_MANY_CLASSES),
                lint_text(lint,
                          "Read a coarser attribute, or round this one with SCHEDD_ROUND_ATTR_%s.",
                          name));
    }
    vec_free(&references);
}

static void check_slot_classes(Lint *lint, Id slot)
{
    inspect_slot(lint, slot, check_classes);
}

void lint_split_classes(Lint *lint)
{
    if (lint->pool->jobs.count < TOO_MANY_CLASSES)
        return;
    if (lint->site->daemon == DAEMON_NEGOTIATOR)
        inspect_negotiator(lint, check_classes);
    else
        lint_each_slot(lint, check_slot_classes);
}
