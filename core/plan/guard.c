// Lists of guards, their files, and lists of verdicts.
#include "core/plan/guard.h"

#include <strings.h>

#include "core/base/file.h"

enum { MOST_GUARDS_IN_A_FILE = 1000 };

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
                                      : guard_keyword(guard->kind);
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

size_t verdicts_count(const Verdicts *verdicts, GuardState state)
{
    size_t count = 0;
    vec_each(verdict, &verdicts->list)
        count += verdict->state == state;
    return count;
}

void verdicts_free(Verdicts *verdicts)
{
    vec_free(&verdicts->list);
    arena_free(&verdicts->strings);
}

const char *guard_state_name(GuardState state)
{
    static const char *const names[] = {"holds", "mended", "broken"};
    return names[state];
}
