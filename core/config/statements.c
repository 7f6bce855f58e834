#include "core/config/statements.h"

#include <ctype.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/config/condition.h"
#include "core/config/lines.h"
#include "core/config/template.h"

enum { NESTING_LIMIT = 20, BRANCH_LIMIT = 63, INCLUDE_LIMIT = 10000 };

typedef struct {
    int line;
    bool active;  // its lines are being read
    bool settled; // no later branch can be active
    bool in_else;
} Branch;

// Of all the files and templates that one text brings in.
typedef struct {
    size_t count, bytes;
} Included;

struct StatementReader {
    const StatementHandler *handler;
    Error *error;
    const char *file;
    int line;
    bool keeps_line; // all of a template is at the line that uses it
    int depth;
    Included *included;
    Lines lines;
    Vec(Branch) branches;
    Arena arena; // for one statement
};

// A line has the form: WORD [QUALIFIER] SIGN VALUE.
typedef struct {
    const char *line, *word, *qualifier, *value;
    char sign; // '=', ':', '@' for `@=`, or 0 if there is none
} Parts;

static bool read_all(StatementReader *reader, const char *text);

PRINTF_LIKE(2, 3) static bool omit(StatementReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *what = arena_vformat(&reader->arena, format, arguments);
    va_end(arguments);
    if (reader->handler->omit)
        reader->handler->omit(
            reader->handler->context,
            arena_format(&reader->arena, "%s:%d: %s", reader->file, reader->line, what));
    return true;
}

static const char *expanded(StatementReader *reader, const char *raw)
{
    return macro_expand(&reader->handler->macros, raw, &reader->arena, reader->error);
}

static void read_comment(StatementReader *reader, const char *comment)
{
    const StatementHandler *handler = reader->handler;
    if (!handler->submit_syntax && strcasecmp(comment, "#opt:oldcomment") == 0)
        reader->lines.old_comments = true;
    else if (strcasecmp(comment, "#opt:newcomment") == 0)
        reader->lines.old_comments = false;
    if (handler->comment)
        handler->comment(handler->context, comment);
}

const char *statements_next_line(StatementReader *reader)
{
    const char *line;
    while ((line = lines_next(&reader->lines)) && *line == '#')
        read_comment(reader, line);
    return line ? arena_string(&reader->arena, line) : NULL;
}

static bool is_active(const StatementReader *reader)
{
    return !reader->branches.count || reader->branches.at[reader->branches.count - 1].active;
}

static bool enter_branch(StatementReader *reader, Branch *branch, const char *condition)
{
    branch->active = !branch->settled;
    if (branch->active && condition &&
        !condition_test(&reader->handler->macros, condition, &branch->active, reader->error))
        return false;
    branch->settled |= branch->active;
    return true;
}

static bool is_conditional(const char *word)
{
    return strcasecmp(word, "if") == 0 || strcasecmp(word, "elif") == 0 ||
           strcasecmp(word, "else") == 0 || strcasecmp(word, "endif") == 0;
}

static bool read_conditional(StatementReader *reader, const char *word, const char *condition)
{
    if (strcasecmp(word, "if") == 0) {
        if (reader->branches.count == BRANCH_LIMIT)
            return fail(reader->error, "'if' nests more than %d deep", BRANCH_LIMIT);
        vec_push(&reader->branches, (Branch){.line = reader->line, .settled = !is_active(reader)});
    }
    if (!reader->branches.count)
        return fail(reader->error, "'%s' has no 'if' before it", word);
    Branch *branch = &reader->branches.at[reader->branches.count - 1];
    if (strcasecmp(word, "endif") == 0) {
        reader->branches.count--;
        return true;
    }
    if (branch->in_else)
        return fail(reader->error, "'%s' comes after 'else'", word);
    branch->in_else = strcasecmp(word, "else") == 0;
    if (branch->in_else && *condition && *condition != '#')
        omit(reader, "HTCondor ignores what follows 'else' on its line: %s", condition);
    return enter_branch(reader, branch, branch->in_else ? NULL : condition);
}

// Reads an included file, or a template if `file` is NULL.
static bool read_nested(StatementReader *outer, const char *text, const char *file)
{
    if (outer->depth + 1 >= NESTING_LIMIT)
        return fail(outer->error, "includes and templates nest more than %d deep", NESTING_LIMIT);
    if (++outer->included->count > INCLUDE_LIMIT)
        return fail(outer->error, "more than %d files and templates are included", INCLUDE_LIMIT);
    if ((outer->included->bytes += strlen(text)) > TEXT_FILE_LIMIT)
        return fail(outer->error, "what is included comes to more than %d MiB",
                    TEXT_FILE_LIMIT >> 20);
    StatementReader reader = {.handler = outer->handler,
                              .error = outer->error,
                              .file = file ? intern(file) : outer->file,
                              .line = outer->line,
                              .keeps_line = !file,
                              .depth = outer->depth + 1,
                              .included = outer->included};
    return read_all(&reader, text);
}

