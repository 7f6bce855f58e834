#include "core/classad/nodes.h"

#include "core/base/hash.h"
#include "core/classad/builtin.h"

static Keyword keyword_of(const char *spelling)
{
    static const struct {
        const char *word;
        Keyword keyword;
    } keywords[] = {
        {"my", KEYWORD_MY},         {"self", KEYWORD_MY},           {"target", KEYWORD_TARGET},
        {"other", KEYWORD_TARGET},  {"parent", KEYWORD_PARENT},     {"root", KEYWORD_ROOT},
        {"toplevel", KEYWORD_ROOT}, {"CurrentTime", KEYWORD_CLOCK},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcasecmp(spelling, keywords[i].word) == 0)
            return keywords[i].keyword;
    return KEYWORD_NONE;
}

// HTCondor keeps an ad's attributes by length, then by name.
static int compare_labels(Label a, Label b)
{
    int order = COMPARE(strlen(a.spelling), strlen(b.spelling));
    return order ? order : strcasecmp(a.spelling, b.spelling);
}

static int compare_members(const void *left, const void *right)
{
    const Operand *a = *(const Operand *const *)left, *b = *(const Operand *const *)right;
    int order = compare_labels(a->label, b->label);
    return order ? order : COMPARE(a, b);
}

// A name that is given twice keeps its first spelling and its last value.
static size_t sort_members(Operand *members, size_t count)
{
    Operand *written = mem_copy(members, count, sizeof *members);
    Vec(const Operand *) sorted = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(&sorted, &written[i]);
    vec_sort(&sorted, compare_members);
    size_t kept = 0;
    vec_each(member, &sorted) {
        if (kept && members[kept - 1].label.name == (*member)->label.name)
            members[kept - 1].value = (*member)->value;
        else
            members[kept++] = **member;
    }
    vec_free(&sorted);
    free(written);
    return kept;
}

static void take_operands(Arena *arena, Expr *expr, const Operand *operands, size_t count)
{
    Value *values = arena_new(arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        values[i] = operands[i].value;
        expr->hash = hash_mix(expr->hash + operands[i].op, value_hash(values[i]));
        const Expr *child = values[i].type == VALUE_EXPR ? values[i].expr : NULL;
        expr->size += child ? child->size : 1;
        if (child && child->height >= expr->height)
            expr->height = child->height + 1;
        if (child && !child->is_constant)
            expr->is_constant = false;
    }
    expr->operands = values;
}

static void take_operators(Arena *arena, Expr *expr, const Operand *operands, size_t count)
{
    uint8_t *operators = arena_new(arena, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        operators[i] = (uint8_t)operands[i].op;
    expr->operators = operators;
}

static uint64_t hash_label(Label label)
{
    return hash_nocase(label.spelling, strlen(label.spelling));
}

static void take_labels(Arena *arena, Expr *expr, const Operand *operands, size_t count)
{
    Label *labels = arena_new(arena, Label, count);
    for (size_t i = 0; i < count; i++) {
        labels[i] = operands[i].label;
        expr->hash = hash_mix(expr->hash, hash_label(labels[i]));
    }
    expr->labels = labels;
}

static ExprKind kind_of_selection(Value base)
{
    Keyword keyword =
        base.type == VALUE_EXPR && base.expr->kind == EXPR_NAME ? base.expr->keyword : KEYWORD_NONE;
    return keyword == KEYWORD_MY ? EXPR_MY : keyword == KEYWORD_TARGET ? EXPR_TARGET : EXPR_SELECT;
}

static Expr *create(Arena *arena, ExprKind kind, Label label, const Operand *operands, size_t count)
{
    Expr *expr = arena_new(arena, Expr, 1);
    *expr = (Expr){
        .kind = kind,
        .keyword = label.name ? keyword_of(label.spelling) : KEYWORD_NONE,
        .height = 1,
        .is_constant =
            kind == EXPR_LITERAL || kind == EXPR_DURATION || kind == EXPR_LIST || kind == EXPR_AD,
        .size = 1,
        .count = (uint32_t)count,
        .hash = hash_mix(kind, label.spelling ? hash_label(label) : 0),
        .label = label,
    };
    take_operands(arena, expr, operands, count);
    if (kind == EXPR_UNARY || kind == EXPR_LOGIC || kind == EXPR_CHAIN)
        take_operators(arena, expr, operands, count);
    else if (kind == EXPR_AD)
        take_labels(arena, expr, operands, count);
    else if (kind == EXPR_SELECT)
        expr->kind = kind_of_selection(expr->operands[0]);
    else if (kind == EXPR_CALL)
        expr->builtin = builtin_named(label.spelling);
    else if (kind == EXPR_LIST && expr->height == 1)
        expr->list =
            arena_copy(arena, &(List){.count = count, .items = expr->operands}, 1, sizeof(List));
    return expr;
}

// Strings, spellings and operands are shared already, so their addresses stand for them.
static uint64_t identity_of(ExprKind kind, Label label, const Operand *operands, size_t count)
{
    uint64_t key = hash_mix(kind, (uintptr_t)label.spelling);
    for (const Operand *operand = operands; count; count--, operand++) {
        Value value = operand->value;
        key = hash_mix(key + (uintptr_t)operand->label.spelling,
                       (uint64_t)value.zone_offset << 32 | operand->op << 8 | value.type);
        key = hash_mix(key, value.type == VALUE_BOOLEAN ? value.boolean : (uint64_t)value.integer);
    }
    return key;
}

// Expressions that differ mostly differ in one clause.
static const Expr *find_or_create(Nodes *nodes, ExprKind kind, Label label, const Operand *operands,
                                  size_t count)
{
    MapEntry *entry =
        nodes->known ? map_insert(nodes->known, identity_of(kind, label, operands, count), NULL)
                     : &(MapEntry){0};
    if (!entry->pointer)
        entry->pointer = create(nodes->arena, kind, label, operands, count);
    return entry->pointer;
}

const Expr *nodes_wrap(Nodes *nodes, Value operand)
{
    if (operand.type == VALUE_EXPR)
        return operand.expr;
    return find_or_create(nodes, EXPR_LITERAL, (Label){0}, &(Operand){.value = operand}, 1);
}

bool nodes_reduce(Nodes *nodes, size_t first, ExprKind kind, Label label)
{
    size_t count = nodes->stack.count - first;
    Operand *operands = count ? &nodes->stack.at[first] : NULL;
    if (kind == EXPR_AD && count)
        count = sort_members(operands, count);
    // Every conjunct is a node, so that expr_conjuncts has one to give.
    for (size_t i = 0; kind == EXPR_LOGIC && i < count; i++)
        operands[i].value = value_of_expr(nodes_wrap(nodes, operands[i].value));
    const Expr *expr = find_or_create(nodes, kind, label, operands, count);
    nodes->stack.count = first;
    vec_push(&nodes->stack, (Operand){.value = value_of_expr(expr)});
    return expr->height <= HEIGHT_LIMIT;
}
