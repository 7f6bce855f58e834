#include "core/plan/forecast_lifetimes.h"

#include <math.h>

void lifetimes_add(Lifetimes *lifetimes, double seconds, bool ended)
{
    vec_push(&lifetimes->seen, (Lifetime){seconds, ended, 1});
    lifetimes->ended += ended;
}

static int compare_lifetimes(const void *left, const void *right)
{
    const Lifetime *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(a->seconds, b->seconds) : b->ended - a->ended;
}

// Kaplan and Meier's estimate. A history alone is short of long jobs, since they are still running.
void lifetimes_estimate(Lifetimes *lifetimes)
{
    vec_sort(&lifetimes->seen, compare_lifetimes);
    double survival = 1, left = (double)lifetimes->seen.count;
    vec_each(lifetime, &lifetimes->seen) {
        survival *= (left - lifetime->ended) / left;
        lifetime->survival = survival;
        left--;
    }
}

// The index of the first that is longer than `seconds`, or whose survival is below `survival`.
static size_t first_past(const Lifetimes *lifetimes, double seconds, double survival)
{
    size_t low = 0, high = lifetimes->seen.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Lifetime *lifetime = &lifetimes->seen.at[middle];
        if (lifetime->seconds > seconds || lifetime->survival < survival)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

double lifetimes_draw(const Lifetimes *lifetimes, double age, double chance)
{
    const Lifetime *seen = lifetimes->seen.at, *last = &seen[lifetimes->seen.count - 1];
    size_t younger = first_past(lifetimes, age, 0);
    double survival = chance * (younger ? seen[younger - 1].survival : 1);
    size_t index = first_past(lifetimes, INFINITY, survival);
    if (index < lifetimes->seen.count)
        return seen[index].seconds;
    // It outlasts all that have been seen.
    return lifetime_by_median(fmax(1, last->seconds), fmax(age, last->seconds),
                              survival > 0 ? survival / last->survival : chance);
}

// Log-logistic of shape 2: the chance of lasting past t is 1 / (1 + (t / median)^2).
double lifetime_by_median(double median, double age, double chance)
{
    return sqrt((median * median + age * age) / chance - median * median);
}
