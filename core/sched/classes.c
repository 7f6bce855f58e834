#include "core/sched/classes.h"

#include "core/base/bitset.h"
#include "core/base/hash.h"

enum { FEW_CLASSES = 32 };

// One attribute, over all offers.
typedef struct {
    Partition partition;
    Reads reads; // of all its expressions together
    bool everywhere;
    const Value *numbers; // by class, if every offer has a plain number; else NULL
} Column;

// The search for all that an expression reads.
typedef struct {
    Classes *classes;
    const Record *job;
    uint64_t signature;
    unsigned flags;
    bool both_sides; // under countMatches and its kin, a name may be looked up in either ad
} Search;

static void list_members(Classes *classes, Partition *partition)
{
    const Offers *offers = classes->offers;
    if (partition->count > FEW_CLASSES)
        return;
    uint64_t *members = arena_new(&classes->arena, uint64_t, partition->count * offers->words);
    for (size_t offer = 0; offer < offers->all.count; offer++)
        bitset_add(members + partition->class_of[offer] * offers->words, offer);
    partition->members = members;
}

// Use changes with each match, so these two are classed by whose use it is.
static bool usage_key(const Offers *offers, const Offer *offer, Name name, uint64_t *key)
{
    if (name != NAME_RemoteUserResourcesInUse && name != NAME_RemoteGroupResourcesInUse)
        return false;
    bool by_group = name == NAME_RemoteGroupResourcesInUse && offer->holder != NO_ID;
    *key = by_group ? offers->ledger->census.accounts.at[offer->holder].group : offer->holder;
    return true;
}

static void merge_reads(Engine *engine, const Expr *expr, Map *seen, References *all,
                        unsigned *flags)
{
    const Reads *reads = reads_of(&engine->reads, expr);
    *flags |= reads->flags;
    for (size_t i = 0; i < reads->reference_count; i++) {
        Reference reference = reads->references[i];
        bool added;
        map_insert(seen, (uint64_t)reference.name << 2 | reference.scope, &added);
        if (added)
            vec_push(all, reference);
    }
}

// A column is one look at every ad, which is mostly waiting for memory.
static void prefetch_ahead(const Offers *offers, size_t offer)
{
    const size_t step = 6;
    if (offer + 3 * step >= offers->all.count)
        return;
    const Slot *far = offers_slot(offers, offers->all.at[offer + 3 * step].slot);
    __builtin_prefetch(far);
    __builtin_prefetch(&far->activation.as_read);
    __builtin_prefetch(offers_slot(offers, offers->all.at[offer + 2 * step].slot)->ad);
    ad_prefetch(offers_slot(offers, offers->all.at[offer + step].slot)->ad);
}

static Column *read_column(Classes *classes, Name name)
{
    const Offers *offers = classes->offers;
    Column *column = arena_new(&classes->arena, Column, 1);
    uint32_t *class_of = arena_new(&classes->arena, uint32_t, offers->all.count);
    Map values = {0}, seen = {0};
    References references = {0};
    Vec(Value) numbers = {0};
    column->everywhere = true;
    uint64_t last_key = 0;
    for (Id id = 0; id < offers->all.count; id++) {
        prefetch_ahead(offers, id);
        // An offer that is altered now may be restored later, and must then fall in its class.
        OfferRecord record = offer_record(offers, id);
        Offer unaltered = {.holder = record.offer->holder};
        record.offer = &unaltered;
        Value value;
        bool found =
            record.record.find(&record.record, name, &offers->engine->eval.scratch, &value);
        // The devices stand for themselves, which spares a column for each one's attribute.
        if (found && value.type == VALUE_EXPR &&
            is_device_list(offers->ledger->pool, record.slot.slot, name))
            value = eval_value(&offers->engine->eval, value, &record.record, NULL);
        uint64_t key = found ? value_hash(value) : 0;
        if (usage_key(offers, &unaltered, name, &key))
            column->reads.flags |= EXPR_READS_USAGE;
        size_t before = values.count;
        class_of[id] = id && key == last_key ? class_of[id - 1] : map_number(&values, key);
        last_key = key;
        column->everywhere &= found;
        if (values.count > before && found && value.type == VALUE_EXPR)
            merge_reads(offers->engine, value.expr, &seen, &references, &column->reads.flags);
        if (values.count > before && found &&
            (value.type == VALUE_INTEGER || value.type == VALUE_REAL))
            vec_push(&numbers, value);
    }
    if (numbers.count == values.count && !(column->reads.flags & EXPR_READS_USAGE))
        column->numbers = arena_copy(&classes->arena, numbers.at, numbers.count, sizeof(Value));
    vec_free(&numbers);
    column->partition = (Partition){class_of, values.count, NULL};
    list_members(classes, &column->partition);
    column->reads.references =
        arena_copy(&classes->arena, references.at, references.count, sizeof *references.at);
    column->reads.reference_count = references.count;
    vec_free(&references);
    map_free(&values);
    map_free(&seen);
    return column;
}

static const Column *column_of(Classes *classes, Name name)
{
    MapEntry *entry = map_insert(&classes->columns, name, NULL);
    if (!entry->pointer)
        entry->pointer = read_column(classes, name);
    return entry->pointer;
}

