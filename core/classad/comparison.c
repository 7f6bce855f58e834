#include "core/classad/comparison.h"

#include "core/classad/syntax.h"

static const Relation relations[OP_COUNT] = {
    [OP_LESS] = {.below = true},    [OP_LESS_EQUAL] = {.below = true, .level = true},
    [OP_EQUAL] = {.level = true},   [OP_NOT_EQUAL] = {.below = true, .above = true},
    [OP_GREATER] = {.above = true}, [OP_GREATER_EQUAL] = {.level = true, .above = true},
};

size_t expr_comparisons(const Expr *expr, Comparison readings[2])
{
    expr = expr_without_parentheses(expr);
    if (expr->kind != EXPR_CHAIN || expr->count != 2)
        return 0;
    Relation relation = relations[expr->operators[1]];
    size_t count = 0;
    for (size_t side = 0; side < 2 && (relation.below || relation.level || relation.above);
         side++) {
        const Expr *named = named_attribute(expr->operands[side]);
        Comparison *reading = &readings[count];
        if (!named || named->keyword || !expr_is_reference(named, &reading->attribute))
            continue;
        reading->relation =
            side ? (Relation){relation.above, relation.level, relation.below} : relation;
        reading->other = expr->operands[!side];
        count++;
    }
    return count;
}
