#include "core/sched/collector_order.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

uint64_t collector_hash(uint64_t hash, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = hash * 33 + (unsigned char)bytes[i];
    return hash;
}

NameHash collector_name_hash(const char *name)
{
    size_t before = strcspn(name, "@"), after = strlen(name + before);
    uint64_t hash = collector_hash(0, name + before, after);
    return (NameHash){collector_hash(0, name, before), hash,
                      .shift = collector_hash(1, name + before, after) - hash};
}

uint64_t collector_slot_hash(const NameHash *name, unsigned child_number)
{
    char digits[sizeof "_4294967295"], *end = digits + sizeof digits, *first = end;
    for (unsigned number = child_number; number; number /= 10)
        *--first = (char)('0' + number % 10);
    if (first < end)
        *--first = '_';
    return collector_hash(name->before, first, (size_t)(end - first)) * name->shift + name->after;
}

// Reads out a chained hash table into which the ads went in this order, each at its chain's head.
static void read_out(const uint64_t *hashes, uint32_t *order, size_t count, size_t buckets)
{
    uint32_t *ends = mem_zeroed(buckets + 2 * count, sizeof *ends), *bucket_of = ends + buckets;
    uint32_t *ads = memcpy(bucket_of + count, order, count * sizeof *order);
    for (size_t i = 0; i < count; i++)
        ends[bucket_of[i] = (uint32_t)(hashes[ads[i]] % buckets)]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
        order[--ends[bucket_of[i]]] = ads[i];
    free(ends);
}

// When the table is four fifths full, it is read out into one of twice the size.
uint32_t *collector_order(const uint64_t *hashes, size_t count)
{
    uint32_t *order = mem_zeroed(count, sizeof *order);
    size_t buckets = 7;
    for (uint32_t ad = 0; ad < count; ad++) {
        order[ad] = ad;
        if ((ad + 1) * (size_t)5 >= buckets * 4) {
            read_out(hashes, order, ad + 1, buckets);
            buckets = buckets * 2 + 1;
        }
    }
    read_out(hashes, order, count, buckets);
    return order;
}