const Partition *classes_by_attribute(Classes *classes, Name name)
{
    return &column_of(classes, name)->partition;
}

static bool find_in_columns(const Record *base, Name name, Arena *scratch, Value *value)
{
    const ClassRecord *record = (const ClassRecord *)base;
    const MapEntry *entry = map_find(&record->classes->columns, name);
    const Column *column = entry ? entry->pointer : NULL;
    if (column && column->numbers) {
        *value = column->numbers[column->partition.class_of[record->offer]];
        return true;
    }
    OfferRecord offer = offer_record(record->classes->offers, record->offer);
    return offer.record.find(&offer.record, name, scratch, value);
}

ClassRecord class_record(const Classes *classes, Id offer)
{
    return (ClassRecord){{find_in_columns}, classes, offer};
}

static void follow(Search *search, const Reads *reads, Side side);

// These return whether the attribute is sure to be found on that side.
static bool visit_slot(Search *search, Name name)
{
    const Column *column = column_of(search->classes, name);
    if (ids_add_once(&search->classes->names[SIDE_SLOT], name))
        follow(search, &column->reads, SIDE_SLOT);
    return column->everywhere;
}

static bool visit_job(Search *search, Name name)
{
    Engine *engine = search->classes->offers->engine;
    Value value;
    bool found = search->job->find(search->job, name, &engine->eval.scratch, &value);
    if (!ids_add_once(&search->classes->names[SIDE_JOB], name))
        return found;
    search->signature = hash_mix(search->signature, found ? value_hash(value) : 0);
    if (found && value.type == VALUE_EXPR)
        follow(search, reads_of(&engine->reads, value.expr), SIDE_JOB);
    return found;
}

static bool visit(Search *search, Side side, Name name)
{
    const Ids *names = search->classes->names;
    // Following a longer chain of attributes costs more than evaluating it.
    enum { MOST_NAMES = 400 };
    if (names[SIDE_SLOT].count + names[SIDE_JOB].count > MOST_NAMES) {
        search->flags |= EXPR_READS_ANY;
        return true;
    }
    return side == SIDE_SLOT ? visit_slot(search, name) : visit_job(search, name);
}

static void follow(Search *search, const Reads *reads, Side side)
{
    search->flags |= reads->flags;
    for (size_t i = 0; i < reads->reference_count; i++) {
        const Reference *reference = &reads->references[i];
        bool settled = (reference->scope != SCOPE_TARGET || search->both_sides) &&
                       visit(search, side, reference->name);
        if (!settled || search->both_sides)
            visit(search, side == SIDE_SLOT ? SIDE_JOB : SIDE_SLOT, reference->name);
    }
}

static Partition *combine(Classes *classes, const Ids *names, bool singly)
{
    size_t count = classes->offers->all.count;
    uint32_t *class_of = arena_new(&classes->arena, uint32_t, count);
    Partition *partition = arena_new(&classes->arena, Partition, 1);
    *partition = (Partition){class_of, singly ? count : 1, NULL};
    for (uint32_t offer = 0; singly && offer < count; offer++)
        class_of[offer] = offer;
    for (size_t i = 0; !singly && i < names->count; i++) {
        const Partition *by = classes_by_attribute(classes, names->at[i]);
        if (by->count == 1)
            continue;
        Map pairs = {0};
        for (size_t offer = 0; offer < count; offer++)
            class_of[offer] =
                map_number(&pairs, (uint64_t)class_of[offer] << 32 | by->class_of[offer]);
        partition->count = pairs.count;
        map_free(&pairs);
    }
    list_members(classes, partition);
    return partition;
}

static const Partition *partition_by(Classes *classes, const Ids *names, bool singly)
{
    if (names->count == 1 && !singly)
        return classes_by_attribute(classes, names->at[0]);
    uint64_t key = singly;
    for (size_t i = 0; !singly && i < names->count; i++)
        key += hash_mix(0, names->at[i]);
    MapEntry *entry = map_insert(&classes->partitions, key, NULL);
    if (!entry->pointer)
        entry->pointer = combine(classes, names, singly);
    return entry->pointer;
}

static Search search_from(Classes *classes, const Expr *expr, Side side, const Record *job,
                          bool both_sides)
{
    Search search = {classes, job, hash_mix(expr_hash(expr), side), 0, both_sides};
    classes->names[SIDE_SLOT].count = classes->names[SIDE_JOB].count = 0;
    follow(&search, reads_of(&classes->offers->engine->reads, expr), side);
    return search;
}

Dependence classes_dependence(Classes *classes, const Expr *expr, Side side, const Record *job)
{
    Search search = search_from(classes, expr, side, job, false);
    if (search.flags & EXPR_SHIFTS_SCOPE)
        search = search_from(classes, expr, side, job, true);
    bool opaque = search.flags & (EXPR_READS_ANY | EXPR_IS_RANDOM);
    return (Dependence){search.signature, partition_by(classes, &classes->names[SIDE_SLOT], opaque),
                        opaque || search.flags & EXPR_READS_USAGE};
}

void classes_free(Classes *classes)
{
    map_free(&classes->columns);
    map_free(&classes->partitions);
    vec_free(&classes->names[SIDE_SLOT]);
    vec_free(&classes->names[SIDE_JOB]);
    arena_free(&classes->arena);
}