static bool read_use(StatementReader *reader, const Parts *parts)
{
    const char *category = expanded(reader, parts->qualifier);
    Strings texts = {0};
    bool ok = category &&
              templates_instantiate(category, parts->value, &reader->arena, &texts, reader->error);
    vec_each(text, &texts)
        ok = ok && read_nested(reader, *text, NULL);
    vec_free(&texts);
    return ok;
}

// HTCondor starts a relative path at its working folder, which is unknown for a daemon; the
// including file's folder is the likelier meaning.
static const char *include_path(StatementReader *reader, const char *path)
{
    const char *beside = path_beside(&reader->arena, reader->file, path);
    return file_exists(beside) ? beside : path;
}

static bool include_file(StatementReader *reader, const char *path)
{
    Error problem = {0};
    const char *text = file_read_verbatim(&reader->arena, path, &problem);
    if (!text)
        error_set(reader->error, "cannot include %s: %s", path, problem.cause);
    error_clear(&problem);
    return text && read_nested(reader, text, path);
}

typedef struct {
    bool is_optional, is_program;
    const char *cache; // the file that keeps the program's output
} IncludeOptions;

static bool take_word(const Strings *words, size_t *next, const char *word)
{
    bool matches = *next < words->count && strcmp(words->at[*next], word) == 0;
    *next += matches;
    return matches;
}

static bool read_include_options(StatementReader *reader, const char *text, IncludeOptions *options)
{
    Strings words = {0};
    size_t next = 0;
    string_split(&reader->arena, text, WHITE_SPACE, &words);
    options->is_optional =
        take_word(&words, &next, "ifexist") || take_word(&words, &next, "ifexists");
    options->is_program = take_word(&words, &next, "command") || take_word(&words, &next, "output");
    if (options->is_program && next + 1 < words.count && take_word(&words, &next, "into"))
        options->cache = words.at[next++];
    bool ok = next == words.count;
    vec_free(&words);
    return ok || fail(reader->error, "write: include [ifexist] [command [into FILE]] : TARGET");
}

static bool read_include(StatementReader *reader, const Parts *parts)
{
    IncludeOptions options = {0};
    if (!read_include_options(reader, parts->qualifier, &options))
        return false;
    const char *target = expanded(reader, options.cache ? options.cache : parts->value);
    if (!target)
        return false;
    if (reader->handler->no_includes)
        return omit(reader, "%s is on another host, and was not included", target);
    const char *path = include_path(reader, target);
    if (options.cache ? !file_exists(path) : options.is_program || strchr(target, '|'))
        return omit(reader, "the included program was not run: %s", parts->value);
    return (options.is_optional && !file_exists(path)) || include_file(reader, path);
}

static bool read_error(StatementReader *reader, const Parts *parts)
{
    const char *message = expanded(reader, parts->value);
    return message && fail(reader->error, "error: %s", message);
}

static bool read_warning(StatementReader *reader, const Parts *parts)
{
    const char *message = expanded(reader, parts->value);
    return message && omit(reader, "warning: %s", message);
}

static bool read_other(StatementReader *reader, const Parts *parts)
{
    const StatementHandler *handler = reader->handler;
    Statement statement = {NULL, parts->line, reader->file, reader->line, reader};
    if (handler->other)
        return handler->other(handler->context, &statement, reader->error);
    // HTCondor passes over the section headings of INI files.
    return (*parts->line == '[' && !strpbrk(parts->line, WHITE_SPACE)) ||
           fail(reader->error, "expected NAME = VALUE, but found '%s'", parts->line);
}

// The lines up to `@TAG`, less comments and blank ones.
static const char *read_block(StatementReader *reader, const char *tag)
{
    Text block = {0};
    const char *line;
    while ((line = statements_next_line(reader)) && (*line != '@' || strcmp(line + 1, tag) != 0))
        if (*line)
            text_format(&block, "%s%s", block.length ? "\n" : "", line);
    const char *text = text_finish(&block, &reader->arena);
    if (!line)
        error_set(reader->error, "no line '@%s' ends this block", tag);
    return line ? text : NULL;
}

static bool read_assignment(StatementReader *reader, const Parts *parts)
{
    const StatementHandler *handler = reader->handler;
    const char *name = expanded(reader, parts->word), *value = parts->value;
    if (!name)
        return false;
    if (handler->submit_syntax && parts->sign == '=' && (*name == '+' || *name == '-')) {
        value = *name == '+' ? value : "";
        name = arena_format(&reader->arena, "MY.%s", name + 1);
    } else if (!macro_name_is_valid(name)) {
        return fail(reader->error, "'%s' is not a valid name%s", name,
                    strstr(name, NO_BREAK_SPACE) ? ": it has a no-break space" : "");
    }
    if (*parts->qualifier)
        omit(reader, "HTCondor ignores '%s' here, and sets %s", parts->qualifier, name);
    if (parts->sign == '@')
        value = read_block(reader, value);
    if (value)
        value = macro_expand_self(&handler->macros, name, value, &reader->arena, reader->error);
    Statement statement = {name, value, reader->file, reader->line, reader};
    return value && handler->assign(handler->context, &statement, reader->error);
}

