// A map file's lines have the form METHOD KEY VALUE, and the first that matches wins. A key
// between slashes is a regular expression; any other, quoted or not, is a literal.
#include "core/config/user_map.h"

#include <stdatomic.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/config/pattern.h"

enum { INCLUDE_LIMIT = 100, WARNING_LIMIT = 1000 };

typedef struct {
    const char *method, *key, *value;
    Pattern *pattern; // NULL for a literal
    size_t order;
} Rule;

typedef struct {
    UserMapInfo info;
    bool by_prefix, has_carriage_returns;
    size_t rule_count, include_count, longest_key;
    Map literals; // by literal_key
    Vec(const Rule *) patterns;
} UserMap;

struct UserMaps {
    atomic_size_t references;
    Vec(UserMap) maps;
    Arena arena;
};

typedef struct {
    UserMap *map;
    Arena *arena;
    const FileSupplier *files;
    const char *file;
    int line;
    bool is_included;
    bool value_touches_cr; // if nothing follows it on the line
} MapReader;

static void read_lines(MapReader reader, const char *text);

static uint64_t literal_key(const char *method, const char *key, size_t length)
{
    return hash_mix(hash_nocase(method, strlen(method)), hash_bytes(key, length));
}

PRINTF_LIKE(2, 3) static void warn(const MapReader *reader, const char *format, ...)
{
    if (reader->map->info.warnings.count == WARNING_LIMIT)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *cause = arena_vformat(reader->arena, format, arguments);
    va_end(arguments);
    vec_push(&reader->map->info.warnings,
             arena_format(reader->arena, "%s:%d: %s", reader->file, reader->line, cause));
}

// Takes the next word, or the text between two of the same character out of `quotes`.
static const char *take_field(Arena *arena, const char **rest, const char *quotes)
{
    const char *at = *rest + strspn(*rest, " \t");
    if (!*at || !strchr(quotes, *at)) {
        *rest = at + strcspn(at, " \t");
        return arena_span(arena, at, (size_t)(*rest - at));
    }
    Text field = {0};
    char quote = *at++;
    for (; *at && *at != quote; at++) {
        at += *at == '\\' && (at[1] == quote || at[1] == '\\');
        text_add_char(&field, *at);
    }
    *rest = at + (*at != '\0');
    return text_finish(&field, arena);
}

static void add_literal(const MapReader *reader, Rule *rule)
{
    bool added;
    size_t length = strlen(rule->key);
    if (length > reader->map->longest_key)
        reader->map->longest_key = length;
    MapEntry *entry =
        map_insert(&reader->map->literals, literal_key(rule->method, rule->key, length), &added);
    if (added)
        entry->pointer = rule;
    else
        warn(reader, "an earlier line maps %s, so this one has no effect", rule->key);
    if (strpbrk(rule->key, "*^"))
        warn(reader, "%s matches only that very name; write a pattern between slashes, as in /.*/",
             rule->key);
}

static void add_pattern(const MapReader *reader, Rule *rule, const char *options)
{
    Error error = {0};
    rule->pattern = pattern_compile(rule->key, options, &error);
    if (rule->pattern)
        vec_push(&reader->map->patterns, rule);
    else
        warn(reader, "%s", error.cause);
    error_clear(&error);
}

// HTCondor leaves a CR on a value that ends its line. userMap() trims it when it picks from a list.
static void keep_carriage_return(const MapReader *reader, Rule *rule)
{
    rule->value = arena_format(reader->arena, "%s\r", rule->value);
    if (!reader->map->has_carriage_returns)
        warn(reader,
             "lines end in CRLF, and HTCondor keeps the CR in what userMap(MAP, USER) gives");
    reader->map->has_carriage_returns = true;
}

static void read_rule(const MapReader *reader, const char *method, const char *rest)
{
    Arena *arena = reader->arena;
    bool is_pattern = !reader->map->by_prefix && rest[strspn(rest, " \t")] == '/';
    Rule *rule = arena_new(arena, Rule, 1);
    *rule = (Rule){.method = method, .order = reader->map->rule_count++};
    rule->key = take_field(arena, &rest, is_pattern ? "/" : "\"");
    const char *options = arena_span(arena, rest, is_pattern ? strspn(rest, "iU") : 0);
    rest += strlen(options);
    rule->value = take_field(arena, &rest, "\"");
    rest += strspn(rest, " \t");
    if (!*rule->key || !*rule->value) {
        warn(reader, "the line is skipped; write: * KEY VALUE");
        return;
    }
    if (reader->value_touches_cr && !*rest)
        keep_carriage_return(reader, rule);
    if (*rest && *rest != '#')
        warn(reader, "the value ends at the space, so '%s' is ignored", rest);
    if (is_pattern)
        add_pattern(reader, rule, options);
    else
        add_literal(reader, rule);
}

static const char *supplied_text(const FileSupplier *files, const char *path, Arena *arena)
{
    return files && files->read ? files->read(files->context, path, arena) : NULL;
}

