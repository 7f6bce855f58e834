#include "core/submit/route.h"

struct Route {
    const Ad *ad;
    const Attribute *rules; // all of the ad, sorted by name
    size_t rule_count;
};

// The route's own attributes serve as constants, and hide the job's.
typedef struct {
    Record record;
    const Route *route;
    JobAd *job;
} RouteRecord;

static const Ad *read_ad(const char *text, Store *store, Error *error)
{
    const Expr *expr = expr_parse_new(store, text, error);
    Properties members = {0};
    if (!expr ||
        !(expr_members(expr, &members) || fail(error, "expected an ad, and nothing after it")))
        return NULL;
    AdDraft draft = {.store = store};
    vec_each(member, &members)
        ad_draft_set(&draft, name_of(member->name), member->value);
    vec_free(&members);
    return ad_draft_finish(&draft);
}

const Route *route_read(const char *text, Store *store, Arena *arena, Error *error)
{
    const Ad *ad = read_ad(text, store, error);
    if (!ad)
        return NULL;
    Attributes rules = {0};
    ad_attributes(ad, &rules);
    Route route = {ad, arena_copy(arena, rules.at, rules.count, sizeof *rules.at), rules.count};
    vec_free(&rules);
    return arena_copy(arena, &route, 1, sizeof route);
}

static bool find_in_route(const Record *record, Name name, Arena *scratch, Value *value)
{
    (void)scratch;
    const RouteRecord *scope = (const RouteRecord *)record;
    const Value *constant = ad_find(scope->route->ad, name);
    if (constant)
        *value = *constant;
    return constant || job_ad_find(scope->job, name, value);
}

static Value evaluate(const RouteRecord *scope, Value value)
{
    return submit_evaluate(scope->job->run, value, &scope->record, &scope->job->record);
}

static bool reads_constant(const Route *route, Value value)
{
    References references = {0};
    if (value.type == VALUE_EXPR)
        expr_references(value.expr, &references);
    bool reads = false;
    vec_each(reference, &references)
        reads |= reference->scope != SCOPE_TARGET && ad_find(route->ad, reference->name);
    vec_free(&references);
    return reads;
}

static void run_copy(const RouteRecord *scope, Name name, Value value)
{
    const char *destination = value_string_or(evaluate(scope, value), "");
    if (is_attribute_name(destination))
        job_ad_copy(scope->job, name, name_of(destination));
}

static void run_delete(const RouteRecord *scope, Name name, Value value)
{
    (void)value;
    job_ad_delete(scope->job, name);
}

// The policy's store may not outlive the job's, so the expression is parsed again there.
static void run_set(const RouteRecord *scope, Name name, Value value)
{
    job_ad_set(scope->job, name, submit_reparse(scope->job->run, value));
}

// TARGET is the job only in an expression that reads one of the route's constants.
static void run_eval_set(const RouteRecord *scope, Name name, Value value)
{
    job_ad_set_result(scope->job, name, value,
                      reads_constant(scope->route, value) ? evaluate(scope, value)
                                                          : job_ad_evaluate(scope->job, value));
}

// In the order that they run.
static const struct {
    const char *prefix;
    void (*run)(const RouteRecord *scope, Name name, Value value);
} RULES[] = {
    {"copy_", run_copy}, {"delete_", run_delete}, {"set_", run_set}, {"eval_set_", run_eval_set}};

void route_apply(const Route *route, JobAd *job)
{
    RouteRecord scope = {{find_in_route}, route, job};
    const Value *requirements = ad_find(route->ad, NAME_Requirements);
    if (requirements && !value_is_true(evaluate(&scope, *requirements)))
        return;
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        for (const Attribute *rule = route->rules; rule < route->rules + route->rule_count;
             rule++) {
            const char *name = name_text(rule->name);
            if (string_has_prefix_nocase(name, RULES[i].prefix))
                RULES[i].run(&scope, name_of(name + strlen(RULES[i].prefix)), rule->value);
        }
}
