// Walks an expression: scopes, three-valued logic and the limits.
#include "core/classad/builtin.h"

void *run_alloc(Run *run, size_t count, size_t size)
{
    run_spend_bytes(run, count * size);
    return arena_alloc(&run->eval->scratch, count, size);
}

Value run_list(Run *run, List list)
{
    List *copy = run_alloc(run, 1, sizeof list);
    *copy = list;
    return (Value){.type = VALUE_LIST, .list = copy};
}

static Value value_of_scope(const Nested *scope)
{
    return scope ? (Value){.type = VALUE_CLASSAD, .nested = scope} : value_undefined();
}

Value run_nested(Run *run, Nested nested)
{
    Nested *copy = run_alloc(run, 1, sizeof nested);
    *copy = nested;
    return value_of_scope(copy);
}

static inline Value descend(Run *run, const Expr *expr, const Nested *scope)
{
    if (run->has_failed || !run_spend(run, expr->is_constant ? 1 : expr->size) ||
        run->references == REFERENCE_LIMIT || run->height + expr->height > STACK_LIMIT)
        return run_fail(run);
    run->references++;
    run->height += expr->height;
    const Nested *strayed_to = run->strayed_to;
    run->strayed_to = NULL;
    Value value = run_expr(run, expr, scope);
    run->strayed_to = strayed_to;
    run->references--;
    run->height -= expr->height;
    return value;
}

OUT_OF_LINE static Value enter(Run *run, const Expr *expr, const Nested *scope)
{
    Bill bill = run_open_bill(run, expr);
    Value value = descend(run, expr, scope);
    run_close_bill(run, expr, bill);
    return value;
}

inline Value run_enter(Run *run, Value value, const Nested *scope)
{
    return value.type == VALUE_EXPR ? enter(run, value.expr, scope) : value;
}

Value run_enter_apart(Run *run, Value value, const Nested *scope)
{
    bool had_failed = run->has_failed;
    value = run_enter(run, value, scope);
    if (run->has_failed)
        value = value_error();
    run->has_failed = had_failed;
    return value;
}

static bool find_member(Run *run, const Nested *scope, Name name, Value *value)
{
    if (!run_spend_bytes(run, scope->count))
        return false;
    for (size_t i = 0; i < scope->count; i++) {
        if (scope->labels[i].name == name) {
            *value = scope->values[i];
            return true;
        }
    }
    return false;
}

inline bool run_find(Run *run, const Nested *scope, Name name, Value *value)
{
    return scope->record ? scope->record->find(scope->record, name, &run->eval->scratch, value)
                         : find_member(run, scope, name, value);
}

// In a match, HTCondor puts an ad of its own around MY and TARGET.
static const Nested match;

static const Nested *root_of(const Nested *scope)
{
    while (scope->parent)
        scope = scope->parent;
    return scope->other ? &match : scope;
}

static Value meaning_of(const Run *run, Keyword keyword, const Nested *scope)
{
    switch (keyword) {
    case KEYWORD_CLOCK:
        return value_integer(run->eval->now);
    case KEYWORD_TARGET:
        return value_of_scope(scope->other);
    case KEYWORD_PARENT:
        return value_of_scope(!scope->parent && scope->other ? &match : scope->parent);
    case KEYWORD_ROOT:
        return value_of_scope(root_of(scope));
    default:
        return value_of_scope(scope);
    }
}

inline bool run_find_outward(Run *run, const Expr *reference, const Nested **scope, Value *value)
{
    for (const Nested *at = *scope; at; at = at->parent) {
        bool is_found = run_find(run, at, reference->label.name, value);
        if (!is_found && reference->keyword &&
            (reference->keyword != KEYWORD_TARGET || !at->parent)) {
            *value = meaning_of(run, reference->keyword, at);
            is_found = true;
        }
        *scope = at;
        if (is_found)
            return true;
    }
    if (*scope)
        *scope = root_of(*scope);
    return false;
}

typedef enum { MISSING, FOUND, WRONG_BASE } Lookup;

static Lookup select_from(Run *run, const Expr *reference, Value base, const Nested **scope,
                          Value *value);

