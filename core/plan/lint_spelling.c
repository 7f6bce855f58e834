// The rule on names that are nearly a knob's.
#include <ctype.h>

#include "core/plan/lint_parts.h"

enum { SHORT_NAME = 10 };

static bool is_swap(const char *a, const char *b)
{
    size_t at = 0;
    while (a[at] && tolower((unsigned char)a[at]) == tolower((unsigned char)b[at]))
        at++;
    return a[at] && a[at + 1] && b[at] && b[at + 1] && strncasecmp(a + at, b + at + 1, 1) == 0 &&
           strncasecmp(a + at + 1, b + at, 1) == 0 && strcasecmp(a + at + 2, b + at + 2) == 0;
}

static bool is_slip(const char *typed, const char *meant)
{
    size_t length = strlen(meant), most = length < SHORT_NAME ? 1 : 2;
    return strlen(typed) + most >= length && strlen(typed) <= length + most &&
           (string_distance(typed, meant) <= most || is_swap(typed, meant));
}

// For a row such as GROUP_QUOTA_*, the name with its start put right.
static const char *meant_by(Lint *lint, const char *name, const char *row)
{
    const char *star = strchr(row, '*');
    if (!star)
        return is_slip(name, row) ? row : NULL;
    if (star[1] || star - row < SHORT_NAME)
        return NULL;
    const char *stem = arena_span(&lint->arena, row, (size_t)(star - row) - 1);
    for (const char *cut = strchr(name, '_'); cut; cut = strchr(cut + 1, '_'))
        if (labs((cut - name) - (star - row)) <= 3 &&
            is_slip(arena_span(&lint->arena, name, (size_t)(cut - name)), stem))
            return arena_format(&lint->arena, "%s%s", stem, cut);
    return NULL;
}

static const char *nearest_knob(Lint *lint, const char *name)
{
    // HTCondor's own, which bear on nothing here.
    if (strcasecmp(name, "STARTD") == 0 || string_has_prefix_nocase(name, "STARTER_"))
        return NULL;
    size_t count;
    const Knob *knobs = knob_table(&count);
    const char *nearest = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *meant = meant_by(lint, name, knobs[i].name);
        if (meant && (!nearest || string_distance(name, meant) < string_distance(name, nearest)))
            nearest = meant;
    }
    return nearest;
}

// What follows SLOT_TYPE_n_, or else the whole name.
static const char *after_slot_type(const char *name)
{
    const char *prefix = "SLOT_TYPE_";
    if (!string_has_prefix_nocase(name, prefix))
        return name;
    const char *end = name + strlen(prefix) + strspn(name + strlen(prefix), "0123456789");
    return *end == '_' ? end + 1 : name;
}

static const char *nearest_name(Lint *lint, const char *name)
{
    static const char *const of_types[] = {"PARTITIONABLE", "BACKFILL"};
    const char *rest = after_slot_type(name), *meant = nearest_knob(lint, rest);
    for (size_t i = 0; rest != name && i < COUNT_OF(of_types); i++)
        meant = is_slip(rest, of_types[i]) ? of_types[i] : meant;
    return meant ? intern(arena_format(&lint->arena, "%.*s%s", (int)(rest - name), name, meant))
                 : NULL;
}

void lint_misspelt_knobs(Lint *lint)
{
    vec_each(macro, &lint->site->macros) {
        const char *name = lint_plain_name(*macro);
        bool added;
        MapEntry *entry = map_insert(&lint->seen, name_of(name), &added);
        if (added && !knob_find(name))
            entry->pointer = (void *)nearest_name(lint, name);
        if (entry->pointer && !lint_is_mentioned(lint, name))
            lint_report(lint, *macro,
                        lint_text(lint, "%s is not a knob, and nothing uses it.", (*macro)->name),
                        lint_text(lint, "Write %s.", (const char *)entry->pointer));
    }
}
