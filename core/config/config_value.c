// A knob's value as text, a list, an expression, a boolean or a number.
#include "core/base/hash.h"
#include "core/base/map.h"
#include "core/config/knob.h"
#include "core/config/layer.h"
#include "core/config/scalar.h"

static bool blame(const Macro *macro, Error *error)
{
    error_prefix(error, "%s", macro->name);
    if (error && !error->file)
        error->column = 0; // it counts within the expanded value, not the line
    if (macro->file)
        error_locate(error, macro->file, macro->line);
    return false;
}

bool config_blame(const Config *config, Daemon daemon, const char *name, Error *error)
{
    const Macro *macro = config_find(config, daemon, name);
    return blame(macro ? macro : &(Macro){.name = name}, error);
}

static bool expand_macro(const Config *config, Daemon daemon, const Macro *macro, Arena *arena,
                         const char **value, Error *error)
{
    MacroSource source = config_source(config, daemon);
    const char *text = macro ? macro_expand(&source, macro->raw, arena, error) : "";
    if (text && *text)
        text = string_trim((char *)text);
    *value = text && *text ? text : NULL;
    return text || blame(macro, error);
}

bool config_string(const Config *config, Daemon daemon, const char *name, Arena *arena,
                   const char **value, Error *error)
{
    return expand_macro(config, daemon, config_find(config, daemon, name), arena, value, error);
}

const char *config_value(const Config *config, Daemon daemon, const char *name, Arena *arena)
{
    const char *value;
    config_string(config, daemon, name, arena, &value, NULL);
    return value;
}

const char *config_expand(const Config *config, Daemon daemon, const char *raw, Arena *arena)
{
    const char *value;
    expand_macro(config, daemon, &(Macro){.name = "", .raw = raw}, arena, &value, NULL);
    return value;
}

// Watches an expansion for macros that are not there.
typedef struct {
    MacroSource source;
    Arena *arena;
    Strings texts, missing;
} Watch;

static const char *watch_lookup(const void *context, const char *name)
{
    Watch *watch = (Watch *)context;
    const char *raw = watch->source.lookup(watch->source.context, name);
    if (raw)
        vec_push(&watch->texts, raw);
    else if (!strings_have_nocase(&watch->missing, name))
        vec_push(&watch->missing, arena_string(watch->arena, name));
    return raw;
}

Strings config_missing_macros(const Config *config, Daemon daemon, const Macro *macro, Arena *arena)
{
    Watch watch = {config_source(config, daemon), .arena = arena};
    MacroSource watched = watch.source;
    watched.lookup = watch_lookup;
    watched.context = &watch;
    vec_push(&watch.texts, macro->raw);
    macro_expand(&watched, macro->raw, arena, NULL);
    Strings bare = {0};
    vec_each(name, &watch.missing) {
        const char *use = arena_format(arena, "$(%s)", *name);
        bool used = false;
        vec_each(text, &watch.texts)
            used |= strcasestr(*text, use) != NULL;
        if (used && strcasecmp(*name, "TILDE") != 0)
            vec_push(&bare, *name);
    }
    vec_free(&watch.texts);
    vec_free(&watch.missing);
    return bare;
}

void config_list(const Config *config, Daemon daemon, const char *name, Arena *arena,
                 Strings *items)
{
    const char *list = config_value(config, daemon, name, arena);
    Strings words = {0};
    string_split(arena, list ? list : "", LIST_SEPARATORS, &words);
    Map seen = {0};
    vec_each(item, items)
        map_insert(&seen, hash_nocase(*item, strlen(*item)), NULL);
    vec_each(word, &words) {
        bool added;
        map_insert(&seen, hash_nocase(*word, strlen(*word)), &added);
        if (added)
            vec_push(items, *word);
    }
    map_free(&seen);
    vec_free(&words);
}

bool config_expression(const Config *config, Daemon daemon, const char *name, const Expr **expr,
                       Error *error)
{
    Arena arena = {0};
    const Macro *macro = config_find(config, daemon, name);
    const char *text;
    bool ok = expand_macro(config, daemon, macro, &arena, &text, error);
    *expr = text ? expr_parse(store_lasting(), text, error) : NULL;
    if (text && !*expr)
        ok = blame(macro, error);
    arena_free(&arena);
    return ok;
}

typedef bool Convert(const char *name, const char *text, void *value, Error *error);

static bool read_scalar(const Config *config, Daemon daemon, const char *name, Convert *convert,
                        void *value, Error *error)
{
    Arena arena = {0};
    const Macro *macro = config_find(config, daemon, name);
    const char *text;
    bool ok = expand_macro(config, daemon, macro, &arena, &text, error);
    if (ok && macro && !text) {
        macro = default_find(macro_key(DAEMON_NONE, name), true);
        ok = expand_macro(config, daemon, macro, &arena, &text, error);
    }
    if (text && !convert(name, text, value, error)) {
        if (strstr(text, NO_BREAK_SPACE))
            error_set(error, "the value has a no-break space");
        ok = blame(macro, error);
    }
    arena_free(&arena);
    return ok;
}

static bool convert_boolean(const char *name, const char *text, void *value, Error *error)
{
    (void)name;
    return scalar_boolean(text, value) || fail(error, "'%s' is neither true nor false", text);
}

static bool convert_number(const char *name, const char *text, void *value, Error *error)
{
    const Knob *knob = knob_find(name);
    double number;
    int64_t integer;
    if (!scalar_real(text, &number))
        return fail(error, "'%s' is not a number", text);
    if (knob && knob->type == KNOB_INTEGER) {
        if (!scalar_integer(text, &integer))
            return fail(error, "'%s' is not an integer", text);
        number = (double)integer;
    }
    if (knob && knob->minimum < knob->maximum && number < knob->minimum)
        return fail(error, "%s is too low: HTCondor stops below %.10g", text, knob->minimum);
    if (knob && knob->minimum < knob->maximum && number > knob->maximum)
        return fail(error, "%s is too high: HTCondor stops above %.10g", text, knob->maximum);
    *(double *)value = number;
    return true;
}

bool config_boolean(const Config *config, Daemon daemon, const char *name, bool *value,
                    Error *error)
{
    return read_scalar(config, daemon, name, convert_boolean, value, error);
}

bool config_number(const Config *config, Daemon daemon, const char *name, double *value,
                   Error *error)
{
    return read_scalar(config, daemon, name, convert_number, value, error);
}
