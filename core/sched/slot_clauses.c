#include "core/sched/slot_clauses.h"

#include "core/base/bitset.h"

// Bounds the work on attributes that refer to each other.
enum { MOST_EXPANSIONS = 32 };

typedef struct {
    Matcher *matcher;
    Map clause_ids;
    OfferRecord record;
    Ids clauses; // of the offer in hand
    // The attributes that were opened to find them, and what each held.
    Attributes opened;
} Splitter;

static Value look_up(Splitter *splitter, Name name)
{
    const Record *record = &splitter->record.record;
    Value value;
    if (!record->find(record, name, &splitter->record.slot.eval->scratch, &value))
        value = value_undefined();
    return value;
}

static void add_clause(Splitter *splitter, const Expr *expr)
{
    Matcher *matcher = splitter->matcher;
    Id id = map_number(&splitter->clause_ids, expr ? expr_hash(expr) : 0);
    if (id == matcher->slot_clauses.count)
        vec_push(&matcher->slot_clauses, (SlotClause){.expr = expr});
    vec_push(&splitter->clauses, id);
}

// `whole` is the clause that names the attribute, which stands if it cannot be split further.
static void open_attribute(Splitter *splitter, Name name, const Expr *whole)
{
    Value value = look_up(splitter, name);
    vec_push(&splitter->opened, (Attribute){name, value});
    if (value.type != VALUE_EXPR) {
        if (whole || !value_is_true(value))
            add_clause(splitter, whole);
        return;
    }
    const Reads *reads = reads_of(&splitter->matcher->offers->engine->reads, value.expr);
    for (size_t i = 0; i < reads->clause_count; i++) {
        Reference only;
        if (splitter->opened.count < MOST_EXPANSIONS &&
            expr_is_reference(reads->clauses[i], &only) && only.scope != SCOPE_TARGET)
            open_attribute(splitter, only.name, reads->clauses[i]);
        else
            add_clause(splitter, reads->clauses[i]);
    }
}

// Neighbours nearly always have the same policy.
static bool splits_as_before(Splitter *splitter)
{
    vec_each(attribute, &splitter->opened) {
        Value value = look_up(splitter, attribute->name), before = attribute->value;
        if (value.type != before.type ||
            (value.type == VALUE_EXPR ? value.expr != before.expr
                                      : value_is_true(value) != value_is_true(before)))
            return false;
    }
    return splitter->opened.count > 0;
}

static void add_holder(SlotClause *clause, Id offer)
{
    if (!clause->holders.count)
        clause->first_word = clause->end_word = offer / 64;
    for (; clause->end_word <= offer / 64; clause->end_word++)
        vec_push(&clause->holders, 0);
    bitset_add(clause->holders.at, offer - clause->first_word * 64);
}

void slot_clauses_collect(Matcher *matcher)
{
    Splitter splitter = {.matcher = matcher};
    for (Id offer = 0; offer < matcher->offers->all.count; offer++) {
        splitter.record = offer_record(matcher->offers, offer);
        if (!splits_as_before(&splitter)) {
            splitter.clauses.count = splitter.opened.count = 0;
            open_attribute(&splitter, NAME_Requirements, NULL);
        }
        vec_each(clause, &splitter.clauses)
            add_holder(&matcher->slot_clauses.at[*clause], offer);
    }
    map_free(&splitter.clause_ids);
    vec_free(&splitter.clauses);
    vec_free(&splitter.opened);
}