static inline Value value_found(Run *run, Lookup lookup, const Value *value, const Nested *scope)
{
    if (lookup == FOUND)
        return run_enter(run, *value, scope);
    return lookup == MISSING ? value_undefined() : value_error();
}

// `list.x` is the list of each item's x.
static Value select_from_each(Run *run, const Expr *reference, const List *list,
                              const Nested *scope)
{
    if (run->references == REFERENCE_LIMIT || !run_spend(run, list->count))
        return run_fail(run);
    run->references++;
    Value *items = run_alloc(run, list->count, sizeof *items);
    for (size_t i = 0; i < list->count; i++) {
        const Nested *home = scope;
        Value base = run_enter(run, list->items[i], scope);
        Lookup lookup = select_from(run, reference, base, &home, &items[i]);
        items[i] = value_found(run, lookup, &items[i], home);
    }
    run->references--;
    return run_list(run, (List){.count = list->count, .items = items});
}

static Lookup select_from(Run *run, const Expr *reference, Value base, const Nested **scope,
                          Value *value)
{
    if (base.type == VALUE_CLASSAD) {
        *scope = base.nested;
        return run_find_outward(run, reference, scope, value) ? FOUND : MISSING;
    }
    if (base.type != VALUE_LIST)
        return base.type == VALUE_UNDEFINED ? MISSING : WRONG_BASE;
    *value = select_from_each(run, reference, base.list, *scope);
    return FOUND;
}

static inline Lookup resolve(Run *run, const Expr *reference, const Nested **scope, Value *value)
{
    const Nested *here = *scope;
    if (reference->kind == EXPR_SELECT || (reference->count && here->parent))
        return select_from(run, reference, run_operand(run, reference->operands[0], here), scope,
                           value);
    if (reference->kind == EXPR_ROOT)
        *scope = root_of(here);
    if (reference->kind != EXPR_TARGET && run_find_outward(run, reference, scope, value))
        return FOUND;
    if (reference->kind == EXPR_MY || reference->kind == EXPR_ROOT || !here->other)
        return MISSING;
    *scope = here->other;
    return run_find_outward(run, reference, scope, value) ? FOUND : MISSING;
}

bool run_resolve(Run *run, const Expr *reference, const Nested *scope, Value *value)
{
    scope = run_scope(run, scope);
    Lookup lookup = resolve(run, reference, &scope, value);
    run->strayed_to = scope;
    return lookup == FOUND;
}

static Value run_reference(Run *run, const Expr *expr, const Nested *scope)
{
    Value value;
    scope = run_scope(run, scope);
    Lookup lookup = resolve(run, expr, &scope, &value);
    return value_found(run, lookup, &value, scope);
}

// The same for a plain name, MY.name or TARGET.name at the top of an ad, as nearly all are.
static Value run_attribute(Run *run, const Expr *expr, const Nested *scope)
{
    if (run->strayed_to || !scope->record || scope->parent || expr->keyword)
        return run_reference(run, expr, scope);
    Value value;
    Name name = expr->label.name;
    if (expr->kind == EXPR_TARGET || !run_find(run, scope, name, &value)) {
        scope = scope->other;
        if (expr->kind == EXPR_MY || !scope || !run_find(run, scope, name, &value))
            return value_undefined();
    }
    return run_enter(run, value, scope);
}

static Value run_subscript(Run *run, const Expr *expr, const Nested *scope)
{
    Value base = run_operand(run, expr->operands[0], scope);
    Value index = run_operand(run, expr->operands[1], scope);
    if (base.type == VALUE_ERROR || index.type == VALUE_ERROR)
        return value_error();
    if (base.type == VALUE_UNDEFINED || index.type == VALUE_UNDEFINED)
        return value_undefined();
    if (base.type == VALUE_CLASSAD && index.type == VALUE_STRING) {
        Value member;
        if (run->work < 0 || !run_spend(run, strlen(index.string)))
            return value_error();
        return run_find(run, base.nested, name_of(index.string), &member)
                   ? run_enter_apart(run, member, base.nested)
                   : value_undefined();
    }
    if (base.type != VALUE_LIST || index.type != VALUE_INTEGER ||
        (uint32_t)index.integer >= base.list->count)
        return value_error();
    return run_enter_apart(run, base.list->items[(uint32_t)index.integer],
                           base.list->scope ? base.list->scope : scope);
}

