// The language of guards.
#include <math.h>
#include <strings.h>

#include "core/plan/guard.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define WORD_CHARACTERS LETTERS DIGITS "_.-"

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

const char *guard_keyword(GuardKind kind)
{
    return kinds[kind].keyword;
}
