// One evaluation in progress, and its limits. Private to core/classad.
#pragma once

#include "core/classad/syntax.h"

enum {
    REFERENCE_LIMIT = 400, // attributes that wait on one another, as in HTCondor
    STACK_LIMIT = 4000,    // the summed heights of their expressions
    BYTES_PER_STEP = 8,
};

typedef struct {
    Eval *eval;
    int64_t work;   // left
    int64_t billed; // gone from `work`, but not by the doing of the expressions in progress
    int references, height;
    // A cycle, say. Unlike an error value, which isError() can catch, it ends the evaluation.
    bool has_failed;
    // After it looks up an attribute without evaluating it, HTCondor stays in the ad where that
    // search ended, for the rest of the expression. NULL until then.
    const Nested *strayed_to;
} Run;

static inline const Nested *run_scope(const Run *run, const Nested *scope)
{
    return run->strayed_to ? run->strayed_to : scope;
}

static inline Value run_fail(Run *run)
{
    run->has_failed = true;
    return value_error();
}

// False once the work is spent, which makes the whole result an error.
static inline bool run_spend(Run *run, size_t steps)
{
    run->work -= (int64_t)steps;
    return run->work >= 0;
}

static inline bool run_spend_bytes(Run *run, size_t bytes)
{
    return run_spend(run, 1 + bytes / BYTES_PER_STEP);
}

// The work that one expression does, less that of the costly ones that it refers to.
typedef struct {
    int64_t opening, withheld;
} Bill;

// Leaves a barred expression little work, until the bill is closed.
static inline Bill run_open_bill(Run *run, const Expr *expr)
{
    const Map *barred = &run->eval->meter.barred;
    Bill bill = {run->work + run->billed, 0};
    if (barred->count && run->work > BARRED_WORK && map_find(barred, expr->hash))
        bill.withheld = run->work - BARRED_WORK;
    run->work -= bill.withheld;
    run->billed += bill.withheld;
    return bill;
}

static inline void run_close_bill(Run *run, const Expr *expr, Bill bill)
{
    int64_t steps = bill.opening - run->work - run->billed;
    if (run->work >= 0) {
        run->work += bill.withheld;
        run->billed -= bill.withheld;
    }
    if (steps > ORDINARY_WORK) {
        meter_charge(&run->eval->meter, expr->hash, steps);
        run->billed += steps;
    }
}

Value run_expr(Run *run, const Expr *expr, const Nested *scope);

// An operand of the expression that is being evaluated.
static inline Value run_operand(Run *run, Value operand, const Nested *scope)
{
    return operand.type == VALUE_EXPR ? run_expr(run, operand.expr, scope) : operand;
}

// An attribute or an item, which is written elsewhere, and so counts against the limits.
Value run_enter(Run *run, Value value, const Nested *scope);
// As run_enter, but a failure is only an error value.
Value run_enter_apart(Run *run, Value value, const Nested *scope);
// `a ? b : c` or `ifThenElse(a, b, c)`.
Value run_choice(Run *run, const Expr *expr, const Nested *scope);
// Finds, unevaluated, what a node that names an attribute stands for. The run strays.
bool run_resolve(Run *run, const Expr *reference, const Nested *scope, Value *value);
// Looks for the node's name in `scope` and the ads around it, and moves `scope` to the last tried.
bool run_find_outward(Run *run, const Expr *reference, const Nested **scope, Value *value);
// The scope's own attribute, unevaluated.
bool run_find(Run *run, const Nested *scope, Name name, Value *value);
// The scope with its attributes as members; NULL for a record that cannot list them.
const Nested *run_members(Run *run, const Nested *scope);
// Scratch memory, paid for in work. It never fails; the next run_spend does.
NEVER_NULL void *run_alloc(Run *run, size_t count, size_t size);
// These keep the arrays that they are given.
Value run_list(Run *run, List list);
Value run_nested(Run *run, Nested nested);

Value operate_unary(Operator op, Value operand);
// Any operator but && and ||.
Value operate(Run *run, Operator op, Value left, Value right);
