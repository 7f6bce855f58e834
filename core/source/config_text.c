#include "core/source/config_text.h"

bool config_text_same(const char *a, const char *b)
{
    Arena arena = {0};
    Strings these = {0}, those = {0};
    string_split_trimmed(&arena, a ? a : "", "\n", &these);
    string_split_trimmed(&arena, b ? b : "", "\n", &those);
    bool same = these.count == those.count;
    for (size_t i = 0; same && i < these.count; i++)
        same = strcmp(these.at[i], those.at[i]) == 0;
    vec_free(&these);
    vec_free(&those);
    arena_free(&arena);
    return same;
}

const char *config_text_less_stock(const char *name, const char *raw, Arena *arena)
{
    if (!raw || strcasecmp(name, "JOB_TRANSFORM_NAMES") != 0)
        return raw;
    Strings items = {0};
    Text kept = {0};
    string_split(arena, raw, LIST_SEPARATORS, &items);
    vec_each(item, &items)
        if (strcasecmp(*item, "PelicanRetry") != 0)
            text_format(&kept, "%s%s", kept.length ? " " : "", *item);
    vec_free(&items);
    return text_finish(&kept, arena);
}

static const char *statement_of(const char *name, const char *raw, Arena *arena)
{
    if (!strchr(raw, '\n'))
        return arena_format(arena, "%s =%s%s\n", name, *raw ? " " : "", raw);
    const char *tag = "end";
    for (int n = 2; strstr(raw, arena_format(arena, "@%s", tag)); n++)
        tag = arena_format(arena, "%dend", n);
    return arena_format(arena, "%s @=%s\n%s\n@%s\n", name, tag, raw, tag);
}

static bool has_control(const char *raw)
{
    for (const unsigned char *c = (const unsigned char *)raw; *c; c++)
        if (*c < ' ' && *c != '\n' && *c != '\t')
            return true;
    return false;
}

// A second macro follows it, to show up a statement that would swallow the next line.
static bool reads_back(const char *statement, const char *name, const char *raw, Arena *arena)
{
    Config *config = config_create(NULL);
    Macros macros = {0};
    if (config_read_text(config, arena_format(arena, "%sEYRIE_NEXT = 1\n", statement), name, NULL))
        config_own_macros(config, &macros);
    bool found = false;
    vec_each(macro, &macros)
        found |= strcasecmp((*macro)->name, name) == 0 && config_text_same((*macro)->raw, raw);
    found &= macros.count == 2;
    vec_free(&macros);
    config_release(config);
    return found;
}

bool config_text_add(Text *text, const char *name, const char *raw, Error *error)
{
    Arena arena = {0};
    const char *statement = statement_of(name, raw, &arena);
    bool ok =
        macro_name_is_valid(name) && !has_control(raw) && reads_back(statement, name, raw, &arena);
    if (ok)
        text_add(text, statement);
    arena_free(&arena);
    return ok || fail(error, "%s cannot be written to a config file with that value", name);
}
