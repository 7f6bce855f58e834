#include "core/sched/column.h"

static bool is_usage(Name name)
{
    return name == NAME_RemoteUserResourcesInUse || name == NAME_RemoteGroupResourcesInUse;
}

// The devices stand for themselves, which spares a column for each one's attribute.
static bool lists_devices(const Offers *offers, Id offer, Name name)
{
    return is_device_list(offers->ledger->pool, offers_slot(offers, offers->all.at[offer].slot),
                          name);
}

static void note_expression(Column *column, const Offers *offers, const Expr *expr)
{
    bool added;
    map_insert(&column->seen, expr_hash(expr), &added);
    if (!added)
        return;
    const Reads *reads = reads_of(&offers->engine->reads, expr);
    column->has_expressions = true;
    column->flags |= reads->flags;
    for (size_t i = 0; i < reads->reference_count; i++) {
        Reference reference = {reads->references[i].name, .scope = reads->references[i].scope};
        map_insert(&column->seen, (uint64_t)reference.name << 2 | reference.scope, &added);
        if (added)
            vec_push(&column->references, reference);
    }
}

static void add_kin(Column *column, const Offers *offers, Id kin, Id example)
{
    Stored stored = {.is_read = true};
    stored.origin = offer_attribute_origin(offers, example, column->name, &stored.value);
    if (stored.origin == ORIGIN_OTHER && lists_devices(offers, example, column->name))
        stored.origin = ORIGIN_STATE;
    bool is_stored = stored.origin == ORIGIN_STORED;
    bool as_before = column->last.is_read && stored.origin == column->last.origin &&
                     (!is_stored || value_is_copy(stored.value, column->last.value));
    stored.hash = as_before ? column->last.hash : is_stored ? value_hash(stored.value) : 0;
    column->uneven |= stored.origin > ORIGIN_STORED || (column->last.is_read && !as_before);
    column->origins |= 1U << stored.origin;
    column->kins_read++;
    column->last = column->by_kin.at[kin] = stored;
    if (!as_before && is_stored && stored.value.type == VALUE_EXPR)
        note_expression(column, offers, stored.value.expr);
    if (stored.origin == ORIGIN_HOLDER && is_usage(column->name))
        column->flags |= EXPR_READS_USAGE;
}

const Column *column_survey(const Offers *offers, Name name)
{
    Kins *kins = &offers->engine->kins;
    Column *column = kins_column(kins, name);
    vec_extend_to(&column->by_kin, kins->all.count);
    for (Id kin = 0; kin < kins->all.count && column->kins_read < kins->all.count; kin++)
        if (!column->by_kin.at[kin].is_read && kins->all.at[kin].example != NO_ID)
            add_kin(column, offers, kin, kins->all.at[kin].example);
    for (Id offer = 0; column->origins >> ORIGIN_OTHER && offer < offers->all.count; offer++) {
        Value value;
        if (column_of_kin(column, offers, offer)->origin == ORIGIN_OTHER &&
            offer_find_unaltered(offers, offer, name, &value) && value.type == VALUE_EXPR)
            note_expression(column, offers, value.expr);
    }
    return column;
}

inline bool column_find(const Column *column, const Offers *offers, Id offer, Value *value)
{
    const Stored *stored = column_of_kin(column, offers, offer);
    if (stored->origin > ORIGIN_AMOUNT)
        return offer_find_unaltered(offers, offer, column->name, value);
    *value = stored->origin == ORIGIN_AMOUNT ? value_of_amount(column_amount(stored, offers, offer))
                                             : stored->value;
    return stored->origin != ORIGIN_NONE;
}

inline uint64_t column_hash(Aspect aspect, const Offers *offers, Id offer)
{
    const Column *column = aspect.column;
    const Stored *stored = column_of_kin(column, offers, offer);
    if (stored->origin <= ORIGIN_STORED)
        return stored->hash;
    // Use changes with each match, so offers are told apart by whose use it is.
    if (stored->origin == ORIGIN_HOLDER && is_usage(column->name)) {
        Id holder = offers->all.at[offer].holder;
        return 1 + (column->name == NAME_RemoteUserResourcesInUse
                        ? holder
                        : offers->ledger->census.accounts.at[holder].group);
    }
    Value value;
    if (!column_find(column, offers, offer, &value))
        return 0;
    if (stored->origin == ORIGIN_STATE && value.type == VALUE_EXPR) {
        ColumnRecord record = column_record(offers, offer);
        value = eval_value(&offers->engine->eval, value, &record.record, NULL);
    }
    return aspect.type_only && value.type != VALUE_EXPR ? 1 + (uint64_t)value.type
                                                        : value_hash(value);
}

static bool find(const Record *base, Name name, Arena *scratch, Value *value)
{
    const ColumnRecord *record = (const ColumnRecord *)base;
    const Offers *offers = record->offers;
    const Stored *stored = kins_stored(&offers->engine->kins, name, offers->kin_of[record->offer]);
    if (stored) {
        *value = stored->value;
        return stored->origin == ORIGIN_STORED;
    }
    if (!offers->all.at[record->offer].altered)
        return offer_find_unaltered(offers, record->offer, name, value);
    OfferRecord offer = offer_record(offers, record->offer);
    return offer.record.find(&offer.record, name, scratch, value);
}

ColumnRecord column_record(const Offers *offers, Id offer)
{
    return (ColumnRecord){{find}, offers, offer};
}
