#include "core/config/template.h"

#include <ctype.h>

#include "core/base/file.h"
#include "core/config/expansion.h"

enum { LIST_LENGTH_LIMIT = 1 << 16 };

#define TEMPLATES_PATH BUILTIN_PREFIX "core/config/templates.txt"

// What follows the start of the first heading that begins so, up to the next heading; or NULL.
static char *find_heading(Arena *arena, const char *start)
{
    Arena scratch = {0};
    const char *text = file_read_text(&scratch, TEMPLATES_PATH, NULL);
    const char *heading = arena_format(&scratch, "\n[%s", start);
    const char *found = text ? strcasestr(text, heading) : NULL;
    char *rest = NULL;
    if (found) {
        found += strlen(heading);
        const char *next = strstr(found, "\n[");
        rest = arena_span(arena, found, next ? (size_t)(next - found) : strlen(found));
    }
    arena_free(&scratch);
    return rest;
}

bool template_exists(const char *label)
{
    Arena arena = {0};
    const char *colon = strchr(label, ':'), *ending = ":";
    if (colon)
        ending = colon[1] ? "]" : "";
    bool exists = find_heading(&arena, arena_format(&arena, "%s%s", label, ending)) != NULL;
    arena_free(&arena);
    return exists;
}

static const char *skip_separators(const char *at)
{
    return at + strspn(at, "," WHITE_SPACE);
}

// The arguments from the one at `index`, counted from 1, to the last. Empty ones do not count.
static const char *arguments_from(const char *arguments, long index)
{
    const char *at = skip_separators(arguments);
    while (*at && --index > 0)
        at = skip_separators(at + strcspn(at, ","));
    return at;
}

static int count_arguments(const char *arguments)
{
    int count = 0;
    for (const char *at = skip_separators(arguments); *at; at = arguments_from(at, 2))
        count++;
    return count;
}

static const char *fill_arguments(Arena *arena, const char *text, const char *arguments);

// `reference` is what stands between the parentheses of $(1), $(1?), $(2+:default) or $(0#).
static const char *argument_value(Arena *arena, char *reference, const char *arguments)
{
    const char *fallback = string_cut(reference, ':');
    char *modifier;
    long index = strtol(reference, &modifier, 10);
    if (*modifier == '#')
        return arena_format(arena, "%d", count_arguments(arguments));
    char *value = arena_string(arena, index ? arguments_from(arguments, index) : arguments);
    if (index && *modifier != '+')
        string_cut(value, ',');
    value = string_trim(value);
    if (*modifier == '?')
        return *value ? "1" : "0";
    return *value || !fallback ? value : fill_arguments(arena, fallback, arguments);
}

static const char *fill_arguments(Arena *arena, const char *text, const char *arguments)
{
    Text filled = {0};
    for (const char *open; (open = strstr(text, "$("));) {
        const char *body = open + 2;
        const char *close = isdigit((unsigned char)*body) ? default_end(body, NULL) : NULL;
        text_add_span(&filled, text, (size_t)((close ? open : body) - text));
        if (close) {
            char *reference = arena_span(arena, body, (size_t)(close - body));
            text_add(&filled, argument_value(arena, reference, arguments));
        }
        text = close ? close + 1 : body;
    }
    text_add(&filled, text);
    return text_finish(&filled, arena);
}

static const char *instantiate(Arena *arena, const char *category, const char *name,
                               const char *arguments, Error *error)
{
    char *required = find_heading(arena, arena_format(arena, "%s:%s]", category, name));
    if (!required) {
        error_set(error, "HTCondor has no template %s:%s", category, name);
        return NULL;
    }
    const char *body = string_cut(required, '\n');
    if (count_arguments(arguments) < count_arguments(required)) {
        error_set(error, "too few arguments: write %s(%s)", name, string_trim(required));
        return NULL;
    }
    return fill_arguments(arena, body ? body : "", arguments);
}

static const char *closing_parenthesis(const char *at)
{
    for (size_t depth = 0; *at; at++) {
        depth += *at == '(';
        if (*at == ')' && --depth == 0)
            return at;
    }
    return NULL;
}

bool templates_instantiate(const char *category, const char *list, Arena *arena, Strings *texts,
                           Error *error)
{
    if (!*category || strchr(category, ':') || !template_exists(category))
        return fail(error, "'use' needs a category before the colon, such as ROLE, FEATURE or "
                           "POLICY");
    if (strlen(list) > LIST_LENGTH_LIMIT)
        return fail(error, "the list of templates is longer than %d KiB", LIST_LENGTH_LIMIT >> 10);
    for (const char *at = list; *(at = skip_separators(at));) {
        size_t length = strcspn(at, ",(" WHITE_SPACE);
        const char *name = arena_span(arena, at, length), *arguments = "";
        at += length + strspn(at + length, WHITE_SPACE);
        if (*at == '(') {
            const char *close = closing_parenthesis(at);
            if (!close)
                return fail(error, "the arguments of %s lack their ')'", name);
            arguments = arena_span(arena, at + 1, (size_t)(close - at - 1));
            at = close + 1;
        }
        const char *text = instantiate(arena, category, name, arguments, error);
        if (!text)
            return false;
        vec_push(texts, text);
    }
    return true;
}
