// The layers of macros, and how a name is looked up in them.
#include "core/config/config.h"

#include <strings.h>

#include "core/base/hash.h"
#include "core/config/knob.h"
#include "core/config/layer.h"

enum { LAYER_SIZE_LIMIT = 64 << 20, OMISSION_LIMIT = 1000 };

Daemon view_daemon(size_t view)
{
    return (Daemon)(1U << view >> 1);
}

static size_t daemon_view(Daemon daemon)
{
    size_t view = VIEW_COUNT - 1;
    while (view && view_daemon(view) != daemon)
        view--;
    return view;
}

Daemon daemon_prefix(const char **name)
{
    const char *dot = strchr(*name, '.');
    for (size_t view = 1; dot && view < VIEW_COUNT; view++) {
        const char *prefix = daemon_name(view_daemon(view));
        if (string_has_prefix_nocase(*name, prefix) && *name + strlen(prefix) == dot) {
            *name = dot + 1;
            return view_daemon(view);
        }
    }
    return DAEMON_NONE;
}

uint64_t macro_key(Daemon daemon, const char *name)
{
    daemon = (Daemon)(daemon | daemon_prefix(&name));
    return hash_mix(hash_nocase(name, strlen(name)), daemon);
}

Config *config_derive(const Config *base)
{
    Config *config = mem_zeroed(1, sizeof *config);
    atomic_init(&config->references, 1);
    for (size_t view = 0; view < VIEW_COUNT; view++)
        config->views[view] = (ConfigView){config, view_daemon(view)};
    if (base) {
        config->base = config_retain(base);
        config->is_foreign = base->is_foreign;
        config->seed = base->seed;
    }
    return config;
}

Config *config_create(const char *host)
{
    Config *config = config_derive(NULL);
    if (host) {
        config->seed = hash_string(host);
        config_set_detected(config, "FULL_HOSTNAME", host);
        config_set_detected(config, "HOSTNAME",
                            arena_span(&config->arena, host, strcspn(host, ".")));
    }
    return config;
}

const Config *config_retain(const Config *config)
{
    atomic_fetch_add(&((Config *)config)->references, 1);
    return config;
}

void config_release(const Config *config)
{
    Config *layer = (Config *)config;
    while (layer && atomic_fetch_sub(&layer->references, 1) == 1) {
        Config *base = (Config *)layer->base;
        for (size_t view = 0; view < VIEW_COUNT; view++)
            map_free(&layer->entries[view]);
        vec_free(&layer->omissions);
        arena_free(&layer->arena);
        free(layer);
        layer = base;
    }
}

static const Entry *find_entry(const Config *config, size_t view, uint64_t key)
{
    for (; config; config = config->base) {
        const Entry *entry = map_get(&config->entries[config->is_split ? view : 0], key);
        if (entry)
            return entry->macro.raw ? entry : NULL;
    }
    return NULL;
}

static const Macro *find_keyed(const Config *config, size_t view, uint64_t key, bool private_too)
{
    const Entry *entry = find_entry(config, view, key);
    return entry ? &entry->macro : default_find(key, private_too);
}

static const Macro *find_macro(const Config *config, Daemon daemon, const char *name,
                               bool private_too)
{
    size_t view = daemon_view(daemon);
    const char *bare = name;
    const Macro *macro = NULL;
    if (view && !daemon_prefix(&bare))
        macro = find_keyed(config, view, macro_key(daemon, name), private_too);
    return macro ? macro : find_keyed(config, view, macro_key(DAEMON_NONE, name), private_too);
}

const Macro *config_find(const Config *config, Daemon daemon, const char *name)
{
    return find_macro(config, daemon, name, true);
}

static const char *look_up(const void *context, const char *name)
{
    const ConfigView *view = context;
    const Macro *macro = find_macro(view->config, view->daemon, name, false);
    return macro ? macro->raw : NULL;
}

MacroSource config_source(const Config *config, Daemon daemon)
{
    size_t view = daemon_view(daemon);
    return (MacroSource){.lookup = look_up,
                         .context = &config->views[view],
                         .seed = config->seed,
                         .daemon = view ? daemon_name(daemon) : NULL,
                         .no_environment = config->is_foreign};
}

static bool repeats(const char *raw, const char *fallback)
{
    bool is_boolean = strcasecmp(raw, "true") == 0 || strcasecmp(raw, "false") == 0;
    return (is_boolean ? strcasecmp : strcmp)(raw, fallback) == 0;
}

