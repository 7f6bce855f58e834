#include "core/sched/column.h"

typedef struct {
    const Offers *offers;
    Name name;
    Column column;
    OfferRecord record;
    Offer unaltered;
    Map seen; // expressions and references
    const Expr *last_expr;
    References references;
} Reader;

static void merge_reads(Reader *reader, const Expr *expr)
{
    bool added;
    map_insert(&reader->seen, expr_hash(expr), &added);
    if (!added)
        return;
    const Reads *reads = reads_of(&reader->offers->engine->reads, expr);
    reader->column.reads.flags |= reads->flags;
    for (size_t i = 0; i < reads->reference_count; i++) {
        Reference reference = reads->references[i];
        map_insert(&reader->seen, (uint64_t)reference.name << 2 | reference.scope, &added);
        if (added)
            vec_push(&reader->references, reference);
    }
}

static void note_value(Reader *reader, bool found, Value *value)
{
    if (!found) {
        *value = (Value){.type = VALUE_ERROR, .integer = 1};
        reader->column.everywhere = false;
    } else if (value->type == VALUE_EXPR && value->expr != reader->last_expr) {
        merge_reads(reader, reader->last_expr = value->expr);
    }
}

// An offer that is altered now may be restored later, so it is read as it was.
static void read_offer(Reader *reader, Id id, Value *value)
{
    OfferRecord *record = &reader->record;
    const Offer *offer = &reader->offers->all.at[id];
    reader->unaltered.holder = offer->holder;
    record->slot.slot = offers_slot(reader->offers, offer->slot);
    bool found =
        record->record.find(&record->record, reader->name, &record->slot.eval->scratch, value);
    // The devices stand for themselves, which spares a column for each one's attribute.
    if (found && value->type == VALUE_EXPR && value->expr != reader->last_expr &&
        is_device_list(record->slot.pool, record->slot.slot, reader->name)) {
        *value = eval_value(record->slot.eval, *value, &record->record, NULL);
        reader->column.stands_in = true;
    }
    note_value(reader, found, value);
}

static void read_values(Reader *reader, const Kins *kins, const Stored *stored, bool by_kin,
                        Value *values)
{
    reader->record = offer_record(reader->offers, 0);
    reader->record.offer = &reader->unaltered;
    for (Id i = 0; i < reader->column.count; i++) {
        const Kin *kin = &kins->all.at[by_kin ? i : kins->of_offer[i]];
        const Stored *known = &stored[kin->lasting];
        values[i] = known->value;
        if (known->kind == STORED_DIFFERS)
            read_offer(reader, by_kin ? kin->first : i, &values[i]);
        else
            note_value(reader, known->kind == STORED_VALUE, &values[i]);
    }
}

// Use changes with each match, so offers are told apart by whose use it is.
static void stand_in_for_usage(Reader *reader, Value *values)
{
    const Offers *offers = reader->offers;
    const Census *census = &offers->ledger->census;
    bool by_group = reader->name == NAME_RemoteGroupResourcesInUse;
    for (size_t i = 0; i < offers->all.count; i++) {
        Id holder = offers->all.at[i].holder;
        values[i] =
            value_integer(by_group && holder != NO_ID ? census->accounts.at[holder].group : holder);
    }
    reader->column.reads.flags |= EXPR_READS_USAGE;
    reader->column.everywhere = false;
    reader->column.stands_in = true;
}

static bool kins_agree(const Kins *kins, const Stored *stored)
{
    vec_each(kin, &kins->all)
        if (!kin->alone && stored[kin->lasting].kind == STORED_DIFFERS)
            return false;
    return true;
}

Column column_read(const Kins *kins, Name name, Arena *arena)
{
    const Offers *offers = kins->offers;
    bool of_usage = name == NAME_RemoteUserResourcesInUse || name == NAME_RemoteGroupResourcesInUse;
    const Stored *stored = kins_stored(kins, name);
    bool by_kin = !of_usage && kins_agree(kins, stored);
    size_t count = by_kin ? kins->all.count : offers->all.count;
    Value *values = arena_new(arena, Value, count);
    Reader reader = {offers, name,
                     .column = {values, count, by_kin ? kins->of_offer : NULL, .everywhere = true}};
    // Values that are worked out have to last, so the evaluator writes them to the same arena.
    Eval *eval = &offers->engine->eval;
    Arena scratch = eval->scratch;
    eval->scratch = *arena;
    if (of_usage)
        stand_in_for_usage(&reader, values);
    else if (count)
        read_values(&reader, kins, stored, by_kin, values);
    *arena = eval->scratch;
    eval->scratch = scratch;

    reader.column.reads.references =
        arena_copy(arena, reader.references.at, reader.references.count, sizeof(Reference));
    reader.column.reads.reference_count = reader.references.count;
    vec_free(&reader.references);
    map_free(&reader.seen);
    return reader.column;
}
