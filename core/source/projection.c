#include "core/source/projection.h"

#include <ctype.h>

#include "core/config/knob.h"

enum { LONGEST_LIST = 100000 }; // Linux takes 128 KiB in one argument

// Adds every word of `text` that could be an attribute's name, inside strings too.
static void names_in_text(const char *text, Ids *names)
{
    for (const char *at = text; *at;) {
        size_t length = 0;
        while (is_identifier_char(at[length]))
            length++;
        bool is_macro_function = at > text && at[-1] == '$';
        if (length && !isdigit((unsigned char)*at) && !is_macro_function)
            vec_push(names, name_of_span(at, length));
        at += length ? length : 1;
    }
}

void projection_add_text(Map *wanted, const char *text)
{
    Ids names = {0};
    names_in_text(text, &names);
    vec_each(name, &names)
        map_insert(wanted, *name, NULL);
    vec_free(&names);
}

// Names whose expressions are still to be followed are in `pending`.
typedef struct {
    Map *names;
    Ids pending;
    bool foreseeable;
} Closure;

static void add_name(Closure *closure, Name name)
{
    bool added;
    map_insert(closure->names, name, &added);
    if (added)
        vec_push(&closure->pending, name);
}

static void add_words(Closure *closure, const char *text)
{
    Ids words = {0};
    names_in_text(text, &words);
    vec_each(word, &words)
        add_name(closure, *word);
    vec_free(&words);
}

static void add_references(Closure *closure, const Expr *expr)
{
    References references = {0};
    if (expr_references(expr, &references) & EXPR_READS_ANY)
        closure->foreseeable = false;
    vec_each(reference, &references)
        add_name(closure, reference->name);
    vec_free(&references);
}

// A transform only ever meets imagined jobs.
static void add_config(Closure *closure, const Config *config, Daemon daemon, Map *seen)
{
    bool added;
    map_insert(seen, (uintptr_t)config, &added);
    if (!added)
        return;
    Macros macros = {0};
    config_macros(config, &macros);
    vec_each(macro, &macros) {
        const Knob *knob = knob_find((*macro)->name);
        const Expr *expr = NULL;
        if (!string_has_prefix_nocase((*macro)->name, "JOB_TRANSFORM_"))
            add_words(closure, (*macro)->raw);
        if (knob && knob->type == KNOB_EXPRESSION &&
            config_expression(config, daemon, (*macro)->name, &expr, NULL) && expr)
            add_references(closure, expr);
    }
    vec_free(&macros);
}

static void add_policy(Closure *closure, const Policy *policy)
{
    Map seen = {0};
    add_config(closure, policy->negotiator->daemon.config, DAEMON_NEGOTIATOR, &seen);
    vec_each(schedd, &policy->schedds)
        add_config(closure, (*schedd)->daemon.config, DAEMON_SCHEDD, &seen);
    vec_each(startd, &policy->startds)
        add_config(closure, (*startd)->daemon.config, DAEMON_STARTD, &seen);
    map_free(&seen);
    size_t count;
    const Knob *knobs = knob_table(&count);
    for (size_t i = 0; i < count; i++)
        add_words(closure, knobs[i].fallback ? knobs[i].fallback : "");
}

// Every different expression in the slots and jobs, sorted by its attribute's Name.
static Attributes expressions_of(const Survey *survey)
{
    Attributes expressions = {0};
    Map seen = {0};
    for (AdKind kind = ADS_SLOTS; kind <= ADS_JOBS; kind++)
        vec_each(ad, &survey->ads[kind])
            ad_new_expressions(*ad, &seen, &expressions);
    map_free(&seen);
    vec_sort(&expressions, attribute_order);
    return expressions;
}

bool names_read_by_policy(const Survey *survey, const Pool *pool, Map *names)
{
    Closure closure = {names, .foreseeable = true};
    add_policy(&closure, pool->policy);
    Attributes expressions = expressions_of(survey);
    vec_each(attribute, &expressions)
        add_references(&closure, attribute->value.expr);
    vec_free(&expressions);
    vec_free(&closure.pending);
    return closure.foreseeable;
}

