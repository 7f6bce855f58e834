// Types, conversions and arithmetic.
#include <math.h>

#include "core/base/hash.h"
#include "core/classad/builtin.h"
#include "core/classad/numbers.h"

Value convert_to_real(Value value)
{
    char *end;
    double real;
    switch (value.type) {
    case VALUE_UNDEFINED:
        return value;
    case VALUE_STRING:
        real = strtod(value.string, &end);
        return end == value.string ? value_error() : value_real(real);
    case VALUE_ABSOLUTE_TIME:
        return value_real((double)value.integer);
    case VALUE_RELATIVE_TIME:
        return value_real((double)truncated32(value.real));
    default:
        return value_to_number(value, &real) ? value_real(real) : value_error();
    }
}

Value convert_to_integer(Value value)
{
    if (value.type == VALUE_INTEGER)
        return value;
    Value real = convert_to_real(value);
    return real.type == VALUE_REAL ? value_integer(truncated(real.real)) : real;
}

static bool to_real(Value value, double *real)
{
    value = convert_to_real(value);
    *real = value.real;
    return value.type == VALUE_REAL;
}

static Value is_type(const Call *call)
{
    return value_boolean((int)call->args[0].type == call->variant);
}

static Value as_integer(const Call *call)
{
    return convert_to_integer(call->args[0]);
}

static Value as_real(const Call *call)
{
    return convert_to_real(call->args[0]);
}

static Value as_boolean(const Call *call)
{
    Value value = call->args[0];
    double number;
    if (value.type == VALUE_STRING) {
        bool is_true = strcasecmp(value.string, "true") == 0;
        return is_true || strcasecmp(value.string, "false") == 0 ? value_boolean(is_true)
                                                                 : value_undefined();
    }
    if (value.type == VALUE_ABSOLUTE_TIME || !to_real(value, &number))
        return value_error();
    return value_boolean(number != 0);
}

static Value to_whole(const Call *call)
{
    double real;
    if (call->args[0].type == VALUE_INTEGER)
        return call->args[0];
    if (!to_real(call->args[0], &real))
        return value_error();
    real = call->variant < 0 ? floor(real) : call->variant > 0 ? ceil(real) : rint(real);
    return value_integer(truncated(real));
}

static Value power(const Call *call)
{
    const Value *args = call->args;
    double base, exponent;
    if (!to_real(args[0], &base) || !to_real(args[1], &exponent))
        return value_error();
    if (args[0].type == VALUE_INTEGER && args[1].type == VALUE_INTEGER && exponent >= 0)
        return value_integer(truncated(pow(base, exponent) + 0.5));
    return value_real(pow(base, exponent));
}

static Value round_up(Run *run, Value amount, double real, Value step)
{
    double size;
    if (!to_real(step, &size))
        return value_error();
    if (fabs(size) <= 1e-8)
        return amount;
    if (amount.type != VALUE_INTEGER || step.type != VALUE_INTEGER)
        return value_real(ceil(real / size) * size);
    Value raised = value_integer(wrapped_sum(wrapped_sum(amount.integer, step.integer), -1));
    return operate(run, OP_MULTIPLY, operate(run, OP_DIVIDE, raised, step), step);
}

// With a list: the first item that is large enough, else a multiple of the last.
static Value quantize(const Call *call)
{
    Value step = call->args[1];
    double real, size;
    if (!to_real(call->args[0], &real))
        return value_error();
    if (step.type == VALUE_LIST) {
        const List *steps = step.list;
        step = value_integer(0);
        for (size_t i = 0; i < steps->count; i++) {
            step = call_item(call, steps, i);
            if (step.type == VALUE_STRING)
                run_spend_bytes(call->run, strlen(step.string));
            if (!to_real(step, &size))
                return value_error();
            if (size >= real)
                return step;
        }
    }
    return round_up(call->run, call->args[0], real, step);
}

static Value random_below(const Call *call)
{
    uint64_t *state = &call->run->eval->random_state;
    Value bound = call->count ? call->args[0] : value_real(1);
    if (bound.type == VALUE_REAL)
        return bound.real <= 0 ? run_fail(call->run)
                               : value_real(bound.real * random_fraction(state));
    if (bound.type != VALUE_INTEGER)
        return value_error();
    int32_t count = (int32_t)bound.integer;
    return count <= 0 ? run_fail(call->run)
                      : value_integer((int64_t)(random_next(state) % (uint64_t)count));
}

const Builtin number_builtins[] = {
    {"isUndefined", "a", is_type, .variant = VALUE_UNDEFINED},
    {"isError", "a", is_type, .variant = VALUE_ERROR},
    {"isBoolean", "a", is_type, .variant = VALUE_BOOLEAN},
    {"isInteger", "a", is_type, .variant = VALUE_INTEGER},
    {"isReal", "a", is_type, .variant = VALUE_REAL},
    {"isString", "a", is_type, .variant = VALUE_STRING},
    {"isList", "a", is_type, .variant = VALUE_LIST},
    {"isClassAd", "a", is_type, .variant = VALUE_CLASSAD},
    {"isAbsTime", "a", is_type, .variant = VALUE_ABSOLUTE_TIME},
    {"isRelTime", "a", is_type, .variant = VALUE_RELATIVE_TIME},
    {"int", "a", as_integer, .rule = ARGS_PLAIN},
    {"real", "a", as_real, .rule = ARGS_PLAIN},
    {"bool", "a", as_boolean, .rule = ARGS_UNDEFINED_WINS},
    {"floor", "a", to_whole, .variant = -1},
    {"round", "a", to_whole, .variant = 0},
    {"ceil", "a", to_whole, .variant = 1},
    {"ceiling", "a", to_whole, .variant = 1},
    {"pow", "aa", power, .rule = ARGS_PLAIN},
    {"quantize", "aa", quantize, .rule = ARGS_PLAIN},
    {"random", "|a", random_below, .dependencies = EXPR_IS_RANDOM},
    {0},
};
