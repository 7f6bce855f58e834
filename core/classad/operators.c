#include <math.h>

#include "core/classad/numbers.h"
#include "core/classad/run.h"
#include "core/classad/times.h"

typedef enum { ORDER_LESS = 1, ORDER_SAME = 2, ORDER_MORE = 4, ORDER_NONE = 8 } Order;

#define ORDER_OF(a, b) \
    ((a) < (b) ? ORDER_LESS : (a) > (b) ? ORDER_MORE : (a) == (b) ? ORDER_SAME : ORDER_NONE)

static Value holds(Operator op, Order order)
{
    static const uint8_t accepted[OP_COUNT] = {
        [OP_IS] = ORDER_SAME,      [OP_ISNT] = ORDER_LESS | ORDER_MORE | ORDER_NONE,
        [OP_EQUAL] = ORDER_SAME,   [OP_NOT_EQUAL] = ORDER_LESS | ORDER_MORE | ORDER_NONE,
        [OP_LESS] = ORDER_LESS,    [OP_LESS_EQUAL] = ORDER_LESS | ORDER_SAME,
        [OP_GREATER] = ORDER_MORE, [OP_GREATER_EQUAL] = ORDER_MORE | ORDER_SAME,
    };
    return value_boolean(accepted[op] & order);
}