static void add_hardware(Closure *closure, const Hardware *hardware)
{
    for (size_t i = 0; i < hardware->resource_count; i++) {
        const Name *forms = hardware->resources[i].names;
        for (ResourceForm form = 0; form < FORM_COUNT; form++)
            add_name(closure, forms[form]);
        add_name(closure, name_joined("Total", name_text(forms[FORM_PLAIN])));
        add_name(closure, name_joined("Detected", name_text(forms[FORM_PLAIN])));
    }
    vec_each(device, &hardware->devices)
        add_name(closure, device->properties);
}

// The model works ChildCpus and slot2_State out from Cpus and State.
static void add_source_of(Closure *closure, const char *name)
{
    const char *rest = NULL;
    if (string_has_prefix_nocase(name, "Child"))
        rest = name + strlen("Child");
    else if (string_has_prefix_nocase(name, "slot"))
        rest = name + strlen("slot") + strspn(name + strlen("slot"), "0123456789_");
    add_words(closure, rest ? rest : "");
}

static void follow_pending(Closure *closure, const Attributes *expressions)
{
    Map firsts = {0};
    for (size_t i = expressions->count; i-- > 0;)
        map_insert(&firsts, expressions->at[i].name, NULL)->number = i;
    while (closure->pending.count) {
        Name name = closure->pending.at[--closure->pending.count];
        const MapEntry *first = map_find(&firsts, name);
        add_source_of(closure, name_text(name));
        for (size_t i = first ? first->number : expressions->count;
             i < expressions->count && expressions->at[i].name == name; i++)
            add_references(closure, expressions->at[i].value.expr);
    }
    map_free(&firsts);
}

bool projection_close(const Survey *survey, const Pool *pool, Map *names)
{
    Closure closure = {names, .foreseeable = true};
    for (size_t i = 0; i < names->capacity; i++)
        if (names->entries[i].key)
            vec_push(&closure.pending, (Name)names->entries[i].key);
    for (Name name = NAME_NONE + 1; name < KNOWN_NAME_COUNT; name++)
        add_name(&closure, name);
    add_policy(&closure, pool->policy);
    for (Id id = 0; id < pool->machines.count; id++)
        if (!id || pool->machines.at[id].hardware != pool->machines.at[id - 1].hardware)
            add_hardware(&closure, pool->machines.at[id].hardware);
    Attributes expressions = expressions_of(survey);
    follow_pending(&closure, &expressions);
    vec_free(&expressions);
    vec_free(&closure.pending);
    return closure.foreseeable;
}

bool projection_covers(const Survey *survey, const Map *names)
{
    for (size_t i = 0; survey->projection.count && i < names->capacity; i++)
        if (names->entries[i].key && !map_find(&survey->projection, names->entries[i].key))
            return false;
    return true;
}

// A name that has to be quoted cannot be asked for.
const char *projection_list(const Map *names, Arena *arena)
{
    Text list = {0};
    bool plain = true;
    for (size_t i = 0; i < names->capacity; i++) {
        if (!names->entries[i].key)
            continue;
        const char *name = name_text((Name)names->entries[i].key);
        for (const char *c = name; *c; c++)
            plain &= is_identifier_char(*c);
        text_format(&list, "%s%s", list.length ? "," : "", name);
    }
    text_truncate(&list, plain && list.length <= LONGEST_LIST ? list.length : 0);
    return text_finish(&list, arena);
}

bool projection_check_withheld(const Survey *survey, const char *text, Error *error)
{
    if (!survey || !survey->withheld.count)
        return true;
    Ids names = {0};
    names_in_text(text, &names);
    bool ok = true;
    vec_each(name, &names)
        if (ok && ids_have(&survey->withheld, *name))
            ok = fail(error, "%s was left out of this source's ads, so nothing can read it",
                      name_text(*name));
    vec_free(&names);
    return ok;
}
