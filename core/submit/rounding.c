#include "core/submit/rounding.h"

#include <math.h>

#include "core/config/knob.h"
#include "core/config/scalar.h"
#include "core/submit/policy.h"

#define KNOB_PREFIX "SCHEDD_ROUND_ATTR_"

enum { MOST_DIGITS = 9, MOST_PERCENT = 1000 };

typedef struct {
    Name raw_name;
    int64_t step;   // a power of ten; 0 if the step is a percentage
    double percent; // of the number's order of magnitude
} Rounding;

static bool parse_rounding(const char *text, Rounding *rounding)
{
    char *end = NULL;
    rounding->percent = strtod(text, &end);
    if (strcmp(end, "%") == 0)
        return rounding->percent >= 0 && rounding->percent <= MOST_PERCENT;
    int64_t digits = 0;
    if (!scalar_integer(text, &digits) || digits < 0 || digits > MOST_DIGITS)
        return false;
    rounding->step = llround(pow(10, (double)digits));
    return true;
}

// `name` is any knob's.
static bool read_rounding(SubmitPolicy *policy, const char *name, Error *error)
{
    const char *knob = strcasestr(name, KNOB_PREFIX);
    const char *text = knob ? submit_policy_value(policy, knob) : NULL;
    if (!text || strcmp(text, "0") == 0)
        return true;
    const char *attribute = knob + strlen(KNOB_PREFIX);
    Rounding *rounding = arena_new(&policy->arena, Rounding, 1);
    rounding->raw_name = name_joined(attribute, "_RAW");
    map_insert(&policy->roundings, name_of(attribute), NULL)->pointer = rounding;
    if (parse_rounding(text, rounding))
        return true;
    error_set(error, "expected a number of digits up to %d or a percentage, not `%s`", MOST_DIGITS,
              text);
    return submit_policy_blame(policy, knob, error);
}

bool roundings_read(SubmitPolicy *policy, Error *error)
{
    bool ok = true;
    size_t count;
    const Knob *knobs = knob_table(&count);
    for (const Knob *knob = knobs; knob < knobs + count; knob++)
        ok = ok && (!knob->fallback || read_rounding(policy, knob->name, error));
    Macros macros = {0};
    config_macros(policy->config, &macros);
    vec_each(macro, &macros)
        ok = ok && read_rounding(policy, (*macro)->name, error);
    vec_free(&macros);
    return ok;
}

static double round_up(const Rounding *rounding, double number)
{
    if (rounding->step) {
        int64_t steps = ((int64_t)number + rounding->step - 1) / rounding->step;
        return (double)(steps * rounding->step);
    }
    if (fabs(number) < 1e-6 || rounding->percent < 1e-6)
        return number;
    double magnitude = trunc(log(fabs(number / 5)) / log(10) + 1);
    double step = pow(10, magnitude) * rounding->percent / 100;
    return ceil(number / step) * step;
}

void rounding_set(JobAd *ad, Name name, Value value)
{
    const Rounding *rounding = map_get(&ad->run->policy->roundings, name);
    double number = value_number_or(value, NAN);
    if (rounding && value.type != VALUE_BOOLEAN && fabs(number) < 0x1p53) {
        job_ad_set(ad, rounding->raw_name, value);
        number = round_up(rounding, number);
        value = value.type == VALUE_INTEGER ? value_integer((int64_t)number)
                                            : value_real(round(number * 1e6) / 1e6);
    }
    job_ad_set(ad, name, value);
}
