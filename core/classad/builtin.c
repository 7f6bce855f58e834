#include "core/classad/builtin.h"

const Builtin *builtin_named(const char *name)
{
    static const Builtin *const tables[] = {
        context_builtins, list_builtins, string_builtins,   string_list_builtins, number_builtins,
        regex_builtins,   time_builtins, argument_builtins, source_builtins,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++)
            if (strcasecmp(builtin->name, name) == 0)
                return builtin;
    return NULL;
}

unsigned builtin_dependencies(const Builtin *builtin, size_t argument_count)
{
    // absTime() and formatTime() read the clock only when they are not given a time.
    return builtin->dependencies & ~(argument_count ? (unsigned)EXPR_READS_CLOCK : 0);
}

static bool takes_count(const char *signature, size_t count)
{
    bool is_optional = false;
    for (; *signature && *signature != '*'; signature++) {
        if (*signature == '|')
            is_optional = true;
        else if (!count--)
            return is_optional;
    }
    return *signature || !count;
}

static bool takes_types(const char *signature, const Value *args, size_t count)
{
    for (size_t i = 0; i < count && *signature != '*'; i++, signature++) {
        signature += *signature == '|';
        ValueType type = args[i].type;
        if ((*signature == 's' && type != VALUE_STRING) ||
            (*signature == 'i' && type != VALUE_INTEGER) ||
            (*signature == 'l' && type != VALUE_LIST))
            return false;
    }
    return true;
}

static Value call_evaluated(Call *call, const Builtin *builtin)
{
    Value few[4];
    Value *args =
        call->count <= COUNT_OF(few) ? few : run_alloc(call->run, call->count, sizeof *args);
    bool has_error = false, has_undefined = false;
    for (size_t i = 0; i < call->count; i++) {
        args[i] = run_operand(call->run, call->args[i], call->scope);
        has_error |= args[i].type == VALUE_ERROR;
        has_undefined |= args[i].type == VALUE_UNDEFINED;
        if (call->run->work < 0 ||
            (args[i].type == VALUE_STRING && !run_spend_bytes(call->run, strlen(args[i].string))))
            return value_error();
    }
    if (has_error && builtin->rule == ARGS_ERROR_WINS)
        return value_error();
    if (has_undefined && builtin->rule != ARGS_PLAIN)
        return value_undefined();
    if (!takes_types(builtin->signature, args, call->count))
        return value_error();
    Call evaluated = *call;
    evaluated.args = args;
    evaluated.scope = run_scope(call->run, call->scope);
    return builtin->function(&evaluated);
}

Value builtin_call(Run *run, const Expr *expr, const Nested *scope)
{
    const Builtin *builtin = expr->builtin;
    if (!builtin || !takes_count(builtin->signature, expr->count))
        return value_error();
    Call call = {run, run_scope(run, scope), expr, expr->operands, expr->count, builtin->variant};
    return builtin->rule == ARGS_UNEVALUATED ? builtin->function(&call)
                                             : call_evaluated(&call, builtin);
}

const char *call_string_or(const Call *call, size_t index, const char *fallback)
{
    return index < call->count ? value_string_or(call->args[index], fallback) : fallback;
}

Value call_item(const Call *call, const List *list, size_t index)
{
    return run_spend(call->run, 1) ? run_enter(call->run, list->items[index], call->scope)
                                   : value_error();
}

Value call_span(const Call *call, const char *start, size_t length)
{
    if (!run_spend_bytes(call->run, length))
        return value_error();
    return value_string(arena_span(&call->run->eval->scratch, start, length));
}

size_t call_room(const Call *call)
{
    return call->run->work < 0 ? 0 : (size_t)call->run->work * BYTES_PER_STEP;
}

bool call_has_room(const Call *call, const Text *text)
{
    return text->length < call_room(call) + BYTES_PER_STEP;
}

Value call_finish_text(const Call *call, Text *text)
{
    Value string = call_span(call, text->bytes, text->length);
    text_free(text);
    return string;
}

Value call_finish_list(const Call *call, Values *items)
{
    Value *copy = run_alloc(call->run, items->count, sizeof *copy);
    List list = {.items = copy, .is_computed = true};
    vec_each(item, items)
        copy[list.count++] = *item;
    vec_free(items);
    return run_list(call->run, list);
}