bool layer_store(Config *config, size_t view, Macro macro, bool is_summarized, Error *error)
{
    config->size += sizeof(Entry) + strlen(macro.name) + strlen(macro.raw);
    if (config->size > LAYER_SIZE_LIMIT)
        return fail(error, "the macros take more than the limit of %d MiB", LAYER_SIZE_LIMIT >> 20);
    uint64_t key = macro_key(DAEMON_NONE, macro.name);
    const Entry *old = find_entry(config, view, key);
    const Macro *fallback = default_find(key, false);
    Entry *entry = arena_new(&config->arena, Entry, 1);
    entry->is_default = fallback && (!old || old->is_default) && repeats(macro.raw, fallback->raw);
    macro.name = arena_string(&config->arena, macro.name);
    macro.raw = entry->is_default ? fallback->raw : arena_string(&config->arena, macro.raw);
    entry->macro = macro;
    entry->is_summarized = is_summarized;
    map_insert(&config->entries[view], key, NULL)->pointer = entry;
    return true;
}

void layer_omit(Config *config, const char *sentence)
{
    vec_each(known, &config->omissions)
        if (strcmp(*known, sentence) == 0)
            return;
    if (config->omissions.count < OMISSION_LIMIT)
        vec_push(&config->omissions, arena_string(&config->arena, sentence));
}

static size_t own_view_count(const Config *config)
{
    return config->is_split ? VIEW_COUNT : 1;
}

void config_set_detected(Config *config, const char *name, const char *value)
{
    for (size_t view = 0; view < own_view_count(config); view++) {
        const Entry *old = find_entry(config, view, macro_key(DAEMON_NONE, name));
        if (!old || !old->macro.file)
            layer_store(config, view, (Macro){.name = name, .raw = value}, false, NULL);
    }
}

void config_unset(Config *config, const char *name)
{
    Entry *unset = arena_new(&config->arena, Entry, 1);
    const char *bare = name;
    size_t prefixes = daemon_prefix(&bare) ? 1 : VIEW_COUNT;
    for (size_t prefix = 0; prefix < prefixes; prefix++) {
        uint64_t key = macro_key(view_daemon(prefix), name);
        for (size_t view = 0; view < own_view_count(config); view++) {
            const Entry *old = find_entry(config, view, key);
            if (old && old->macro.file)
                map_insert(&config->entries[view], key, NULL)->pointer = unset;
        }
    }
}

// Where daemons differ, a macro is shown as the one that reads it has it.
static const Macro *shown_macro(const Config *config, const Entry *entry, uint64_t key)
{
    const Entry *read = find_entry(config, daemon_view(knob_readers(entry->macro.name)), key);
    return read && read->macro.file ? &read->macro : &entry->macro;
}

static void add_macros(const Config *config, const Map *entries, size_t view, Map *seen,
                       Macros *macros)
{
    for (size_t i = 0; i < entries->capacity; i++) {
        const Entry *entry = entries->entries[i].pointer;
        if (!entry || !entry->macro.file)
            continue;
        uint64_t key = macro_key(DAEMON_NONE, entry->macro.name);
        if (find_entry(config, view, key) != entry || map_find(seen, key))
            continue;
        map_insert(seen, key, NULL);
        vec_push(macros, shown_macro(config, entry, key));
    }
}

static int compare_macros(const void *a, const void *b)
{
    return strcasecmp((*(const Macro *const *)a)->name, (*(const Macro *const *)b)->name);
}

// The macros of the layers from `config` down to, but without, `end`.
static void list_macros(const Config *config, const Config *end, Macros *macros)
{
    size_t first = macros->count;
    Map seen = {0};
    for (size_t view = 0; view < VIEW_COUNT; view++)
        for (const Config *layer = config; layer != end; layer = layer->base)
            add_macros(config, &layer->entries[layer->is_split ? view : 0], view, &seen, macros);
    map_free(&seen);
    if (macros->count > first)
        qsort((void *)(macros->at + first), macros->count - first, sizeof *macros->at,
              compare_macros);
}

void config_macros(const Config *config, Macros *macros)
{
    list_macros(config, NULL, macros);
}

void config_own_macros(const Config *config, Macros *macros)
{
    list_macros(config, config->base, macros);
}

void config_omissions(const Config *config, Strings *sentences)
{
    if (config->base)
        config_omissions(config->base, sentences);
    vec_each(sentence, &config->omissions)
        vec_push(sentences, *sentence);
}