static void read_include(const MapReader *reader, const char *path)
{
    MapReader inner = *reader;
    inner.file = path_beside(reader->arena, reader->file, path);
    inner.is_included = true;
    if (reader->is_included) {
        warn(reader, "an included file cannot include another");
        return;
    }
    if (++reader->map->include_count > INCLUDE_LIMIT) {
        warn(reader, "more than %d files are included", INCLUDE_LIMIT);
        reader->map->info.missing = true;
        return;
    }
    const char *text = supplied_text(reader->files, inner.file, reader->arena);
    if (text)
        read_lines(inner, text);
    else
        warn(reader, "the included %s was not to be had", inner.file);
    reader->map->info.missing |= !text;
}

static void read_lines(MapReader reader, const char *text)
{
    for (reader.line = 1; *text; reader.line++) {
        size_t length = strcspn(text, "\n");
        const char *rest = string_trim(arena_span(reader.arena, text, length));
        reader.value_touches_cr =
            length > 1 && text[length - 1] == '\r' && !strchr(" \t\"", text[length - 2]);
        text += length + (text[length] != '\0');
        const char *method = take_field(reader.arena, &rest, "\"");
        const char *unmarked = method + byte_order_mark_length(method);
        if (!*unmarked || *unmarked == '#')
            continue;
        if (unmarked != method)
            warn(&reader, "a byte order mark hides this line from HTCondor");
        else if (strcmp(method, "@include") == 0)
            read_include(&reader, take_field(reader.arena, &rest, "\""));
        else
            read_rule(&reader, method, rest);
    }
}

static void load_map(UserMaps *maps, const Config *config, Daemon daemon, const char *name,
                     const FileSupplier *files)
{
    Arena *arena = &maps->arena;
    const char *data_knob = arena_format(arena, "CLASSAD_USER_MAPDATA_%s", name);
    const char *path =
        config_value(config, daemon, arena_format(arena, "CLASSAD_USER_MAPFILE_%s", name), arena);
    const char *text =
        path ? supplied_text(files, path, arena) : config_value(config, daemon, data_knob, arena);
    UserMap map = {.info = {.name = name, .path = path, .missing = path && !text}};
    config_boolean(config, daemon, arena_format(arena, "CLASSAD_USER_MAP_PREFIX_%s", name),
                   &map.by_prefix, NULL);
    if (text)
        read_lines((MapReader){&map, arena, files, .file = path ? path : data_knob}, text);
    else if (!path)
        vec_push(
            &map.info.warnings,
            arena_format(arena, "neither CLASSAD_USER_MAPFILE_%s nor %s is set", name, data_knob));
    vec_push(&maps->maps, map);
}

const UserMaps *user_maps_create(const Config *config, Daemon daemon, const FileSupplier *files)
{
    UserMaps *maps = mem_zeroed(1, sizeof *maps);
    atomic_init(&maps->references, 1);
    Strings names = {0};
    config_list(config, daemon,
                arena_format(&maps->arena, "%s_CLASSAD_USER_MAP_NAMES", daemon_name(daemon)),
                &maps->arena, &names);
    vec_each(name, &names)
        load_map(maps, config, daemon, *name, files);
    vec_free(&names);
    return maps;
}

const UserMaps *user_maps_retain(const UserMaps *maps)
{
    atomic_fetch_add(&((UserMaps *)maps)->references, 1);
    return maps;
}

void user_maps_release(const UserMaps *maps)
{
    UserMaps *owned = (UserMaps *)maps;
    if (!owned || atomic_fetch_sub(&owned->references, 1) > 1)
        return;
    vec_each(map, &owned->maps) {
        vec_each(rule, &map->patterns)
            pattern_free((*rule)->pattern);
        vec_free(&map->patterns);
        vec_free(&map->info.warnings);
        map_free(&map->literals);
    }
    vec_free(&owned->maps);
    arena_free(&owned->arena);
    free(owned);
}

const UserMapInfo *user_maps_info(const UserMaps *maps, size_t index)
{
    return maps && index < maps->maps.count ? &maps->maps.at[index].info : NULL;
}

static const Rule *find_literal(const UserMap *map, const char *method, const char *user)
{
    size_t length = map->by_prefix ? strnlen(user, map->longest_key) : strlen(user);
    const Rule *rule = map_get(&map->literals, literal_key(method, user, length));
    while (!rule && map->by_prefix && length > 1)
        rule = map_get(&map->literals, literal_key(method, user, --length));
    return rule;
}

static const char *map_user(const UserMap *map, const char *method, const char *user, Arena *arena)
{
    const Rule *found = find_literal(map, method, user);
    Strings groups = {0};
    vec_each(rule, &map->patterns)
        if ((!found || (*rule)->order < found->order) && strcasecmp((*rule)->method, method) == 0 &&
            pattern_match((*rule)->pattern, user, arena, &groups))
            found = *rule;
    if (found && !found->pattern)
        vec_push(&groups, found->key);
    const char *value = found ? pattern_substitute(found->value, &groups, arena) : NULL;
    vec_free(&groups);
    return value;
}

const char *user_maps_lookup(const void *maps, const char *map, const char *user, Arena *scratch)
{
    if (!maps)
        return NULL;
    // "NAME.METHOD" asks for the lines that start with METHOD instead of `*`.
    size_t length = strcspn(map, ".");
    vec_each(known, &((const UserMaps *)maps)->maps)
        if (strncasecmp(known->info.name, map, length) == 0 && !known->info.name[length])
            return map_user(known, map[length] ? map + length + 1 : "*", user, scratch);
    return NULL;
}
