#include "core/sched/numbers.h"

#include <math.h>

Numbers matcher_numbers(Matcher *matcher, const Expr *expr, Side side, double fallback)
{
    Numbers numbers = {expr, side, .fallback = fallback};
    if (!expr || matcher->offers->engine->options.pairwise)
        return numbers;
    Dependence dependence = classes_dependence(&matcher->classes, expr, side, matcher->job);
    numbers.partition = classes_partition(&matcher->classes, expr, side, matcher->job);
    MapEntry *entry =
        dependence.fleeting ? NULL : map_insert(&matcher->numbers, dependence.signature, NULL);
    numbers.by_class = entry ? entry->pointer : NULL;
    if (numbers.by_class)
        return numbers;
    size_t count = numbers.partition->count;
    numbers.by_class = matcher_allocate(matcher, dependence.fleeting, count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        numbers.by_class[i] = NAN;
    if (entry)
        entry->pointer = numbers.by_class;
    return numbers;
}

double matcher_number(Matcher *matcher, const Numbers *numbers, Id offer)
{
    if (!numbers->expr)
        return numbers->fallback;
    bool classed = numbers->by_class && !bitset_has(matcher->offers->altered, offer);
    double *known = classed ? &numbers->by_class[partition_class(numbers->partition, offer)] : NULL;
    if (known && !isnan(*known))
        return *known;
    double number = value_number_or((classed ? matcher_evaluate_class : matcher_evaluate)(
                                        matcher, numbers->expr, numbers->side, offer),
                                    NAN);
    if (isnan(number))
        number = numbers->fallback;
    if (known)
        *known = number;
    return number;
}
