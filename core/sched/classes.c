#include "core/sched/classes.h"

#include "core/base/hash.h"

// Following a longer chain of attributes costs more than evaluating it.
enum { MOST_NAMES = 400 };
// With these, any two offers may differ.
enum { OPAQUE = EXPR_READS_ANY | EXPR_IS_RANDOM };

// The search for all that an expression reads.
typedef struct {
    Classes *classes;
    const Record *job;
    uint64_t signature;
    unsigned flags;
    bool both_sides; // under countMatches and its kin, a name may be looked up in either ad
    size_t names;
} Search;

#define keep(classes, Type, value) \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a type takes none */ \
    ((const Type *)arena_copy(&(classes)->arena, (Type[]){value}, 1, sizeof(Type)))

// Valid until the next call.
static Facts *facts_of(Classes *classes, Name name)
{
    vec_extend_to(&classes->facts, name + 1);
    return &classes->facts.at[name];
}

static const Kins *kins_of(Classes *classes)
{
    if (!classes->kins.of_offer)
        classes->kins = kins_find(classes->offers, &classes->arena);
    return &classes->kins;
}

const Column *classes_column(Classes *classes, Name name)
{
    Facts *facts = facts_of(classes, name);
    if (!facts->column)
        facts->column = keep(classes, Column, column_read(kins_of(classes), name, &classes->arena));
    return facts->column;
}

const Ladder *classes_ladder(Classes *classes, Name name)
{
    const Column *column = classes_column(classes, name);
    Facts *facts = facts_of(classes, name);
    if (!facts->ladder_tried)
        facts->ladder = ladder_build(column, classes->offers, &classes->arena);
    facts->ladder_tried = true;
    return facts->ladder;
}

static bool find_in_columns(const Record *base, Name name, Arena *scratch, Value *value)
{
    const ClassRecord *record = (const ClassRecord *)base;
    const Classes *classes = record->classes;
    const Column *column = name < classes->facts.count ? classes->facts.at[name].column : NULL;
    if (column && !column->stands_in) {
        *value = column_value(column, record->offer);
        return !column_value_is_missing(*value);
    }
    OfferRecord offer = offer_record(classes->offers, record->offer);
    return offer.record.find(&offer.record, name, scratch, value);
}

ClassRecord class_record(const Classes *classes, Id offer)
{
    return (ClassRecord){{find_in_columns}, classes, offer};
}

static void follow(Search *search, const Reads *reads, Side side);

static void visit_slot(Search *search, Name name)
{
    vec_push(&search->classes->slot_names, name);
    follow(search, &classes_column(search->classes, name)->reads, SIDE_SLOT);
}

static void visit_job(Search *search, Name name)
{
    Engine *engine = search->classes->offers->engine;
    Value value;
    bool found = search->job->find(search->job, name, &engine->eval.scratch, &value);
    facts_of(search->classes, name)->in_job = found;
    search->signature = hash_mix(search->signature, found ? value_hash(value) : 0);
    if (found && value.type == VALUE_EXPR)
        follow(search, reads_of(&engine->reads, value.expr), SIDE_JOB);
}

// Returns whether the attribute is sure to be found on that side.
static bool visit(Search *search, Side side, Name name)
{
    Classes *classes = search->classes;
    uint32_t *visited = &facts_of(classes, name)->visited[side];
    if (*visited != classes->searches) {
        if (++search->names > MOST_NAMES) {
            search->flags |= EXPR_READS_ANY;
            return true;
        }
        *visited = classes->searches;
        (side == SIDE_SLOT ? visit_slot : visit_job)(search, name);
    }
    const Facts *facts = &classes->facts.at[name];
    return side == SIDE_SLOT ? facts->column->everywhere : facts->in_job;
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

static Search search_from(Classes *classes, const Expr *expr, Side side, const Record *job,
                          bool both_sides)
{
    Search search = {classes, job, hash_mix(expr_hash(expr), side), .both_sides = both_sides};
    classes->searches++;
    classes->slot_names.count = 0;
    follow(&search, reads_of(&classes->offers->engine->reads, expr), side);
    return search;
}

static Search search_fully(Classes *classes, const Expr *expr, Side side, const Record *job)
{
    Search search = search_from(classes, expr, side, job, false);
    return search.flags & EXPR_SHIFTS_SCOPE ? search_from(classes, expr, side, job, true) : search;
}

Dependence classes_dependence(Classes *classes, const Expr *expr, Side side, const Record *job)
{
    Search search = search_fully(classes, expr, side, job);
    return (Dependence){search.signature, search.flags & (OPAQUE | EXPR_READS_USAGE)};
}

static const Partition *partition_by(Classes *classes, Name name)
{
    Facts *facts = &classes->facts.at[name];
    if (!facts->partition)
        facts->partition = keep(
            classes, Partition,
            partition_by_column(facts->column, classes->offers, &classes->kins, &classes->arena));
    return facts->partition;
}

static Partition combine(Classes *classes, const Ids *names)
{
    if (!names->count)
        return partition_whole(classes->offers, kins_of(classes), &classes->arena);
    Partition partition = *partition_by(classes, names->at[0]);
    for (size_t i = 1; i < names->count; i++)
        partition = partition_meet(&partition, partition_by(classes, names->at[i]), classes->offers,
                                   &classes->arena);
    return partition;
}

const Partition *classes_partition(Classes *classes, const Expr *expr, Side side, const Record *job)
{
    bool opaque = search_fully(classes, expr, side, job).flags & OPAQUE;
    const Ids *names = &classes->slot_names;
    if (names->count == 1 && !opaque)
        return partition_by(classes, names->at[0]);
    uint64_t key = opaque;
    for (size_t i = 0; !opaque && i < names->count; i++)
        key += hash_mix(0, names->at[i]);
    MapEntry *entry = map_insert(&classes->partitions, key, NULL);
    if (!entry->pointer)
        entry->pointer = (void *)keep(classes, Partition,
                                      opaque ? partition_singly(classes->offers, &classes->arena)
                                             : combine(classes, names));
    return entry->pointer;
}

void classes_free(Classes *classes)
{
    vec_free(&classes->kins.all);
    vec_free(&classes->facts);
    map_free(&classes->partitions);
    vec_free(&classes->slot_names);
    arena_free(&classes->arena);
}
