// Reads guards, and keeps lists of them.
#include "core/plan/guard.h"

#include <math.h>
#include <strings.h>

#include "core/base/file.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define WORD_CHARACTERS LETTERS DIGITS "_.-"

enum { MOST_GUARDS_IN_A_FILE = 1000 };

typedef struct {
    const char *line, *at;
    Guard *guard;
    Arena arena;
    Error *error;
} Scanner;

static void skip(Scanner *scanner, size_t length)
{
    scanner->at += length + strspn(scanner->at + length, WHITE_SPACE);
}

static const char *take_span(Scanner *scanner, size_t length)
{
    const char *span = arena_span(&scanner->arena, scanner->at, length);
    skip(scanner, length);
    return span;
}

static bool take_symbol(Scanner *scanner, const char *symbol)
{
    bool found = strncmp(scanner->at, symbol, strlen(symbol)) == 0;
    if (found)
        skip(scanner, strlen(symbol));
    return found;
}

static bool take_keyword(Scanner *scanner, const char *keyword)
{
    size_t length = strspn(scanner->at, WORD_CHARACTERS);
    bool found = length == strlen(keyword) && strncasecmp(scanner->at, keyword, length) == 0;
    if (found)
        skip(scanner, length);
    return found;
}

static bool expected(Scanner *scanner, const char *what)
{
    error_set(scanner->error, "expected %s, %s%s", what,
              *scanner->at ? "not: " : "and the line ends", scanner->at);
    return false;
}

static bool take_bound(Scanner *scanner, const char *what)
{
    char *end;
    size_t length = strspn(scanner->at, DIGITS ".");
    scanner->guard->bound = strtod(scanner->at, &end);
    if (!length || end != scanner->at + length || !isfinite(scanner->guard->bound))
        return expected(scanner, what);
    skip(scanner, length);
    return true;
}

static bool take_end(Scanner *scanner)
{
    return !*scanner->at || expected(scanner, "the end of the line");
}

static bool take_expression(Scanner *scanner)
{
    if (!*scanner->at)
        return expected(scanner, "an expression that picks jobs (true picks all)");
    if (strstr(scanner->at, "$("))
        return fail(scanner->error, "a guard cannot use $(MACRO); write the expression out");
    scanner->guard->jobs = expr_parse(store_lasting(), scanner->at, scanner->error);
    if (!scanner->guard->jobs && scanner->error && scanner->error->column)
        scanner->error->column += (int)(scanner->at - scanner->line);
    return scanner->guard->jobs != NULL;
}

static bool take_qualifiers(Scanner *scanner)
{
    for (;;) {
        if (take_keyword(scanner, "per")) {
            scanner->guard->per_machine = true;
            if (!take_keyword(scanner, "machine"))
                return expected(scanner, "machine after per");
        } else if (!scanner->guard->by && take_keyword(scanner, "by")) {
            if (!strspn(scanner->at, LETTERS "_"))
                return expected(scanner, "an attribute after by");
            scanner->guard->by =
                intern(take_span(scanner, strspn(scanner->at, LETTERS DIGITS "_")));
        } else {
            return true;
        }
    }
}

static bool parse_at_most(Scanner *scanner)
{
    if (!take_bound(scanner, "a number of jobs"))
        return false;
    if (scanner->guard->bound != floor(scanner->guard->bound))
        return fail(scanner->error, "%g is not a whole number of jobs", scanner->guard->bound);
    return take_qualifiers(scanner) && take_expression(scanner);
}

static bool parse_share(Scanner *scanner)
{
    Guard *guard = scanner->guard;
    guard->group = intern(take_span(scanner, strcspn(scanner->at, WHITE_SPACE "<>=\"")));
    if (!*guard->group)
        return expected(scanner, "a group's name");
    if (take_symbol(scanner, ">="))
        guard->kind = GUARD_SHARE_FLOOR;
    else if (!take_symbol(scanner, "<="))
        return expected(scanner, "<= or >=");
    if (!take_bound(scanner, "a percentage such as 75%"))
        return false;
    if (!take_symbol(scanner, "%"))
        return expected(scanner, "% after the share, as in 75%");
    return guard->bound <= 100 ? take_end(scanner)
                               : fail(scanner->error, "a share is at most 100%%");
}

static bool parse_lost_hours(Scanner *scanner)
{
    return (take_symbol(scanner, "<=") || expected(scanner, "<=")) &&
           take_bound(scanner, "a number of core-hours") && take_end(scanner);
}

static const struct {
    const char *keyword;
    bool (*parse)(Scanner *scanner);
} kinds[] = {
    [GUARD_NEVER_EVICT] = {"never-evict", take_expression},
    [GUARD_AT_MOST] = {"at-most", parse_at_most},
    [GUARD_SHARE_CEILING] = {"share", parse_share},
    [GUARD_SHARE_FLOOR] = {"share", parse_share},
    [GUARD_LOST_HOURS] = {"lost-hours", parse_lost_hours},
};

