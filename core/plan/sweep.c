#include "core/plan/sweep.h"

#include <math.h>
#include <pthread.h>
#include <strings.h>

#include "core/base/parallel.h"

enum { MOST_VALUES_UNASKED = 41, MOST_DECIMALS = 9 };

typedef struct {
    double value;
    int decimals; // as written
} Decimal;

static bool parse_decimal(const char *text, Decimal *decimal)
{
    char *end;
    const char *point = strchr(text, '.');
    *decimal = (Decimal){strtod(text, &end), point ? (int)strlen(point + 1) : 0};
    return end > text && !*end && !text[strspn(text, "+-.0123456789")] &&
           fabs(decimal->value) < 1e15 && decimal->decimals <= MOST_DECIMALS;
}

// The last digit that was written; in a long range, 2, 5, 10, 20... times that.
static double default_step(double span, int decimals)
{
    double step = pow(10, -decimals);
    for (int i = 0; span / step >= MOST_VALUES_UNASKED; i++)
        step *= i % 3 == 1 ? 2.5 : 2;
    return step;
}

static bool add_range(Decimal from, Decimal to, const char *given_step, Arena *arena,
                      Strings *values, Error *error)
{
    int decimals = from.decimals > to.decimals ? from.decimals : to.decimals;
    double span = fabs(to.value - from.value);
    Decimal step = {default_step(span, decimals), decimals};
    if (given_step && (!parse_decimal(given_step, &step) || step.value <= 0))
        return fail(error, "the step %s is not a number above zero", given_step);
    decimals = step.decimals > decimals ? step.decimals : decimals;
    double steps = ceil(span / step.value - 1e-9);
    if (steps >= SWEEP_MOST_VALUES)
        return fail(error, "that is more than %d values; take a larger step", SWEEP_MOST_VALUES);
    for (int i = 0; i < (int)steps; i++)
        vec_push(values,
                 arena_format(arena, "%.*f", decimals,
                              from.value + copysign(i * step.value, to.value - from.value)));
    vec_push(values, arena_format(arena, "%.*f", decimals, to.value));
    return true;
}

bool sweep_values(const char *range, const char *step, Arena *arena, Strings *values, Error *error)
{
    const char *dots = strstr(range, "..");
    Decimal from, to;
    if (dots && parse_decimal(arena_span(arena, range, (size_t)(dots - range)), &from) &&
        dots[2] != '.' && parse_decimal(dots + 2, &to))
        return add_range(from, to, step, arena, values, error);
    if (!dots)
        string_split_trimmed(arena, range, ",", values);
    if (values->count < 2)
        return fail(error, "%s is neither a range such as 4..16 nor a list such as 2,4,8", range);
    if (step)
        return fail(error, "a list takes no step");
    return values->count <= SWEEP_MOST_VALUES ||
           fail(error, "that is more than %d values", SWEEP_MOST_VALUES);
}

typedef struct {
    const SweepRequest *request;
    Progress *progress;
    Progress quiet;       // the plans' own, whose percentages would jump about
    pthread_mutex_t lock; // of the rest
    Sweep *sweep;
    Strings *assumptions; // by value
    size_t done;
} Sweeper;

static const char *broken_names(const Verdicts *verdicts, Arena *arena)
{
    Text names = {0};
    vec_each(verdict, &verdicts->list)
        if (verdict->state == GUARD_BROKEN)
            text_format(&names, "%s%s", names.length ? ", " : "", verdict->guard.name);
    return names.length ? text_finish(&names, arena) : NULL;
}

static void take_figures(Sweeper *sweeper, const Plan *plan, size_t index)
{
    Sweep *sweep = sweeper->sweep;
    SweepPoint *point = &sweep->points.at[index];
    point->broken = broken_names(&plan->edited.verdicts, &sweep->strings);
    point->evictions = plan->caused.count;
    point->pending = plan->caused_pending;
    point->more_started = plan->more_started;
    point->lost_core_hours = plan->lost_core_hours;
    point->settled = plan->edited.settled;
    point->safe = !point->evictions && !point->pending && !point->broken;
    vec_each(change, &plan->changes.list)
        if (!sweep->present && change->before && !strcasecmp(change->name, sweeper->request->knob))
            sweep->present = arena_string(&sweep->strings, change->before);
    // Which of several equal jobs is evicted makes no difference to a count.
    for (size_t i = 0; i < plan->assumptions.count; i++)
        if (i + 1 != plan->tie_assumption)
            vec_push(&sweeper->assumptions[index],
                     arena_string(&sweep->strings, plan->assumptions.at[i]));
}

static void plan_value(void *context, size_t index)
{
    Sweeper *sweeper = context;
    const SweepRequest *request = sweeper->request;
    if (progress_cancelled(sweeper->progress))
        return;
    Edits edits = {0};
    Error error = {0};
    vec_each(edit, &request->staged->list)
        edits_add(&edits, edit);
    edits_add(&edits, &(Edit){EDIT_SET, request->target, request->knob,
                              .text = request->values->at[index]});
    Plan *plan = plan_create_beside(request->base, request->pool, &edits, request->guards,
                                    request->max_cycles, &sweeper->quiet, &error);
    pthread_mutex_lock(&sweeper->lock);
    if (plan)
        take_figures(sweeper, plan, index);
    else
        sweeper->sweep->points.at[index].refusal =
            arena_string(&sweeper->sweep->strings, error.cause);
    progress_report(sweeper->progress, (double)++sweeper->done / (double)request->values->count);
    pthread_mutex_unlock(&sweeper->lock);
    plan_free(plan);
    error_clear(&error);
    edits_free(&edits);
}

bool sweep_run(const SweepRequest *request, Progress *progress, Sweep *sweep, Error *error)
{
    size_t count = request->values->count, refused = 0;
    Sweeper sweeper = {request,
                       progress,
                       .quiet.parent = progress,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .sweep = sweep,
                       .assumptions = arena_new(&sweep->strings, Strings, count)};
    vec_each(value, request->values)
        vec_push(&sweep->points, (SweepPoint){.value = arena_string(&sweep->strings, *value)});
    parallel_each(count, plan_value, &sweeper);
    for (size_t i = 0; i < count; i++) {
        refused += sweep->points.at[i].refusal != NULL;
        vec_each(sentence, &sweeper.assumptions[i])
            if (!strings_have_nocase(&sweep->assumptions, *sentence))
                vec_push(&sweep->assumptions, *sentence);
        vec_free(&sweeper.assumptions[i]);
    }
    if (progress_cancelled(progress))
        return fail(error, "cancelled");
    return refused < count || fail(error, "%s", count ? sweep->points.at[0].refusal : "no values");
}

// Of two that are as far, the one that starts more.
const SweepPoint *sweep_largest_safe_change(const Sweep *sweep)
{
    Decimal present, value;
    const SweepPoint *largest = NULL;
    double furthest = 0;
    if (!sweep->present || !parse_decimal(sweep->present, &present))
        return NULL;
    vec_each(point, &sweep->points) {
        if (!point->safe || !parse_decimal(point->value, &value))
            continue;
        double distance = round(fabs(value.value - present.value) * pow(10, MOST_DECIMALS));
        if (distance > furthest ||
            (largest && distance == furthest && point->more_started > largest->more_started)) {
            largest = point;
            furthest = distance;
        }
    }
    return largest;
}

void sweep_free(Sweep *sweep)
{
    vec_free(&sweep->points);
    vec_free(&sweep->assumptions);
    arena_free(&sweep->strings);
    *sweep = (Sweep){0};
}
