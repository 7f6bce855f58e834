#include "core/classad/builtin.h"
#include "core/classad/lexer.h"
#include "core/classad/store_private.h"

const Expr *expr_parse(Store *store, const char *text, Error *error)
{
    return store_parse(store, text, (Dialect){SYNTAX_OLD, .allows_tail = true}, error);
}

const Expr *expr_parse_new(Store *store, const char *text, Error *error)
{
    return store_parse(store, text, (Dialect){SYNTAX_NEW, .allows_tail = true}, error);
}

bool is_attribute_name(const char *text)
{
    return *text && !text[name_length(text)];
}

Value expr_as_value(const Expr *expr)
{
    return expr->kind == EXPR_LITERAL ? expr->operands[0] : value_of_expr(expr);
}

void expr_unparse(const Expr *expr, Text *text)
{
    value_unparse(value_of_expr(expr), text);
}

uint64_t expr_hash(const Expr *expr)
{
    return expr->hash;
}

const Expr *expr_without_parentheses(const Expr *expr)
{
    while (expr->kind == EXPR_PARENTHESES && expr->operands[0].type == VALUE_EXPR)
        expr = expr->operands[0].expr;
    return expr;
}

static void split(const Expr *expr, Operator at, Exprs *parts)
{
    const Expr *inner = expr_without_parentheses(expr);
    if (inner->kind != EXPR_LOGIC || inner->operators[1] != at) {
        vec_push(parts, expr);
        return;
    }
    for (size_t i = 0; i < inner->count; i++)
        split(inner->operands[i].expr, at, parts);
}

static bool looks_up_unevaluated(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->builtin && expr->builtin->rule == ARGS_UNEVALUATED &&
           expr->builtin->dependencies && expr->count && named_attribute(expr->operands[0]);
}

// Whether what follows it may be evaluated in another ad: see Run.strayed_to.
static bool may_stray(const Expr *expr)
{
    if (looks_up_unevaluated(expr))
        return true;
    for (size_t i = 0; !expr->is_constant && i < expr->count; i++)
        if (expr->operands[i].type == VALUE_EXPR && may_stray(expr->operands[i].expr))
            return true;
    return false;
}

// `countMatches(MY.x, y) >= z`, as condor_submit writes it. It strays only if there is no x, and
// then finds no z either.
static bool is_true_only_at_home(const Expr *clause)
{
    const Expr *expr = expr_without_parentheses(clause);
    if (expr->kind != EXPR_CHAIN || expr->count != 2 || expr->operators[1] != OP_GREATER_EQUAL ||
        expr->operands[0].type != VALUE_EXPR)
        return false;
    const Expr *call = expr->operands[0].expr, *least = named_attribute(expr->operands[1]);
    return least && !least->keyword && !may_stray(least) && looks_up_unevaluated(call) &&
           call->count == 2 && call->operands[0].expr->kind == EXPR_MY &&
           named_attribute(call->operands[1]) && !may_stray(call->operands[1].expr);
}

static void split_if_safe(const Expr *expr, Operator at, Exprs *parts)
{
    size_t first = parts->count;
    split(expr, at, parts);
    for (size_t i = first; i + 1 < parts->count; i++) {
        if (may_stray(parts->at[i]) && !(at == OP_AND && is_true_only_at_home(parts->at[i]))) {
            parts->count = first;
            vec_push(parts, expr);
        }
    }
}

void expr_conjuncts(const Expr *expr, Exprs *conjuncts)
{
    split_if_safe(expr, OP_AND, conjuncts);
}

void expr_alternatives(const Expr *expr, Exprs *alternatives)
{
    split_if_safe(expr, OP_OR, alternatives);
}

bool expr_members(const Expr *expr, Properties *members)
{
    for (size_t i = 0; expr->kind == EXPR_AD && i < expr->count; i++)
        vec_push(members, (Property){expr->labels[i].spelling, expr->operands[i]});
    return expr->kind == EXPR_AD;
}

static bool as_reference(const Expr *expr, Reference *reference)
{
    if (expr->kind != EXPR_NAME && expr->kind != EXPR_MY && expr->kind != EXPR_TARGET)
        return false;
    *reference = (Reference){.name = expr->label.name};
    reference->scope = expr->kind == EXPR_MY       ? SCOPE_MY
                       : expr->kind == EXPR_TARGET ? SCOPE_TARGET
                                                   : SCOPE_EITHER;
    return true;
}

bool expr_is_reference(const Expr *expr, Reference *reference)
{
    return as_reference(expr_without_parentheses(expr), reference);
}

static void add_to_both(Name name, References *references)
{
    vec_push(references, (Reference){name, .scope = SCOPE_MY});
    vec_push(references, (Reference){name, .scope = SCOPE_TARGET});
}

static unsigned collect_name(const Expr *expr, bool is_displaced, References *references)
{
    if (expr->keyword && expr->keyword != KEYWORD_CLOCK)
        return EXPR_READS_ANY; // a whole ad
    Reference reference;
    // `gpu.Name` is looked up in the ad around `gpu` too, which may be either.
    if (is_displaced || !as_reference(expr, &reference))
        add_to_both(expr->label.name, references);
    else
        vec_push(references, reference);
    return expr->keyword ? EXPR_READS_CLOCK : 0;
}

static bool is_scope_keyword(Value value)
{
    return value.type == VALUE_EXPR && value.expr->kind == EXPR_NAME && value.expr->keyword;
}

// `x =?= undefined`, or the same with `=!=`.
static bool tests_presence(const Expr *expr)
{
    return expr->kind == EXPR_CHAIN && expr->count == 2 &&
           (expr->operators[1] == OP_IS || expr->operators[1] == OP_ISNT) &&
           expr->operands[1].type == VALUE_UNDEFINED && named_attribute(expr->operands[0]) &&
           named_attribute(expr->operands[0])->kind != EXPR_SELECT;
}

// A displaced expression may be evaluated as if the other ad held it. That happens to the items
// of a list, and anywhere near countMatches() and evalInEachContext().
static unsigned collect(const Expr *expr, bool is_displaced, References *references)
{
    if (expr->is_constant)
        return 0;
    unsigned flags = 0;
    if (expr->kind == EXPR_CALL && expr->builtin)
        flags = builtin_dependencies(expr->builtin, expr->count);
    if (names_attribute(expr)) {
        flags = collect_name(expr, is_displaced, references);
        if (expr->count && is_scope_keyword(expr->operands[0]))
            return flags;
    }
    is_displaced |= expr->kind == EXPR_LIST;
    size_t first = references->count;
    for (size_t i = 0; i < expr->count; i++)
        if (expr->operands[i].type == VALUE_EXPR)
            flags |= collect(expr->operands[i].expr, is_displaced, references);
    for (size_t i = first; tests_presence(expr) && i < references->count; i++)
        references->at[i].type_only = true;
    return flags;
}

unsigned expr_references(const Expr *expr, References *references)
{
    size_t count = references->count;
    unsigned flags = collect(expr, false, references);
    if (flags & EXPR_SHIFTS_SCOPE) {
        references->count = count;
        collect(expr, true, references);
    }
    return flags;
}
