#include "core/pool/records.h"

#include <assert.h>

#include "core/pool/policy.h"

Eval pool_eval(const Pool *pool)
{
    return (Eval){.now = pool->now,
                  .random_state = pool->random_state,
                  .map_user = user_maps_lookup,
                  .maps = pool->policy ? pool->policy->negotiator->daemon.maps : NULL};
}

int64_t whole_number(double number)
{
    return number > INT32_MAX ? INT32_MAX : number > 0 ? (int64_t)number : 0;
}

static bool overlay_find(const Record *record, Name name, Arena *scratch, Value *value)
{
    const Overlay *overlay = (const Overlay *)record;
    for (size_t i = 0; overlay->names >> name % 64 & 1 && i < overlay->count; i++) {
        if (overlay->attributes[i].name == name) {
            *value = overlay->attributes[i].value;
            return true;
        }
    }
    return overlay->base && overlay->base->find(overlay->base, name, scratch, value);
}

void overlay_set(Overlay *overlay, Name name, Value value)
{
    size_t i = 0;
    while (i < overlay->count && overlay->attributes[i].name != name)
        i++;
    assert(i < COUNT_OF(overlay->attributes));
    overlay->attributes[i] = (Attribute){name, value};
    overlay->names |= (uint64_t)1 << name % 64;
    overlay->count += i == overlay->count;
}

Overlay overlay_on(const Record *base)
{
    return (Overlay){.record = {overlay_find}, .base = base};
}

void record_attributes(const Record *record, const Ad *const *ads, size_t ad_count, Arena *scratch,
                       Attributes *attributes)
{
    Attributes possible = {0};
    for (size_t i = 0; i < ad_count; i++)
        if (ads[i])
            ad_unsorted_attributes(ads[i], &possible);
    for (Name name = NAME_NONE + 1; name < KNOWN_NAME_COUNT; name++)
        vec_push(&possible, (Attribute){.name = name});
    vec_sort(&possible, attribute_spelling_order);
    Name last = NAME_NONE;
    vec_each(attribute, &possible) {
        if (attribute->name != last &&
            record->find(record, attribute->name, scratch, &attribute->value))
            vec_push(attributes, *attribute);
        last = attribute->name;
    }
    vec_free(&possible);
}