static unsigned char folded(char c, bool ignores_case)
{
    return (unsigned char)(ignores_case && c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static Value compare_strings(Run *run, Operator op, const char *a, const char *b)
{
    if (a == b)
        return holds(op, ORDER_SAME);
    if (run->work < 0)
        return value_error();
    bool ignores_case = op != OP_IS && op != OP_ISNT;
    size_t i = 0;
    while (a[i] && (a[i] == b[i] || folded(a[i], ignores_case) == folded(b[i], ignores_case)))
        i++;
    run_spend(run, i / BYTES_PER_STEP);
    return holds(op, ORDER_OF(folded(a[i], ignores_case), folded(b[i], ignores_case)));
}

static bool as_integer(Value value, int64_t *integer)
{
    *integer = value.type == VALUE_BOOLEAN ? value.boolean : value.integer;
    return value.type == VALUE_INTEGER || value.type == VALUE_BOOLEAN;
}

static Value compare(Run *run, Operator op, Value a, Value b)
{
    int64_t i, j;
    double x, y;
    if (as_integer(a, &i) && as_integer(b, &j))
        return holds(op, ORDER_OF(i, j));
    if (value_to_number(a, &x) && value_to_number(b, &y))
        return holds(op, ORDER_OF(x, y));
    if (a.type != b.type)
        return value_error();
    if (a.type == VALUE_STRING)
        return compare_strings(run, op, a.string, b.string);
    if (a.type == VALUE_ABSOLUTE_TIME)
        return holds(op, ORDER_OF(a.integer, b.integer));
    return a.type == VALUE_RELATIVE_TIME ? holds(op, ORDER_OF(a.real, b.real)) : value_error();
}

static Value identify(Run *run, Operator op, Value a, Value b)
{
    if (a.type != b.type || (a.type == VALUE_ABSOLUTE_TIME && a.zone_offset != b.zone_offset) ||
        (a.type == VALUE_LIST && a.list->is_computed != b.list->is_computed))
        return holds(op, ORDER_NONE);
    if (a.type == VALUE_UNDEFINED || a.type == VALUE_ERROR)
        return holds(op, ORDER_SAME);
    return compare(run, op, a, b);
}

static Value calculate_integers(Operator op, int64_t a, int64_t b)
{
    if (op == OP_ADD)
        return value_integer(wrapped_sum(a, b));
    if (op == OP_SUBTRACT)
        return value_integer(wrapped_difference(a, b));
    if (op == OP_MULTIPLY)
        return value_integer(wrapped_product(a, b));
    if (b == 0)
        return value_error();
    if (a == INT64_MIN && b == -1)
        return value_integer(op == OP_DIVIDE ? INT64_MAX : 0);
    return value_integer(op == OP_DIVIDE ? a / b : a % b);
}

static double calculate_reals(Operator op, double a, double b)
{
    return op == OP_ADD ? a + b : op == OP_SUBTRACT ? a - b : op == OP_MULTIPLY ? a * b : a / b;
}

static bool is_scale(Value value)
{
    return value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}

static Value calculate_times(Operator op, Value a, Value b)
{
    bool is_sum = op == OP_ADD || op == OP_SUBTRACT;
    if ((op == OP_ADD && b.type == VALUE_ABSOLUTE_TIME) || (op == OP_MULTIPLY && is_scale(a))) {
        Value first = b;
        b = a;
        a = first;
    }
    if (a.type == VALUE_ABSOLUTE_TIME && b.type == VALUE_RELATIVE_TIME && is_sum)
        return value_absolute_time(calculate_integers(op, a.integer, truncated32(b.real)).integer,
                                   a.zone_offset);
    if (a.type == VALUE_ABSOLUTE_TIME && b.type == VALUE_ABSOLUTE_TIME && op == OP_SUBTRACT)
        return value_relative_time((double)wrapped_difference(a.integer, b.integer));
    if (a.type == VALUE_RELATIVE_TIME && (is_sum ? b.type == VALUE_RELATIVE_TIME : is_scale(b)))
        return value_relative_time(
            calculate_reals(op, a.real, is_sum ? b.real : value_number_or(b, 0)));
    return value_error();
}

static Value calculate(Operator op, Value a, Value b)
{
    int64_t i, j;
    double x, y;
    if (as_integer(a, &i) && as_integer(b, &j))
        return calculate_integers(op, i, j);
    if (op == OP_MODULUS)
        return value_error();
    if (!value_to_number(a, &x) || !value_to_number(b, &y))
        return calculate_times(op, a, b);
    double result = calculate_reals(op, x, y);
    return result == HUGE_VAL ? value_error() : value_real(result); // -INF and NaN pass
}

// Shifts outside 0 to 63 give what HTCondor gives on x86-64.
static int64_t calculate_bits(Operator op, int64_t a, int64_t b)
{
    uint64_t bits = (uint64_t)a, distance = (uint64_t)b;
    if (op == OP_BIT_OR)
        return a | b;
    if (op == OP_BIT_XOR)
        return a ^ b;
    if (op == OP_BIT_AND)
        return a & b;
    if (op == OP_SHIFT_LEFT)
        return (int64_t)(bits << distance % 64);
    if (a >= 0)
        return a >> distance % 64;
    if (op == OP_SHIFT_UNSIGNED)
        return (int64_t)(bits >> 1 >> (distance - 1) % 64);
    return b <= 0 ? a : b >= 64 ? -1 : ~(~a >> b);
}

Value operate(Run *run, Operator op, Value left, Value right)
{
    if (op == OP_IS || op == OP_ISNT)
        return identify(run, op, left, right);
    if (left.type == VALUE_ERROR || right.type == VALUE_ERROR)
        return value_error();
    if (left.type == VALUE_UNDEFINED || right.type == VALUE_UNDEFINED)
        return value_undefined();
    if (op >= OP_EQUAL && op <= OP_GREATER_EQUAL)
        return compare(run, op, left, right);
    if (op >= OP_ADD)
        return calculate(op, left, right);
    if (left.type != VALUE_INTEGER || right.type != VALUE_INTEGER)
        return value_error();
    return value_integer(calculate_bits(op, left.integer, right.integer));
}

Value operate_unary(Operator op, Value operand)
{
    double number;
    if (operand.type == VALUE_UNDEFINED)
        return operand;
    if (op == OP_NOT)
        return value_to_number(operand, &number) ? value_boolean(number == 0) : value_error();
    if (op == OP_BIT_NOT)
        return operand.type == VALUE_INTEGER ? value_integer(~operand.integer) : value_error();
    if (!is_scale(operand) && operand.type != VALUE_RELATIVE_TIME)
        return value_error();
    if (op == OP_SUBTRACT && operand.type == VALUE_INTEGER)
        operand.integer = wrapped_difference(0, operand.integer);
    else if (op == OP_SUBTRACT)
        operand.real = -operand.real;
    return operand;
}