// The first operand that is decisive or wrong settles it; else any undefined one does.
static Value run_logic(Run *run, const Expr *expr, const Nested *scope)
{
    bool decisive = expr->operators[1] == OP_OR, is_undefined = false;
    for (size_t i = 0; i < expr->count; i++) {
        Value value = run_expr(run, expr->operands[i].expr, scope);
        double number;
        if (value.type == VALUE_BOOLEAN) {
            if (value.boolean == decisive)
                return value;
        } else if (value.type == VALUE_UNDEFINED) {
            is_undefined = true;
        } else if (!value_to_number(value, &number)) {
            return value_error();
        } else if ((number != 0) == decisive) {
            return value_boolean(decisive);
        }
    }
    return is_undefined ? value_undefined() : value_boolean(!decisive);
}

static Value run_chain(Run *run, const Expr *expr, const Nested *scope)
{
    Value result = run_operand(run, expr->operands[0], scope);
    for (size_t i = 1; i < expr->count; i++) {
        Value right = run_operand(run, expr->operands[i], scope);
        result = operate(run, expr->operators[i], result, right);
    }
    return result;
}

Value run_choice(Run *run, const Expr *expr, const Nested *scope)
{
    Value condition = run_operand(run, expr->operands[0], scope);
    double number;
    if (value_to_number(condition, &number))
        return run_operand(run, expr->operands[number != 0 ? 1 : 2], scope);
    // The operator then evaluates both branches, and a cycle in either fails it.
    for (size_t i = 1; i < 3 && expr->kind == EXPR_CONDITIONAL; i++)
        run_operand(run, expr->operands[i], scope);
    return condition.type == VALUE_UNDEFINED ? condition : value_error();
}

static Value run_default(Run *run, const Expr *expr, const Nested *scope)
{
    Value value = run_operand(run, expr->operands[0], scope);
    return value.type == VALUE_UNDEFINED ? run_operand(run, expr->operands[1], scope) : value;
}

static Value run_group(Run *run, const Expr *expr, const Nested *scope)
{
    return run_operand(run, expr->operands[0], scope);
}

static Value run_duration(Run *run, const Expr *expr, const Nested *scope)
{
    return value_real(run_group(run, expr, scope).real);
}

static Value run_unary(Run *run, const Expr *expr, const Nested *scope)
{
    return operate_unary(expr->operators[0], run_operand(run, expr->operands[0], scope));
}

// Items and members are evaluated when they are asked for.
static Value run_list_literal(Run *run, const Expr *expr, const Nested *scope)
{
    if (expr->list)
        return (Value){.type = VALUE_LIST, .list = expr->list};
    return run_list(run, (List){.count = expr->count, .items = expr->operands, .scope = scope});
}

static Value run_ad_literal(Run *run, const Expr *expr, const Nested *scope)
{
    return run_nested(run, (Nested){NULL, expr->count, expr->labels, expr->operands, scope, NULL});
}

inline Value run_expr(Run *run, const Expr *expr, const Nested *scope)
{
    static Value (*const runners[])(Run *, const Expr *, const Nested *) = {
        [EXPR_LITERAL] = run_group,      [EXPR_DURATION] = run_duration,
        [EXPR_NAME] = run_attribute,     [EXPR_ROOT] = run_reference,
        [EXPR_SELECT] = run_reference,   [EXPR_MY] = run_attribute,
        [EXPR_TARGET] = run_attribute,   [EXPR_SUBSCRIPT] = run_subscript,
        [EXPR_PARENTHESES] = run_group,  [EXPR_UNARY] = run_unary,
        [EXPR_LOGIC] = run_logic,        [EXPR_CHAIN] = run_chain,
        [EXPR_CONDITIONAL] = run_choice, [EXPR_DEFAULT] = run_default,
        [EXPR_CALL] = builtin_call,      [EXPR_LIST] = run_list_literal,
        [EXPR_AD] = run_ad_literal,
    };
    return runners[expr->kind](run, expr, scope);
}
