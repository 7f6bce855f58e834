#include "core/config/condition.h"

#include <ctype.h>
#include <strings.h>

#include "core/config/template.h"

enum { VERSION_PARTS = 3, OLDEST_MAJOR_VERSION = 6 };

static const char *skip_space(const char *at)
{
    return at + strspn(at, WHITE_SPACE);
}

// What follows `keyword`, or NULL if the text does not start with that word.
static const char *after_keyword(const char *text, const char *keyword)
{
    if (!string_has_prefix_nocase(text, keyword) || isalnum((unsigned char)text[strlen(keyword)]))
        return NULL;
    return skip_space(text + strlen(keyword));
}

static bool read_literal(const char *text, bool *holds)
{
    static const char *const words[] = {"false", "true", "no", "yes", "f", "t"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *holds = i % 2;
            return true;
        }
    const char *digits = text + (*text == '-');
    char *end;
    *holds = strtod(text, &end) != 0;
    return end != text && !*end && *digits != '+' && !digits[strspn(digits, "0123456789.eE+-")];
}

// Returns how many parts the version has.
static int read_version(const char *text, long parts[VERSION_PARTS])
{
    int count = 0;
    for (char *end; count < VERSION_PARTS && isdigit((unsigned char)*text); text = end + 1) {
        parts[count++] = strtol(text, &end, 10);
        if (*end != '.')
            break;
    }
    return count;
}

static bool test_version(const char *text, bool *holds, Error *error)
{
    bool negated = *text == '!';
    const char *sign = text + negated;
    size_t length = strspn(sign, "<=>");
    const char *number = skip_space(sign + length);
    long ours[VERSION_PARTS] = {0}, theirs[VERSION_PARTS] = {0};
    int count = read_version(number + (tolower((unsigned char)*number) == 'v'), theirs), order = 0;
    if (!length || count < 2 || theirs[0] < OLDEST_MAJOR_VERSION)
        return fail(error, "write a comparison such as: version >= 24.0.1");
    read_version(HTCONDOR_VERSION, ours);
    for (int i = 0; i < count && !order; i++)
        order = COMPARE(ours[i], theirs[i]);
    *holds = (memchr(sign, "<=>"[order + 1], length) != NULL) != negated;
    return true;
}

const char *version_caveat(const char *text, Arena *arena)
{
    const char *tag = strstr(text, VERSION_TAG);
    long ours[VERSION_PARTS] = {0}, theirs[VERSION_PARTS] = {0};
    read_version(HTCONDOR_VERSION, ours);
    if (!tag || !read_version(skip_space(tag + strlen(VERSION_TAG)), theirs) ||
        theirs[0] == ours[0])
        return NULL;
    return arena_format(arena,
                        "Some of the pool runs HTCondor %ld, whose defaults and behaviour may "
                        "differ from those of " HTCONDOR_VERSION ", which eyrie models.",
                        theirs[0]);
}

static bool test_defined(const MacroSource *macros, const char *name, bool *holds, Error *error)
{
    if (string_has_prefix_nocase(name, "use ")) {
        name = skip_space(name + strlen("use "));
        *holds = template_exists(name);
        return !strpbrk(name, WHITE_SPACE) ||
               fail(error, "write the template without spaces, as in: defined use FEATURE:GPUs");
    }
    bool is_literal = read_literal(name, holds);
    if (*name && !is_literal && !macro_name_is_valid(name))
        return fail(error, "'defined' takes the name of one macro");
    const char *raw = *name ? macros->lookup(macros->context, name) : NULL;
    *holds = raw ? *raw != '\0' : is_literal;
    return true;
}

static bool test_expanded(const MacroSource *macros, const char *text, bool *holds, Error *error)
{
    const char *version = after_keyword(text, "version"), *name = after_keyword(text, "defined");
    if (version)
        return test_version(version, holds, error);
    if (name)
        return test_defined(macros, name, holds, error);
    return read_literal(text, holds) ||
           fail(error, "HTCondor takes only a boolean, a number, 'defined NAME' or a 'version' "
                       "comparison here; put an expression in a macro and test $INT(MACRO)");
}

bool condition_test(const MacroSource *macros, const char *condition, bool *holds, Error *error)
{
    Arena arena = {0};
    const char *text = macro_expand(macros, condition, &arena, error);
    bool ok = text != NULL;
    if (ok) {
        text = string_trim(arena_string(&arena, text));
        bool negated = *text == '!', result = false;
        text = skip_space(text + negated);
        ok = (!*text && strchr(condition, '$')) || test_expanded(macros, text, &result, error);
        *holds = result != negated;
    }
    if (!ok)
        error_prefix(error, "'%s' is not a valid condition", condition);
    arena_free(&arena);
    return ok;
}
