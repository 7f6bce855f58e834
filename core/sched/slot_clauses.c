#include "core/sched/slot_clauses.h"

// Bounds the work on attributes that refer to each other.
enum { MOST_EXPANSIONS = 32 };

typedef struct {
    Classes *classes;
    SlotClauses all;
    Map clause_ids;
    // Of the offer that was split last:
    Id offer;
    Ids clauses;
    Vec(const Column *) opened; // to find them
} Splitter;

static void add_clause(Splitter *splitter, const Expr *expr)
{
    Id id = map_number(&splitter->clause_ids, expr ? expr_hash(expr) : 0);
    if (id == splitter->all.count)
        vec_push(&splitter->all, (SlotClause){.expr = expr});
    vec_push(&splitter->clauses, id);
}

// `whole` is the clause that names the attribute, which stands if it cannot be split further.
static void open_attribute(Splitter *splitter, Name name, const Expr *whole)
{
    const Column *column = classes_column(splitter->classes, name);
    Value value = column_value(column, splitter->offer);
    vec_push(&splitter->opened, column);
    if (value.type != VALUE_EXPR) {
        if (whole || !value_is_true(value))
            add_clause(splitter, whole);
        return;
    }
    const Reads *reads = reads_of(&splitter->classes->offers->engine->reads, value.expr);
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
static bool splits_as_before(const Splitter *splitter, Id offer)
{
    vec_each(column, &splitter->opened)
        if (!value_is_copy(column_value(*column, offer), column_value(*column, splitter->offer)))
            return false;
    return splitter->opened.count > 0;
}

static void add_holders(Splitter *splitter, size_t word, uint64_t holders)
{
    vec_each(id, &splitter->clauses) {
        SlotClause *clause = &splitter->all.at[*id];
        if (!clause->holders.count)
            clause->first_word = clause->end_word = word;
        for (; clause->end_word <= word; clause->end_word++)
            vec_push(&clause->holders, 0);
        clause->holders.at[word - clause->first_word] |= holders;
    }
}

static void split_word(Splitter *splitter, size_t word)
{
    size_t count = splitter->classes->offers->all.count;
    uint64_t alike = 0;
    for (Id offer = (Id)word * 64; offer < count && offer / 64 == word; offer++) {
        if (!splits_as_before(splitter, offer)) {
            if (alike)
                add_holders(splitter, word, alike);
            alike = splitter->clauses.count = splitter->opened.count = 0;
            splitter->offer = offer;
            open_attribute(splitter, NAME_Requirements, NULL);
        }
        alike |= (uint64_t)1 << offer % 64;
    }
    add_holders(splitter, word, alike);
}

SlotClauses slot_clauses_collect(Classes *classes)
{
    Splitter splitter = {.classes = classes};
    for (size_t word = 0; word < classes->offers->words; word++)
        split_word(&splitter, word);
    map_free(&splitter.clause_ids);
    vec_free(&splitter.clauses);
    vec_free(&splitter.opened);
    return splitter.all;
}

void slot_clauses_free(SlotClauses *clauses)
{
    vec_each(clause, clauses)
        vec_free(&clause->holders);
    vec_free(clauses);
}
