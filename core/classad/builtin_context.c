// Functions that steer evaluation, or ask the evaluation's context.
#include "core/classad/builtin.h"

static Value if_then_else(const Call *call)
{
    return run_choice(call->run, call->expr, call->scope);
}

static Value itself(const Call *call)
{
    return call->args[0];
}

static Value evaluate_text(const Call *call)
{
    enum { PARSE_COST = 16 }; // steps for a byte of source, which may become a node
    Value source = convert_to_string(call, call->args[0]);
    if (source.type != VALUE_STRING || !run_spend(call->run, strlen(source.string) * PARSE_COST))
        return value_error();
    const Expr *expr = parse_text(&call->run->eval->scratch, NULL, source.string,
                                  (Dialect){SYNTAX_NEW, .allows_tail = true}, NULL);
    return expr ? run_enter(call->run, value_of_expr(expr), call->scope) : value_error();
}

// Evaluates inside a nested ad, which for once sees the ad that its owner is matched with.
static Value evaluate_inside(Run *run, Value subject, Value context)
{
    if (context.type != VALUE_CLASSAD)
        return context.type == VALUE_UNDEFINED ? context : value_error();
    Nested inside = *context.nested;
    for (const Nested *around = inside.parent; around; around = around->parent)
        inside.other = around->other;
    return run_enter_apart(run, subject, run_nested(run, inside).nested);
}

static Value in_each_context(const Call *call)
{
    Run *run = call->run;
    bool counts = call->variant;
    // A bare attribute stands for its expression, not for its value.
    Value subject = call->args[0], found;

    if (named_attribute(subject) && run_resolve(run, subject.expr, call->scope, &found))
        subject = found;
    Value contexts = run_operand(run, call->args[1], call->scope);
    if (contexts.type == VALUE_UNDEFINED)
        return counts ? value_integer(0) : contexts;
    if (contexts.type != VALUE_LIST)
        return value_error();
    Values results = {0};
    int64_t matches = 0;
    for (size_t i = 0; i < contexts.list->count && run_spend(run, 1); i++) {
        Value context = run_enter_apart(run, contexts.list->items[i], run_scope(run, call->scope));
        Value result = evaluate_inside(run, subject, context);
        matches += value_is_true(result);
        if (result.type == VALUE_RELATIVE_TIME)
            result.real = convert_to_real(result).real; // a list keeps whole seconds
        if (!counts)
            vec_push(&results, result);
    }
    return counts ? value_integer(matches) : call_finish_list(call, &results);
}

// userMap(map, user [, preferred [, fallback]])
static Value user_map(const Call *call)
{
    enum { MAP_COST = 20 };
    Eval *eval = call->run->eval;
    const Value *args = call->args;
    Value fallback = call->count == 4 ? args[3] : value_undefined();
    if (args[0].type == VALUE_ERROR || args[1].type == VALUE_ERROR)
        return value_error();
    if (args[0].type != VALUE_STRING || args[1].type != VALUE_STRING || !eval->map_user)
        return fallback;
    if (!run_spend(call->run, MAP_COST + strlen(args[1].string)))
        return value_error();
    const char *mapped = eval->map_user(eval->maps, args[0].string, args[1].string, &eval->scratch);
    if (!mapped || call->count == 2)
        return mapped ? value_string(mapped) : fallback;
    StringList list;
    string_list_start(&list, mapped, ",");
    if (!string_list_seek(&list, call_string_or(call, 2, ""), true)) {
        list.rest = mapped;
        if (!string_list_next(&list))
            return fallback;
    }
    return call_span(call, list.item, list.length);
}

// As with HTCondor's default, CLASSAD_ENABLE_USER_HOME = false: no home is looked up.
static Value user_home(const Call *call)
{
    Value fallback = call->count > 1 ? run_enter_apart(call->run, call->args[1], call->scope)
                                     : value_undefined();
    if (*value_string_or(fallback, ""))
        return fallback;
    ValueType type = run_enter_apart(call->run, call->args[0], call->scope).type;
    return type == VALUE_STRING || type == VALUE_UNDEFINED ? value_undefined() : value_error();
}

static Value resources_in_use(const Call *call)
{
    const Eval *eval = call->run->eval;
    bool of_group = call->variant;
    double usage;
    if (!eval->usage_of ||
        !eval->usage_of(eval->accountant, call->args[0].string, of_group, &usage))
        return value_error();
    return value_real(of_group ? usage : (float)usage);
}

static Value in_other_slot(const Call *call)
{
    const Eval *eval = call->run->eval;
    Value name = run_operand(call->run, call->args[0], call->scope);
    if (!eval->slot_named || name.type != VALUE_STRING)
        return value_error();
    const Record *slot = eval->slot_named(eval->machine, name.string);
    if (!slot)
        return value_undefined();
    return run_enter_apart(call->run, call->args[1],
                           run_nested(call->run, (Nested){.record = slot}).nested);
}

const Builtin context_builtins[] = {
    {"ifThenElse", "aaa", if_then_else, .rule = ARGS_UNEVALUATED},
    {"debug", "a", itself, .rule = ARGS_PLAIN},
    {"eval", "a", evaluate_text, .dependencies = EXPR_READS_ANY},
    {"evalInEachContext", "aa", in_each_context, ARGS_UNEVALUATED, false, EXPR_SHIFTS_SCOPE},
    {"countMatches", "aa", in_each_context, ARGS_UNEVALUATED, true, EXPR_SHIFTS_SCOPE},
    {"SlotEval", "aa", in_other_slot, ARGS_UNEVALUATED, .dependencies = EXPR_READS_ANY},
    {"userMap", "aa|aa", user_map, ARGS_PLAIN, false, EXPR_READS_MAPS},
    {"userHome", "a|a", user_home, .rule = ARGS_UNEVALUATED},
    {"ResourcesInUseByUser", "s", resources_in_use, ARGS_PLAIN, false, EXPR_READS_USAGE},
    {"ResourcesInUseByUsersGroup", "s", resources_in_use, ARGS_PLAIN, true, EXPR_READS_USAGE},
    {0},
};
