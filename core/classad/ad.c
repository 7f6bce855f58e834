#include "core/base/hash.h"
#include "core/classad/store_private.h"

// Each ancestor slows a lookup, so a draft on an ad this deep absorbs it.
enum { DEPTH_LIMIT = 6 };

// Which names an ad holds itself, and where. Ads share shapes.
typedef struct {
    uint32_t count, mask;
    const Name *names;
    uint64_t filter;
    uint32_t slots[]; // a hash table of positions, counted from 1
} Shape;

struct Ad {
    const Ad *parent;
    const Shape *shape;
    uint8_t depth;
    bool has_expressions;
    Value values[];
};

static uint64_t filter_bit(Name name)
{
    return (uint64_t)1 << name % 64;
}

// The slot that has the name, or the free one where it belongs.
static inline uint32_t slot_of(const Shape *shape, Name name)
{
    uint32_t slot = (uint32_t)((uint64_t)(name * 0x9e3779b9U) * (shape->mask + 1) >> 32);
    while (shape->slots[slot] && shape->names[shape->slots[slot] - 1] != name)
        slot = (slot + 1) & shape->mask;
    return slot;
}

static Shape *create_shape(Arena *arena, const Attributes *attributes)
{
    uint32_t capacity = 2;
    while (capacity < attributes->count * 2)
        capacity *= 2;
    Shape *shape = arena_alloc(arena, 1, sizeof *shape + capacity * sizeof *shape->slots);
    Name *names = arena_new(arena, Name, attributes->count);
    shape->mask = capacity - 1;
    shape->names = names;
    vec_each(attribute, attributes) {
        names[shape->count++] = attribute->name;
        shape->slots[slot_of(shape, attribute->name)] = shape->count;
        shape->filter |= filter_bit(attribute->name);
    }
    return shape;
}

static bool is_expression(Value value)
{
    return value.type == VALUE_EXPR && !value.expr->is_constant;
}

const Ad *ad_create(Store *store, const Ad *parent, const Attributes *changes)
{
    uint64_t key = 0;
    vec_each(change, changes)
        key = hash_mix(key, change->name);
    pthread_mutex_lock(&store->lock);
    MapEntry *entry = map_insert(&store->shapes, key, NULL);
    if (!entry->pointer)
        entry->pointer = create_shape(&store->arena, changes);
    Ad *ad = arena_alloc(&store->arena, 1, sizeof *ad + changes->count * sizeof *ad->values);
    ad->shape = entry->pointer;
    pthread_mutex_unlock(&store->lock);
    ad->parent = parent;
    ad->depth = parent ? parent->depth + 1 : 1;
    for (size_t i = 0; i < changes->count; i++) {
        ad->values[i] = changes->at[i].value;
        ad->has_expressions |= is_expression(ad->values[i]);
    }
    return ad;
}

const Value *ad_find(const Ad *ad, Name name)
{
    for (; ad; ad = ad->parent) {
        const Shape *shape = ad->shape;
        uint32_t position =
            shape->filter & filter_bit(name) ? shape->slots[slot_of(shape, name)] : 0;
        if (position)
            return value_is_absent(ad->values[position - 1]) ? NULL : &ad->values[position - 1];
    }
    return NULL;
}

bool ads_surely_agree(const Ad *a, const Ad *b, const Ids *names)
{
    if (a->parent != b->parent || a->shape != b->shape)
        return false;
    for (size_t i = 0; a != b && i < a->shape->count; i++) {
        if (!value_is_copy(a->values[i], b->values[i]) && ids_have(names, a->shape->names[i]))
            return false;
    }
    return true;
}

static bool differ_in(const Ad *a, const Ad *b, Name name)
{
    const Value *first = ad_find(a, name), *second = ad_find(b, name);
    if (!first || !second)
        return first != second;
    return !value_is_copy(*first, *second) && value_hash(*first) != value_hash(*second);
}

// What comes from an ancestor of both is the same in both.
void ads_add_differences(const Ad *a, const Ad *b, NameFilter *names)
{
    for (const Ad *parts[] = {a, b}; parts[0] != parts[1];) {
        const Ad **deeper = &parts[!parts[0] || (parts[1] && parts[1]->depth > parts[0]->depth)];
        const Shape *shape = (*deeper)->shape;
        for (size_t i = 0; i < shape->count; i++)
            if (!name_filter_may_have(names, shape->names[i]) && differ_in(a, b, shape->names[i]))
                name_filter_add(names, shape->names[i]);
        *deeper = (*deeper)->parent;
    }
}

