#include "tui/theme.h"

#include <strings.h>

#include "core/base/file.h"
#include "tui/user_files.h"
#include "views/format.h"

#define STOCK_FOLDER BUILTIN_PREFIX "themes"
#define ROLE_NAME(constant, name) name,

enum { THEME_VERSION = 1, BASIC_COLOURS = 8, OWN_COLOURS = 16, PALETTE = 256 };

static const char *role_names[] = {ROLES(ROLE_NAME)};

static int index_of(const char *word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(word, names[i]))
            return (int)i;
    return -1;
}

static int parse_colour(const char *word)
{
    static const char *const names[] = {"black", "red",     "green", "yellow",
                                        "blue",  "magenta", "cyan",  "white"};
    if (*word == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
        return COLOUR_RGB | (int)strtol(word + 1, NULL, 16);
    if (!strcasecmp(word, "default"))
        return COLOUR_DEFAULT;
    bool bright = string_has_prefix_nocase(word, "bright-");
    int index = index_of(bright ? word + strlen("bright-") : word, names, COUNT_OF(names));
    return index < 0 ? COLOUR_UNSET : index + bright * BASIC_COLOURS;
}

static bool parse_style(const char *text, Style *style, Arena *arena, Error *error)
{
    static const char *const effects[] = {"bold", "dim", "underline", "reverse"};
    Strings words = {0};
    int *colour = &style->foreground;
    bool parsed = true;
    string_split(arena, text, " \t", &words);
    vec_each(word, &words) {
        int effect = index_of(*word, effects, COUNT_OF(effects));
        if (effect >= 0)
            style->effects |= 1U << effect;
        else if (!strcasecmp(*word, "on"))
            colour = &style->background;
        else if ((*colour = parse_colour(*word)) == COLOUR_UNSET)
            parsed = fail(error, "%s is not a colour or an effect", *word);
    }
    vec_free(&words);
    return parsed;
}

static bool parse_roles(json_t *roles, Theme *theme, Arena *arena, Error *error)
{
    const char *name;
    json_t *style;
    if (!json_is_object(roles))
        return fail(error, "expected an object of \"roles\"");
    for (size_t role = 0; role < ROLE_COUNT; role++)
        theme->styles[role] = (Style){COLOUR_UNSET, COLOUR_UNSET, 0};
    json_object_foreach(roles, name, style) {
        int role = index_of(name, role_names, ROLE_COUNT);
        if (role < 0)
            return fail(error, "there is no role %s%s", name,
                        suggest_nearest(arena, name, &(Strings){role_names, ROLE_COUNT, 0}));
        if (!json_is_string(style))
            return fail(error, "the style of %s is not a string", name);
        if (!parse_style(json_string_value(style), &theme->styles[role], arena, error))
            return false;
    }
    return true;
}

void theme_names(Arena *arena, Strings *names)
{
    Strings paths = {0};
    folder_list(arena, STOCK_FOLDER, &paths);
    folder_list(arena, user_config_path(arena, "themes"), &paths);
    vec_each(path, &paths)
        if (string_has_suffix_nocase(*path, ".json"))
            vec_push(names, arena_span(arena, path_base(*path),
                                       strlen(path_base(*path)) - strlen(".json")));
    vec_free(&paths);
}

static const char *find_theme(const char *name, Arena *arena, Error *error)
{
    const char *paths[] = {user_config_path(arena, arena_format(arena, "themes/%s.json", name)),
                           arena_format(arena, STOCK_FOLDER "/%s.json", name)};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_exists(paths[i]))
            return paths[i];
    Strings names = {0};
    theme_names(arena, &names);
    error_set(error, "there is no theme %s%s", name, suggest_nearest(arena, name, &names));
    vec_free(&names);
    return NULL;
}

bool theme_load(const char *name, Theme *theme, Error *error)
{
    Arena arena = {0};
    const char *path = find_theme(name, &arena, error);
    json_t *json = path ? user_read_json(path, THEME_VERSION, error) : NULL;
    bool loaded = json && parse_roles(json_object_get(json, "roles"), theme, &arena, error);
    if (json && !loaded)
        error_locate(error, path, 0);
    json_decref(json);
    arena_free(&arena);
    return loaded;
}

bool theme_has_colour(const Theme *theme)
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (theme->styles[role].foreground >= 0)
            return true;
    return false;
}

// As xterm has them.
static int palette_rgb(int index)
{
    if (index < OWN_COLOURS) {
        int on = index < BASIC_COLOURS ? 0xcd : 0xff, off = index < BASIC_COLOURS ? 0 : 0x7f;
        return (index & 1 ? on : off) << 16 | (index & 2 ? on : off) << 8 | (index & 4 ? on : off);
    }
    static const int levels[] = {0, 0x5f, 0x87, 0xaf, 0xd7, 0xff};
    int cube = index - OWN_COLOURS;
    if (cube < 6 * 6 * 6)
        return levels[cube / 36] << 16 | levels[cube / 6 % 6] << 8 | levels[cube % 6];
    return (8 + 10 * (cube - 6 * 6 * 6)) * 0x010101;
}

static int distance(int a, int b)
{
    int sum = 0;
    for (int shift = 0; shift <= 16; shift += 8) {
        int difference = (a >> shift & 0xff) - (b >> shift & 0xff);
        sum += difference * difference;
    }
    return sum;
}

int colour_reduce(int colour, int count)
{
    if (colour < COLOUR_RGB)
        return colour >= count || count > PALETTE ? colour % BASIC_COLOURS : colour;
    if (count > PALETTE)
        return colour & (COLOUR_RGB - 1);
    // Users redefine the first 16, so those are a last resort.
    int first = count == PALETTE ? OWN_COLOURS : 0, end = count == PALETTE      ? PALETTE
                                                          : count < OWN_COLOURS ? BASIC_COLOURS
                                                                                : OWN_COLOURS;
    int nearest = first;
    for (int i = first; i < end; i++)
        if (distance(colour, palette_rgb(i)) < distance(colour, palette_rgb(nearest)))
            nearest = i;
    return nearest;
}
