// Functions that look at how an attribute is written, not at its value.
#include "core/classad/builtin.h"
#include "core/classad/lexer.h"
#include "core/classad/regex.h"

// Only a bare name is found, and only in the innermost ad.
static Value source_of(const Call *call)
{
    const Expr *reference = named_attribute(call->args[0]);
    if (!reference)
        return value_error();
    Text text = {0};
    Value found;
    const char *name = reference->label.spelling;
    if (reference->kind == EXPR_NAME && !name[name_length(name)] && call->run->work >= 0 &&
        run_find(call->run, call->scope, reference->label.name, &found))
        write_value(&(Writer){&text, SYNTAX_NEW, call_room(call), .is_pretty = true}, found);
    return call_finish_text(call, &text);
}

typedef struct {
    const Call *call;
    Strings names;
} Unresolved;

static bool gather(Unresolved *missing, Value value, const Nested *scope);

// Unlike evaluation, this does not look for an unscoped name in TARGET.
static bool gather_reference(Unresolved *missing, const Expr *reference, const Nested *scope)
{
    Run *run = missing->call->run;
    Value base = reference->count ? run_enter_apart(run, reference->operands[0], scope)
                                  : (Value){VALUE_CLASSAD, .nested = scope};
    if (base.type == VALUE_UNDEFINED) {
        Text text = {0};
        write_value(&(Writer){&text, SYNTAX_NEW, .limit = call_room(missing->call)},
                    value_of_expr(reference));
        vec_push(&missing->names, value_string_or(call_finish_text(missing->call, &text), ""));
        return true;
    }
    if (base.type != VALUE_CLASSAD)
        return false;
    Value found;
    if (run_find_outward(run, reference, &base.nested, &found))
        return gather(missing, found, base.nested);
    vec_push(&missing->names, reference->label.spelling);
    return run_spend(run, strlen(reference->label.spelling));
}

static bool gather(Unresolved *missing, Value value, const Nested *scope)
{
    Run *run = missing->call->run;
    if (value.type != VALUE_EXPR)
        return true;
    if (run->height >= STACK_LIMIT || !run_spend(run, 1 + value.expr->count))
        return false;
    run->height++;
    const Expr *reference = named_attribute(value);
    bool is_whole = !reference || gather_reference(missing, reference, scope);
    for (size_t i = 0; !reference && is_whole && i < value.expr->count; i++)
        is_whole = gather(missing, value.expr->operands[i], scope);
    run->height--;
    return is_whole;
}

// Sorted, each once, and without "TARGET.".
static Strings unresolved_names(const Call *call, Value value, const Nested *scope)
{
    Unresolved missing = {.call = call};
    Strings names = {0};
    if (gather(&missing, value, scope)) {
        vec_sort(&missing.names, string_order_nocase);
        vec_each(name, &missing.names)
            if (name == missing.names.at || string_order_nocase(name - 1, name))
                vec_push(&names,
                         *name +
                             (string_has_prefix_nocase(*name, "TARGET.") ? strlen("TARGET.") : 0));
    }
    vec_free(&missing.names);
    return names;
}

static Value list_unresolved(const Call *call, Value value, const Nested *scope)
{
    Strings names = unresolved_names(call, value, scope);
    const char *list = strings_join(&call->run->eval->scratch, &names, ",");
    vec_free(&names);
    return run_spend_bytes(call->run, strlen(list)) ? value_string(list) : value_error();
}

static Value match_unresolved(const Call *call, Value value, const Nested *scope)
{
    Value pattern = run_operand(call->run, call->args[1], scope);
    if (pattern.type != VALUE_STRING)
        return run_fail(call->run);
    Strings names = unresolved_names(call, value, scope);
    const Regex *regex = regex_compile(call->run, pattern.string, "i");
    bool matches = false;
    vec_each(name, &names) {
        Search search = {.subject = *name, .length = strlen(*name), .demand = MATCH_NOT_EMPTY};
        matches = matches || (regex && regex_search(call->run, regex, &search) > 0);
    }
    vec_free(&names);
    return regex ? value_boolean(matches) : value_error();
}

// The attributes that an attribute needs and its ad lacks; or whether one matches a pattern.
static Value unresolved(const Call *call)
{
    const Expr *reference = named_attribute(call->args[0]);
    Value found;
    if (!reference)
        return value_error();
    if (!run_resolve(call->run, reference, call->scope, &found))
        return value_undefined();
    return (call->count == 1 ? list_unresolved : match_unresolved)(call, found,
                                                                   call->run->strayed_to);
}

const Builtin source_builtins[] = {
    {"unparse", "a", source_of, ARGS_UNEVALUATED, .dependencies = EXPR_READS_ANY},
    {"unresolved", "a|a", unresolved, ARGS_UNEVALUATED, .dependencies = EXPR_READS_ANY},
    {0},
};
