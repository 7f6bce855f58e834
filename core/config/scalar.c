#include "core/config/scalar.h"

#include <math.h>
#include <strings.h>

bool scalar_evaluate(Eval *eval, const char *text, const Record *my, Value *value)
{
    const Expr *expr = expr_parse(store_lasting(), text, NULL);
    if (expr)
        *value = eval_expr(eval, expr, my, NULL);
    return expr != NULL;
}

// Only the type and a number outlive the evaluation.
static Value evaluate_number(Eval *shared, const char *text)
{
    Eval own = {0};
    Value value = value_error();
    scalar_evaluate(shared ? shared : &own, text, NULL, &value);
    eval_free(&own);
    return value;
}

static bool is_whole_text(const char *text, const char *end)
{
    return end != text && !end[strspn(end, WHITE_SPACE)];
}

bool scalar_integer_in(Eval *eval, const char *text, int64_t *value)
{
    char *end;
    int64_t literal = strtoll(text, &end, 10);
    Value result = is_whole_text(text, end) ? value_integer(literal) : evaluate_number(eval, text);
    double number;
    if (result.type == VALUE_INTEGER)
        *value = result.integer;
    else if (value_to_number(result, &number) && fabs(number) < 0x1p63)
        *value = (int64_t)number;
    else
        return false;
    return true;
}

bool scalar_real_in(Eval *eval, const char *text, double *value)
{
    char *end;
    double literal = strtod(text, &end);
    return value_to_number(is_whole_text(text, end) ? value_real(literal)
                                                    : evaluate_number(eval, text),
                           value) &&
           !isnan(*value);
}

bool scalar_integer(const char *text, int64_t *value)
{
    return scalar_integer_in(NULL, text, value);
}

bool scalar_real(const char *text, double *value)
{
    return scalar_real_in(NULL, text, value);
}

bool scalar_boolean(const char *text, bool *value)
{
    double number = strcasecmp(text, "true") == 0;
    if (number == 0 && strcasecmp(text, "false") != 0 &&
        !value_to_number(evaluate_number(NULL, text), &number))
        return false;
    *value = number != 0;
    return true;
}
