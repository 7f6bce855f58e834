// $Fpnx(), $BASENAME() and $DIRNAME(): the parts of a file's name.
#include <ctype.h>

#include "core/config/expansion.h"

static size_t count_letter(const char *letters, char letter)
{
    size_t count = 0;
    for (; *letters; letters++)
        count += tolower((unsigned char)*letters) == letter;
    return count;
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != text[length - 1] || !strchr("\"'", text[0]))
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static void replace_chars(char *text, char from, char to)
{
    for (; (text = strchr(text, from)); text++)
        *text = to;
}

static char *whole_path(Expansion *expansion, const char *letters, const char *argument)
{
    char *path = expansion_argument(expansion, argument);
    if (!path)
        return NULL;
    path = unquote(path);
    if (count_letter(letters, 'w'))
        replace_chars(path, '/', '\\');
    else if (count_letter(letters, 'u'))
        replace_chars(path, '\\', '/');
    return path;
}

static const char *last_folders(const char *path, const char *name, size_t count)
{
    while (count-- && name > path)
        for (name--; name > path && !strchr("/\\", name[-1]);)
            name--;
    return name;
}

// The span from the first part that the letters ask for to the last.
static const char *select_parts(Arena *arena, const char *path, const char *letters)
{
    size_t folders = count_letter(letters, 'd');
    bool folder = folders || count_letter(letters, 'p'), bare = count_letter(letters, 'b');
    bool stem = count_letter(letters, 'n'), suffix = count_letter(letters, 'x');
    const char *name = path_base(path), *end = name + strlen(name), *dot = strrchr(name, '.');
    if (!dot || dot == name)
        dot = end;
    if (!folder && !stem && !suffix)
        return path;
    const char *start = stem ? name : dot + (bare && *dot);
    if (folder && (name > path || !(stem || suffix)))
        start = folders ? last_folders(path, name, folders) : path;
    if (!suffix)
        end = stem ? dot : name - (bare && name > path);
    return arena_span(arena, start, (size_t)(end - start));
}

const char *macro_path_parts(Expansion *expansion, const char *letters, char *arguments)
{
    const char *path = whole_path(expansion, letters, arguments);
    if (!path)
        return NULL;
    path = select_parts(&expansion->scratch, path, letters);
    char quote = count_letter(letters, 'a') ? '\'' : '"';
    return count_letter(letters, 'q')
               ? arena_format(&expansion->scratch, "%c%s%c", quote, path, quote)
               : path;
}

const char *macro_path_base(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    char *comma = strrchr(arguments, ',');
    const char *suffix = comma ? string_trim(string_cut(comma, ',')) : "";
    const char *name = macro_path_parts(expansion, "nx", arguments);
    if (!name || !string_has_suffix_nocase(name, suffix))
        return name;
    return arena_span(&expansion->scratch, name, strlen(name) - strlen(suffix));
}

const char *macro_path_folder(Expansion *expansion, const char *letters, char *arguments)
{
    (void)letters;
    return macro_path_parts(expansion, "p", arguments);
}