static Attribute own_attribute(const Ad *ad, size_t position)
{
    return (Attribute){ad->shape->names[position], ad->values[position]};
}

static bool shows_through(const Ad *ad, const Ad *ancestor, size_t position)
{
    return ad_find(ad, ancestor->shape->names[position]) == &ancestor->values[position];
}

void ad_unsorted_attributes(const Ad *ad, Attributes *attributes)
{
    for (const Ad *part = ad; part; part = part->parent)
        for (size_t i = 0; i < part->shape->count; i++)
            if (shows_through(ad, part, i))
                vec_push(attributes, own_attribute(part, i));
}

int attribute_spelling_order(const void *a, const void *b)
{
    return strcasecmp(name_text(((const Attribute *)a)->name),
                      name_text(((const Attribute *)b)->name));
}

void ad_attributes(const Ad *ad, Attributes *attributes)
{
    size_t before = attributes->count;
    ad_unsorted_attributes(ad, attributes);
    if (attributes->count > before)
        qsort(attributes->at + before, attributes->count - before, sizeof(Attribute),
              attribute_spelling_order);
}

// Returns whether the ad hides none of the part's expressions.
static bool add_expressions(const Ad *ad, const Ad *part, Map *seen, Attributes *attributes)
{
    bool is_whole = true;
    for (size_t i = 0; i < part->shape->count; i++) {
        Attribute attribute = own_attribute(part, i);
        if (!is_expression(attribute.value))
            continue;
        bool is_new = false;
        if (shows_through(ad, part, i))
            map_insert(seen, hash_mix(attribute.name, attribute.value.expr->hash), &is_new);
        else
            is_whole = false;
        if (is_new)
            vec_push(attributes, attribute);
    }
    return is_whole;
}

void ad_new_expressions(const Ad *ad, Map *seen, Attributes *attributes)
{
    for (const Ad *part = ad; part; part = part->parent)
        if (part->has_expressions && !map_find(seen, (uintptr_t)part) &&
            add_expressions(ad, part, seen, attributes))
            map_insert(seen, (uintptr_t)part, NULL);
}

static Attribute *find_change(const AdDraft *draft, Name name)
{
    vec_each(change, &draft->changes)
        if (change->name == name)
            return change;
    return NULL;
}

void ad_draft_set(AdDraft *draft, Name name, Value value)
{
    if (value.type == VALUE_STRING)
        value.string = store_string(draft->store, value.string);
    Attribute *change = find_change(draft, name);
    if (change)
        change->value = value;
    else
        vec_push(&draft->changes, (Attribute){name, value});
}

bool ad_draft_parse(AdDraft *draft, Name name, const char *expression, Error *error)
{
    const Expr *expr = expr_parse(draft->store, expression, error);
    if (expr)
        ad_draft_set(draft, name, expr_as_value(expr));
    return expr;
}

void ad_draft_delete(AdDraft *draft, Name name)
{
    if (ad_draft_find(draft, name))
        ad_draft_set(draft, name, value_absent());
}

const Value *ad_draft_find(const AdDraft *draft, Name name)
{
    const Attribute *change = find_change(draft, name);
    if (!change)
        return ad_find(draft->parent, name);
    return value_is_absent(change->value) ? NULL : &change->value;
}

static void absorb_parent(AdDraft *draft)
{
    const Ad *parent = draft->parent;
    for (size_t i = 0; i < parent->shape->count; i++)
        if (!find_change(draft, parent->shape->names[i]))
            vec_push(&draft->changes, own_attribute(parent, i));
    draft->parent = parent->parent;
}

int attribute_order(const void *a, const void *b)
{
    return COMPARE(((const Attribute *)a)->name, ((const Attribute *)b)->name);
}

const Ad *ad_draft_finish(AdDraft *draft)
{
    if (draft->parent && draft->parent->depth == DEPTH_LIMIT)
        absorb_parent(draft);
    vec_sort(&draft->changes, attribute_order);
    const Ad *ad = ad_create(draft->store, draft->parent, &draft->changes);
    ad_draft_discard(draft);
    return ad;
}

void ad_draft_discard(AdDraft *draft)
{
    vec_free(&draft->changes);
}