static void take_name(Scanner *scanner)
{
    size_t length = strcspn(scanner->at, WHITE_SPACE ":,\"'()");
    if (!length || scanner->at[length + strspn(scanner->at + length, WHITE_SPACE)] != ':')
        return;
    scanner->guard->name = intern(take_span(scanner, length));
    take_symbol(scanner, ":");
}

static bool parse_rule(Scanner *scanner)
{
    scanner->guard->rule = intern(string_trim(arena_string(&scanner->arena, scanner->at)));
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        scanner->guard->kind = (GuardKind)kind;
        if (take_keyword(scanner, kinds[kind].keyword))
            return kinds[kind].parse(scanner);
    }
    return expected(scanner, "never-evict, at-most, share or lost-hours");
}

// A line may start with `guard`, as it does at the prompt.
bool guard_parse(const char *line, Guard *guard, Error *error)
{
    Scanner scanner = {line, line, guard, .error = error};
    *guard = (Guard){0};
    skip(&scanner, 0);
    take_name(&scanner);
    if (!guard->name && take_keyword(&scanner, "guard"))
        take_name(&scanner);
    bool ok = parse_rule(&scanner);
    arena_free(&scanner.arena);
    return ok;
}

static const char *next_line(char **text)
{
    char *end = *text + strcspn(*text, "\r\n");
    bool is_crlf = end[0] == '\r' && end[1] == '\n';
    const char *line = string_trim(strsep(text, "\r\n"));
    if (is_crlf)
        *text = end + 2;
    return line;
}

// Joins lines that end in a backslash, and leaves out comments, as HTCondor's config does.
static const char *next_statement(char **text, int *number, Arena *arena)
{
    Text statement = {0};
    for (bool goes_on = true; *text && goes_on; ++*number) {
        const char *line = next_line(text);
        if (*line == '#') {
            goes_on = statement.length > 0;
            continue;
        }
        size_t length = strlen(line);
        goes_on = length && line[length - 1] == '\\';
        text_add_span(&statement, line, length - goes_on);
    }
    return text_finish(&statement, arena);
}

static bool add_statement(Guards *guards, const char *statement, const char *origin, Error *error)
{
    Guard guard;
    if (guards->count == MOST_GUARDS_IN_A_FILE)
        return fail(error, "a file holds at most %d guards", MOST_GUARDS_IN_A_FILE);
    if (!guard_parse(statement, &guard, error))
        return false;
    if (guard.name && guards_find(guards, guard.name))
        return fail(error, "the name %s is taken, at %s", guard.name,
                    guards_find(guards, guard.name)->origin);
    guard.origin = intern(origin);
    vec_push(guards, guard);
    return true;
}

bool guards_read(const char *path, Guards *guards, Error *error)
{
    Arena arena = {0};
    Guards read = {0};
    char *text = file_read_text(&arena, path, error);
    bool ok = text != NULL;
    for (int next = 1; ok && text;) {
        int line = next;
        const char *statement = next_statement(&text, &next, &arena);
        ok = !*statement ||
             add_statement(&read, statement, arena_format(&arena, "%s:%d", path_base(path), line),
                           error);
        if (!ok)
            error_locate(error, path, line);
    }
    for (size_t i = 0; ok && i < read.count; i++)
        vec_push(guards, read.at[i]);
    vec_free(&read);
    arena_free(&arena);
    return ok;
}

void guards_unparse(const Guards *guards, Text *text)
{
    vec_each(guard, guards) {
        text_format(text, "%s: ", guard->name);
        for (const char *c = guard->rule; *c; c++)
            text_add_span(text, *c == '\n' ? " " : c, 1);
        text_add_char(text, '\n');
    }
}

Guard *guards_find(const Guards *guards, const char *name)
{
    vec_each(guard, guards)
        if (guard->name && strcasecmp(guard->name, name) == 0)
            return guard;
    return NULL;
}

static const char *unused_name(const Guards *guards, const Guard *guard)
{
    Arena arena = {0};
    const char *stem = guard->name    ? guard->name
                       : guard->group ? arena_format(&arena, "share-%s", guard->group)
                                      : kinds[guard->kind].keyword;
    const char *name = stem;
    for (int number = 2; guards_find(guards, name); number++)
        name = arena_format(&arena, "%s-%d", stem, number);
    name = intern(name);
    arena_free(&arena);
    return name;
}

const Guard *guards_add(Guards *guards, const Guard *guard)
{
    vec_each(known, guards) {
        if (known->rule == guard->rule && (!guard->name || known->name == guard->name)) {
            known->staged &= guard->staged;
            return known;
        }
    }
    Guard *namesake = guard->name ? guards_find(guards, guard->name) : NULL;
    if (namesake && (namesake->staged || !guard->staged)) {
        *namesake = *guard;
        return namesake;
    }
    Guard added = *guard;
    added.name = unused_name(guards, guard);
    vec_push(guards, added);
    return &guards->at[guards->count - 1];
}
