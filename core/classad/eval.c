// The way into the evaluator, and results that stand alone on the way out.
#include "core/classad/run.h"

enum { RESULT_NESTING_LIMIT = 100 };

static bool copy_found(const Value *found, Value *value)
{
    if (found)
        *value = *found;
    return found;
}

static bool find_in_ad(const Record *record, Name name, Arena *scratch, Value *value)
{
    (void)scratch;
    return copy_found(ad_find(((const AdRecord *)record)->ad, name), value);
}

static bool find_in_draft(const Record *record, Name name, Arena *scratch, Value *value)
{
    (void)scratch;
    return copy_found(ad_draft_find(((const DraftRecord *)record)->draft, name), value);
}

AdRecord record_of_ad(const Ad *ad)
{
    return (AdRecord){{find_in_ad}, ad};
}

DraftRecord record_of_draft(const AdDraft *draft)
{
    return (DraftRecord){{find_in_draft}, draft};
}

const Nested *run_members(Run *run, const Nested *scope)
{
    if (!scope->record)
        return scope;
    if (scope->record->find != find_in_ad || run->work < 0)
        return NULL;
    Attributes attributes = {0};
    ad_attributes(((const AdRecord *)scope->record)->ad, &attributes);
    size_t count = attributes.count;
    Label *labels = run_alloc(run, count, sizeof *labels);
    Value *values = run_alloc(run, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        labels[i] = (Label){attributes.at[i].name, name_text(attributes.at[i].name)};
        values[i] = attributes.at[i].value;
    }
    vec_free(&attributes);
    return run_nested(run, (Nested){.count = count, .labels = labels, .values = values}).nested;
}

static Value settle(Run *run, Value value, const Nested *scope, int depth);

static const Value *settle_each(Run *run, const Value *values, size_t count, const Nested *scope,
                                int depth)
{
    Value *settled = run_alloc(run, count, sizeof *settled);
    for (size_t i = 0; i < count && run->work >= 0; i++) {
        settled[i] = settle(run, run_enter_apart(run, values[i], scope), scope, depth + 1);
        if (settled[i].type == VALUE_STRING)
            run_spend_bytes(run, strlen(settled[i].string));
    }
    return settled;
}

// Evaluates all that a list or an ad holds, since its scope ends with the evaluation.
static Value settle(Run *run, Value value, const Nested *scope, int depth)
{
    if (value.type != VALUE_LIST && value.type != VALUE_CLASSAD)
        return value;
    if (depth == RESULT_NESTING_LIMIT)
        return value_error();
    if (value.type == VALUE_LIST) {
        const List *list = value.list;
        const Value *items =
            settle_each(run, list->items, list->count, list->scope ? list->scope : scope, depth);
        return run_list(run, (List){.count = list->count, .items = items});
    }
    const Nested *ad = run_members(run, value.nested);
    if (!ad)
        return value_error();
    const Value *values = settle_each(run, ad->values, ad->count, value.nested, depth);
    return run_nested(run, (Nested){.count = ad->count, .labels = ad->labels, .values = values});
}

static int64_t work_allowed(Eval *eval)
{
    if (!eval->meter.spent && eval->meter.moment == eval->now)
        return WORK_LIMIT;
    meter_turn_to(&eval->meter, eval->now);
    int64_t ration = meter_ration(&eval->meter);
    return ration > WORK_LIMIT ? WORK_LIMIT : ration + ORDINARY_WORK;
}

Value eval_value(Eval *eval, Value value, const Record *my, const Record *target)
{
    if (value.type != VALUE_EXPR)
        return value;
    if (value.expr->kind == EXPR_LIST && value.expr->list)
        return (Value){.type = VALUE_LIST, .list = value.expr->list};
    Nested theirs = {.record = target};
    Nested mine = {.record = my, .other = target ? &theirs : NULL};
    theirs.other = &mine;
    const Expr *expr = value.expr;
    int64_t work = work_allowed(eval);
    Run run = {.eval = eval, .work = work};
    value = run_enter(&run, value, &mine);
    if (value.type == VALUE_LIST || value.type == VALUE_CLASSAD) {
        Bill bill = run_open_bill(&run, expr);
        value = settle(&run, value, &mine, 0);
        run_close_bill(&run, expr, bill);
    }
    eval->meter.ordinary_steps += work - run.work - run.billed;
    eval->overruns += run.work < 0;
    return run.has_failed || run.work < 0 ? value_error() : value;
}

Value eval_expr(Eval *eval, const Expr *expr, const Record *my, const Record *target)
{
    return eval_value(eval, value_of_expr(expr), my, target);
}

Value eval_on_credit(Eval *eval, Credit *credit, const Expr *expr, const Record *my,
                     const Record *target)
{
    WorkMeter *meter = &eval->meter;
    if (!credit->is_spent && meter->barred.count && map_find(&meter->barred, credit->holder)) {
        credit->is_spent = true;
        eval->overruns++;
    }
    if (credit->is_spent)
        return value_error();
    int64_t before = meter->ordinary_steps;
    size_t overruns = eval->overruns;
    Value value = eval_expr(eval, expr, my, target);
    int64_t steps = meter->ordinary_steps - before;
    credit->steps -= steps;
    if (credit->steps < 0) {
        meter->spent += steps;
        eval->overruns += -credit->steps > meter_ration(meter);
    }
    credit->is_spent = eval->overruns > overruns;
    if (credit->is_spent)
        map_insert(&meter->barred, credit->holder, NULL);
    return value;
}

Value eval_attribute(Eval *eval, Name name, const Record *my, const Record *target)
{
    Value value;
    if (!my || !my->find(my, name, &eval->scratch, &value))
        return value_undefined();
    return eval_value(eval, value, my, target);
}

Value eval_in_ad(Eval *eval, const Ad *ad, Name name)
{
    AdRecord record = record_of_ad(ad);
    return eval_attribute(eval, name, &record.record, NULL);
}

Value eval_nested(Eval *eval, const Nested *nested, Name name)
{
    Run run = {.eval = eval, .work = WORK_LIMIT};
    Value value;
    return run_find(&run, nested, name, &value) ? value : value_undefined();
}

void eval_free(Eval *eval)
{
    arena_free(&eval->scratch);
    meter_free(&eval->meter);
}
