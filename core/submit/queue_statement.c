#include "core/submit/queue_statement.h"

#include <ctype.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/config/lines.h"
#include "core/config/scalar.h"

#define BLANKS " \t"

enum { VARIABLE_LIMIT = 1000 };

typedef struct {
    QueueStatement *queue;
    SubmitRun *run;
    const Statement *statement;
    bool by_line; // `from` makes an item of each line, and `in` of each word
} Parser;

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

const char *queue_statement_arguments(const char *line)
{
    size_t length = strcspn(line, BLANKS);
    bool is_queue = length == strlen("queue") && strncasecmp(line, "queue", length) == 0;
    bool is_iterate = length >= strlen("iter") && strncasecmp(line, "iterate", length) == 0;
    return is_queue || is_iterate ? line + length : NULL;
}

// What follows `word`, if the text starts with it and goes on; else NULL.
static char *after_word(char *text, const char *word)
{
    size_t length = strcspn(text, BLANKS "(");
    bool found = length == strlen(word) && text[length] && strncasecmp(text, word, length) == 0;
    return found ? skip_blanks(text + length) : NULL;
}

// The first `in`, `from` or `matching`, or NULL.
static char *find_keyword(char *text)
{
    while (*(text += strspn(text, BLANKS "("))) {
        if (after_word(text, "in") || after_word(text, "from") || after_word(text, "matching"))
            return text;
        text += strcspn(text, BLANKS "(");
    }
    return NULL;
}

// Cuts the names off the end of `head`, which leaves the count.
static void take_variables(QueueStatement *queue, char *head)
{
    char *cut = head + strlen(head);
    for (;;) {
        char *end = cut;
        while (end > head && strchr(LIST_SEPARATORS, end[-1]))
            end--;
        char *start = end;
        while (start > head && (is_identifier_char(start[-1]) || start[-1] == '.'))
            start--;
        if (start == end || isdigit((unsigned char)*start))
            break;
        cut = start;
    }
    string_split(&queue->arena, cut, LIST_SEPARATORS, &queue->variables);
    *cut = '\0';
}

static bool read_count(Parser *parser, const char *text, Error *error)
{
    int64_t count = 1;
    if (*text && (!scalar_integer(text, &count) || count < 0 || count >= INT32_MAX))
        return fail(error, "`%s` is not a number of jobs to queue", text);
    if (count == 0)
        submit_warn(parser->run, "`queue 0` queues one job, as it does in HTCondor 25.7.");
    parser->queue->count = count ? count : 1;
    return true;
}

// [FIRST:END:STRIDE], where each part may be left out. Returns what follows, or NULL.
static char *read_slice(QueueStatement *queue, char *text)
{
    int64_t *parts[] = {&queue->first, &queue->end, &queue->stride};
    for (size_t i = 0; i < COUNT_OF(parts) && *text == (i ? ':' : '['); i++) {
        char *start = text + 1;
        int64_t number = strtoll(start, &text, 10);
        if (text > start)
            *parts[i] = number;
    }
    bool valid = *text == ']' && queue->stride > 0 && queue->stride < INT32_MAX &&
                 queue->first > INT32_MIN && queue->end > INT32_MIN;
    return valid ? skip_blanks(text + 1) : NULL;
}

// Negative bounds count from the end.
static void settle_slice(QueueStatement *queue)
{
    int64_t count = (int64_t)queue->items.count;
    queue->first += queue->first < 0 ? count : 0;
    if (queue->first < 0)
        queue->first = (queue->first % queue->stride + queue->stride) % queue->stride;
    queue->end += queue->end < 0 ? count : 0;
    if (queue->end > count)
        queue->end = count;
}

static bool is_full(const Parser *parser)
{
    return parser->queue->items.count > JOB_LIMIT;
}

static void add_items(Parser *parser, const char *line)
{
    QueueStatement *queue = parser->queue;
    if (parser->by_line)
        vec_push(&queue->items, string_trim(arena_string(&queue->arena, line)));
    else
        string_split(&queue->arena, line, LIST_SEPARATORS, &queue->items);
}

// `text` follows the opening parenthesis.
static bool read_list(Parser *parser, char *text, Error *error)
{
    bool closed = string_has_suffix_nocase(text, ")");
    if (closed)
        text[strlen(text) - 1] = '\0';
    if (*skip_blanks(text))
        add_items(parser, text);
    while (!closed && !is_full(parser)) {
        const char *line = statements_next_line(parser->statement->reader);
        if (!line)
            return fail(error, "the list of items has no closing `)` at the start of a line");
        closed = *line == ')';
        if (!closed)
            add_items(parser, line);
    }
    return true;
}

