#include "core/classad/builtin.h"

static Value size_of(const Call *call)
{
    Value value = call->args[0];
    if (value.type == VALUE_LIST)
        return value_integer((int64_t)value.list->count);
    if (value.type == VALUE_STRING)
        return value_integer((int64_t)strlen(value.string));
    const Nested *ad = value.type == VALUE_CLASSAD ? run_members(call->run, value.nested) : NULL;
    return ad ? value_integer((int64_t)ad->count) : value_error();
}

static Value member(const Call *call)
{
    Value wanted = call->args[0], list = call->args[1];
    if (list.type == VALUE_UNDEFINED)
        return list;
    if (list.type != VALUE_LIST || wanted.type == VALUE_LIST || wanted.type == VALUE_CLASSAD ||
        (wanted.type == VALUE_ERROR && call->variant == OP_EQUAL))
        return value_error();
    for (size_t i = 0; i < list.list->count; i++)
        if (value_is_true(operate(call->run, call->variant, call_item(call, list.list, i), wanted)))
            return value_boolean(true);
    return value_boolean(false);
}

// Combines the numbers of a list with `op`: a sum, or a comparison that picks one.
// Undefined items are left out.
static Value fold(const Call *call, Operator op, int64_t *count)
{
    const List *list = call->args[0].list;
    Value result = value_undefined();
    bool has_real = false;
    double number;
    for (size_t i = 0; i < list->count; i++) {
        Value item = call_item(call, list, i);
        if (item.type == VALUE_UNDEFINED)
            continue;
        if (!value_to_number(item, &number))
            return value_error();
        if (op == OP_ADD && *count)
            result = operate(call->run, op, result, item);
        else if (!*count || value_is_true(operate(call->run, op, item, result)))
            result = item;
        has_real |= item.type == VALUE_REAL;
        ++*count;
    }
    // As with any operator, two numbers take one type.
    return *count < 2 ? result : has_real ? convert_to_real(result) : convert_to_integer(result);
}

static Value sum(const Call *call)
{
    Value total = fold(call, OP_ADD, &(int64_t){0});
    return total.type == VALUE_UNDEFINED ? value_integer(0) : total;
}

static Value average(const Call *call)
{
    int64_t count = 0;
    Value total = fold(call, OP_ADD, &count);
    if (total.type == VALUE_UNDEFINED)
        return value_integer(0);
    return operate(call->run, OP_DIVIDE, total, value_real((double)count));
}

static Value extreme(const Call *call)
{
    return fold(call, call->variant, &(int64_t){0});
}

static Operator comparison_named(const char *name)
{
    if (strcmp(name, "is") == 0 || strcmp(name, "isnt") == 0)
        return name[2] ? OP_ISNT : OP_IS;
    for (Operator op = OP_EQUAL; op <= OP_GREATER_EQUAL; op++)
        if (strcmp(name, operator_syntax[op].symbol) == 0)
            return op;
    return OP_COUNT;
}

static Value compare_each(const Call *call)
{
    const Value *args = call->args;
    bool needs_all = call->variant;
    if (args[0].type == VALUE_UNDEFINED)
        return args[0];
    Operator op = comparison_named(value_string_or(args[0], ""));
    if (op == OP_COUNT || args[1].type != VALUE_LIST)
        return op != OP_COUNT && args[1].type == VALUE_UNDEFINED ? args[1] : value_error();
    for (size_t i = 0; i < args[1].list->count; i++) {
        Value result = operate(call->run, op, call_item(call, args[1].list, i), args[2]);
        if (result.type == VALUE_UNDEFINED)
            return value_boolean(false); // even for anyCompare()
        if (result.type == VALUE_ERROR || result.boolean != needs_all)
            return result;
    }
    return value_boolean(needs_all);
}

const Builtin list_builtins[] = {
    {"size", "a", size_of, .rule = ARGS_UNDEFINED_WINS},
    {"member", "aa", member, ARGS_UNDEFINED_WINS, .variant = OP_EQUAL},
    {"identicalMember", "aa", member, .variant = OP_IS},
    {"sum", "l", sum, .rule = ARGS_UNDEFINED_WINS},
    {"avg", "l", average, .rule = ARGS_UNDEFINED_WINS},
    {"min", "l", extreme, ARGS_UNDEFINED_WINS, .variant = OP_LESS},
    {"max", "l", extreme, ARGS_UNDEFINED_WINS, .variant = OP_GREATER},
    {"anyCompare", "aaa", compare_each, .variant = false},
    {"allCompare", "aaa", compare_each, .variant = true},
    {0},
};