static Parts split_line(Arena *arena, const char *line)
{
    const char *gap = line + strcspn(line, "=:" WHITE_SPACE), *sign = gap + strcspn(gap, "=:@");
    Parts parts = {.line = line,
                   .word = arena_span(arena, line, (size_t)(gap - line)),
                   .qualifier = string_trim(arena_span(arena, gap, (size_t)(sign - gap))),
                   .value = ""};
    if (*sign && (*sign != '@' || sign[1] == '=')) {
        const char *value = sign + 1 + (*sign == '@');
        parts.sign = *sign;
        parts.value = value + strspn(value, WHITE_SPACE);
    }
    return parts;
}

static bool read_statement(StatementReader *reader, const char *line)
{
    static const struct {
        const char *word;
        bool (*read)(StatementReader *reader, const Parts *parts);
    } keywords[] = {
        {"use", read_use},
        {"include", read_include},
        {"error", read_error},
        {"warning", read_warning},
    };
    Parts parts = split_line(&reader->arena, line);
    bool submit = reader->handler->submit_syntax;
    for (size_t i = 0; parts.sign == ':' && i < COUNT_OF(keywords); i++)
        if (strcasecmp(parts.word + (*parts.word == '@'), keywords[i].word) == 0)
            return (submit && keywords[i].read == read_use ? read_other : keywords[i].read)(reader,
                                                                                            &parts);
    bool is_command =
        submit && (*parts.qualifier || parts.sign == ':' || strcasecmp(parts.word, "queue") == 0);
    return (!parts.sign || is_command ? read_other : read_assignment)(reader, &parts);
}

static bool read_line(StatementReader *reader, const char *line)
{
    // A leading colon hid conditionals from versions that lacked them.
    if (*line == ':' && (reader->branches.count || strncmp(line, ":if", strlen(":if")) == 0))
        line++;
    size_t length = strcspn(line, WHITE_SPACE);
    const char *word = arena_span(&reader->arena, line, length);
    if (is_conditional(word))
        return read_conditional(reader, word, line + length + strspn(line + length, WHITE_SPACE));
    return !is_active(reader) || read_statement(reader, line);
}

// HTCondor trims only lines that end in a newline.
static bool ends_in_indented_stub(const char *text)
{
    const char *newline = strrchr(text, '\n'), *last = newline ? newline + 1 : text;
    bool is_continued = newline && newline > text && newline[-1] == '\\';
    return !is_continued && isspace((unsigned char)*last) && last[strspn(last, WHITE_SPACE)];
}

static bool read_all(StatementReader *reader, const char *text)
{
    bool ok = true;
    if (byte_order_mark_length(text)) {
        reader->line = 1;
        omit(reader, "HTCondor refuses a file that starts with a byte order mark; save it without");
    }
    reader->lines.next = text + byte_order_mark_length(text);
    for (const char *line; ok && (line = statements_next_line(reader));) {
        if (!reader->keeps_line)
            reader->line = reader->lines.first_line;
        ok = !*line || read_line(reader, line);
        arena_clear(&reader->arena);
    }
    if (ok && !reader->keeps_line && ends_in_indented_stub(text))
        omit(reader, "HTCondor refuses an indented last line that has no newline; add one");
    if (ok && reader->branches.count) {
        reader->line = reader->branches.at[reader->branches.count - 1].line;
        ok = fail(reader->error, "this 'if' has no 'endif'");
    }
    if (!ok)
        error_locate(reader->error, reader->file, reader->line);
    text_free(&reader->lines.line);
    vec_free(&reader->branches);
    arena_free(&reader->arena);
    return ok;
}

bool statements_read_line(const StatementHandler *handler, const char *text, const char *file,
                          int line, Error *error)
{
    StatementReader reader = {.handler = handler,
                              .error = error,
                              .file = intern(file ? file : "(text)"),
                              .line = line,
                              .keeps_line = line > 0,
                              .included = &(Included){0}};
    return read_all(&reader, text);
}

bool statements_read_text(const StatementHandler *handler, const char *text, const char *file,
                          Error *error)
{
    return statements_read_line(handler, text, file, 0, error);
}

bool statements_read_file(const StatementHandler *handler, const char *path, Error *error)
{
    Arena arena = {0};
    const char *text = file_read_verbatim(&arena, path, error);
    bool ok = text && statements_read_text(handler, text, path, error);
    arena_free(&arena);
    return ok;
}