// Every line of an item file is an item, even a blank one or a comment.
static bool read_item_file(Parser *parser, const char *name, Error *error)
{
    if (strcmp(name, "-") == 0 || string_has_suffix_nocase(name, "|"))
        return fail(error, "items cannot come from a program or standard input; name a file");
    Arena *arena = &parser->queue->arena;
    Error cause = {0};
    const char *path = path_beside(arena, parser->run->submission->path, name);
    Lines lines = {.next = file_read_verbatim(arena, path, &cause), .old_comments = true};
    bool readable = lines.next || fail(error, "cannot read items from %s: %s", path, cause.cause);
    if (lines.next && byte_order_mark_length(lines.next)) {
        submit_warn(
            parser->run,
            "HTCondor makes the byte order mark of %s part of the first item; save it without.",
            path);
        lines.next += byte_order_mark_length(lines.next);
    }
    for (const char *line; readable && !is_full(parser) && (line = lines_next(&lines));)
        add_items(parser, line);
    text_free(&lines.line);
    error_clear(&cause);
    return readable;
}

// A table's first row names its variables.
static bool take_heading(QueueStatement *queue, Error *error)
{
    if (!queue->items.count)
        return fail(error, "the table has no heading row");
    queue->variables.count = 0;
    string_split(&queue->arena, queue->items.at[0], LIST_SEPARATORS, &queue->variables);
    queue->items.count--;
    memmove((void *)queue->items.at, (void *)(queue->items.at + 1),
            queue->items.count * sizeof *queue->items.at);
    return true;
}

static bool read_items(Parser *parser, char *text, Error *error)
{
    QueueStatement *queue = parser->queue;
    char *table = parser->by_line ? after_word(text, "table") : NULL;
    if (table && text[strlen("table")] == '(')
        return fail(error, "options after `table` are not supported");
    queue->is_table = table;
    text = table ? table : text;
    if (*text == '[' && !(text = read_slice(queue, text)))
        return fail(error, "a slice is written [FIRST:END:STRIDE]");
    if (*text != '(' && !parser->by_line) {
        add_items(parser, text);
        return true;
    }
    bool read =
        *text == '(' ? read_list(parser, text + 1, error) : read_item_file(parser, text, error);
    return read && (!table || take_heading(queue, error));
}

static bool read_loop(Parser *parser, char *head, char *keyword, Error *error)
{
    QueueStatement *queue = parser->queue;
    char *from = after_word(keyword, "from");
    char *items = from ? from : after_word(keyword, "in");
    if (!items)
        return fail(error, "`queue matching` depends on the user's files; list them with `in`");
    parser->by_line = from;
    *keyword = '\0';
    take_variables(queue, head);
    if (!read_items(parser, items, error))
        return false;
    if (is_full(parser))
        return fail(error, "more items than the limit of %d", JOB_LIMIT);
    if (!queue->variables.count)
        vec_push(&queue->variables, "Item");
    return queue->variables.count <= VARIABLE_LIMIT ||
           fail(error, "more variables than the limit of %d", VARIABLE_LIMIT);
}

bool queue_statement_read(QueueStatement *queue, SubmitRun *run, const char *arguments,
                          const Statement *statement, Error *error)
{
    Parser parser = {.queue = queue, .run = run, .statement = statement};
    queue->end = INT64_MAX;
    queue->stride = 1;
    char *text = string_trim(arena_string(&queue->arena, arguments));
    char *keyword = find_keyword(text);
    if (!keyword)
        vec_push(&queue->items, "");
    else if (!read_loop(&parser, text, keyword, error))
        return false;
    settle_slice(queue);
    return read_count(&parser, string_trim(text), error);
}

void queue_statement_fields(const QueueStatement *queue, const char *item, Arena *arena,
                            Strings *fields)
{
    const char *separators = queue->is_table ? "," : strchr(item, '\x1f') ? "\x1f" : "," BLANKS;
    char *rest = arena_string(arena, item);
    for (size_t left = queue->variables.count; left; left--) {
        rest = rest ? skip_blanks(rest) : NULL;
        char *field = left > 1 ? strsep(&rest, separators) : rest;
        vec_push(fields, field ? string_trim(field) : "");
    }
}

void queue_statement_free(QueueStatement *queue)
{
    vec_free(&queue->variables);
    vec_free(&queue->items);
    arena_free(&queue->arena);
}
