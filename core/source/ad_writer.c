#include "core/source/ad_writer.h"

#include "core/base/hash.h"

// An attribute as it was last written.
typedef struct {
    bool made;
    Value value;
    Text text;
} LastLine;

typedef struct {
    LineMaker *make_line;
    void *context;
    Attributes attributes;
    Vec(LastLine) lines; // by Name
    Map orders;          // by a set of names: the same, sorted
    Arena arena;
    Text text;
} AdWriter;

static void update_line(AdWriter *writer, const Attribute *attribute)
{
    vec_extend_to(&writer->lines, attribute->name + 1);
    LastLine *line = &writer->lines.at[attribute->name];
    if (line->made && value_is_copy(line->value, attribute->value))
        return;
    line->made = true;
    line->value = attribute->value;
    text_truncate(&line->text, 0);
    writer->make_line(writer->context, attribute, &line->text);
}

static const Name *sorted_names(AdWriter *writer)
{
    Attributes *attributes = &writer->attributes;
    uint64_t key = 0;
    vec_each(attribute, attributes)
        key += hash_mix(0, attribute->name);
    MapEntry *entry = map_insert(&writer->orders, key, NULL);
    if (entry->pointer)
        return entry->pointer;
    vec_sort(attributes, attribute_spelling_order);
    Name *names = entry->pointer = arena_new(&writer->arena, Name, attributes->count);
    for (size_t i = 0; i < attributes->count; i++)
        names[i] = attributes->at[i].name;
    return names;
}

static void write_ad(AdWriter *writer, const Ad *ad, FILE *out)
{
    writer->attributes.count = 0;
    ad_unsorted_attributes(ad, &writer->attributes);
    const Name *names = sorted_names(writer);
    vec_each(attribute, &writer->attributes)
        update_line(writer, attribute);
    text_truncate(&writer->text, 0);
    for (size_t i = 0; i < writer->attributes.count; i++) {
        const Text *line = &writer->lines.at[names[i]].text;
        text_add_span(&writer->text, text_string(line), line->length);
    }
    text_add_char(&writer->text, '\n');
    fwrite(writer->text.bytes, 1, writer->text.length, out);
}

void ads_write(const Ads *ads, LineMaker *make_line, void *context, FILE *out)
{
    AdWriter writer = {make_line, .context = context};
    vec_each(ad, ads)
        write_ad(&writer, *ad, out);
    vec_each(line, &writer.lines)
        text_free(&line->text);
    vec_free(&writer.lines);
    vec_free(&writer.attributes);
    map_free(&writer.orders);
    arena_free(&writer.arena);
    text_free(&writer.text);
}
