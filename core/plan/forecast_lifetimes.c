#include "core/plan/forecast_lifetimes.h"

#include <math.h>

#include "core/base/hash.h"

void lifetimes_add(Lifetimes *lifetimes, Lifetime lifetime)
{
    vec_push(&lifetimes->seen, lifetime);
    lifetimes->ended += lifetime.ended;
}

// Of those at one age, ends count first, while the others are still at risk.
typedef enum { MARK_END, MARK_LAST_SEEN, MARK_FIRST_SEEN } MarkKind;

typedef struct {
    double age;
    MarkKind kind;
    int64_t weight; // whole, so that sums are exact in any order
} Mark;

typedef Vec(Mark) Marks;

static int compare_marks(const void *left, const void *right)
{
    const Mark *a = left, *b = right;
    if (a->age != b->age)
        return COMPARE(a->age, b->age);
    return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->weight, b->weight);
}

enum { USUAL_WEIGHT = 1 << 16 };

// Exponential weights are Rubin's Bayesian bootstrap, which unlike resampling leaves no job out.
static Marks mark_lifetimes(const Lifetimes *lifetimes, uint64_t seed)
{
    Marks marks = {0};
    uint64_t stream = seed;
    vec_each(life, &lifetimes->seen) {
        double share = seed ? -log(1 - random_fraction(&stream)) : 1;
        int64_t weight = (int64_t)fmax(1, share * USUAL_WEIGHT);
        vec_push(&marks, (Mark){life->unseen, MARK_FIRST_SEEN, weight});
        vec_push(&marks, (Mark){life->seconds, life->ended ? MARK_END : MARK_LAST_SEEN, weight});
    }
    vec_sort(&marks, compare_marks);
    return marks;
}

// Kaplan and Meier's estimate, with delayed entry. A history alone is short of long jobs, which are
// still running; but those that began before it did stand for no short ones of their time.
SurvivalCurve lifetimes_estimate(const Lifetimes *lifetimes, uint64_t seed)
{
    SurvivalCurve curve = {0};
    Marks marks = mark_lifetimes(lifetimes, seed);
    double survival = 1;
    int64_t at_risk = 0;
    vec_each(mark, &marks) {
        at_risk += mark->kind == MARK_FIRST_SEEN ? mark->weight : -mark->weight;
        // An older job that is yet to come shows that some outlast this one.
        bool is_last = mark + 1 == marks.at + marks.count;
        double others = at_risk || is_last ? (double)at_risk : USUAL_WEIGHT;
        if (mark->kind == MARK_END)
            survival *= others / (others + (double)mark->weight);
        if (mark->kind == MARK_END || is_last)
            vec_push(&curve, (SurvivalPoint){mark->age, survival});
    }
    vec_free(&marks);
    return curve;
}

// The index of the first point that is later than `seconds`, or whose survival is below `survival`.
static size_t first_past(const SurvivalCurve *curve, double seconds, double survival)
{
    size_t low = 0, high = curve->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (curve->at[middle].seconds > seconds || curve->at[middle].survival < survival)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool survival_draw(const SurvivalCurve *curve, Fate *fate)
{
    size_t younger = first_past(curve, fate->age, 0);
    double survival = fate->chance * (younger ? curve->at[younger - 1].survival : 1);
    size_t index = first_past(curve, INFINITY, survival);
    bool ends = index < curve->count;
    const SurvivalPoint *point = &curve->at[index - !ends];
    fate->age = fmax(fate->age, point->seconds);
    if (!ends && survival > 0)
        fate->chance = survival / point->survival;
    return ends;
}

// Log-logistic of shape 2: the chance of lasting past t is 1 / (1 + (t / median)^2).
double lifetime_by_median(double median, Fate fate)
{
    return sqrt((median * median + fate.age * fate.age) / fate.chance - median * median);
}
