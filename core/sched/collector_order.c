#include "core/sched/collector_order.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

#define END UINT32_MAX

// A chained hash table that puts the newest first, and doubles when it is four fifths full.
typedef struct {
    const uint64_t *hashes;
    uint32_t *heads, *next;
    size_t buckets;
} Table;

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

static void insert(Table *table, uint32_t ad)
{
    uint32_t *head = &table->heads[table->hashes[ad] % table->buckets];
    table->next[ad] = *head;
    *head = ad;
}

static size_t list(const Table *table, uint32_t *order)
{
    size_t count = 0;
    for (size_t bucket = 0; bucket < table->buckets; bucket++)
        for (uint32_t ad = table->heads[bucket]; ad != END; ad = table->next[ad])
            order[count++] = ad;
    return count;
}

static void resize(Table *table, size_t buckets, uint32_t *order)
{
    size_t count = list(table, order);
    table->buckets = buckets;
    table->heads = mem_resize(table->heads, buckets, sizeof *table->heads);
    memset(table->heads, 0xff, buckets * sizeof *table->heads);
    for (size_t i = 0; i < count; i++)
        insert(table, order[i]);
}

uint32_t *collector_order(const uint64_t *hashes, size_t count)
{
    uint32_t *order = mem_zeroed(count, sizeof *order);
    Table table = {hashes, .next = mem_zeroed(count, sizeof *table.next)};
    resize(&table, 7, order);
    for (uint32_t ad = 0; ad < count; ad++) {
        insert(&table, ad);
        if ((ad + 1) * (size_t)5 >= table.buckets * 4)
            resize(&table, table.buckets * 2 + 1, order);
    }
    list(&table, order);
    free(table.heads);
    free(table.next);
    return order;
}
