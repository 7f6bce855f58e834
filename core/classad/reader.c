#include "core/classad/reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/hash.h"

enum { READ_SIZE = 128 << 10, RECENT_STRINGS = 1 << 14 };

static bool stop(Reader *reader)
{
    reader->has_failed = reader->is_drained = true;
    return false;
}

static void refuse_length(Reader *reader)
{
    error_set(reader->error, "an attribute is longer than %d MiB", STATEMENT_LIMIT >> 20);
}

bool reader_fill(Reader *reader)
{
    if (reader->is_drained)
        return false;
    size_t kept = (size_t)(reader->end - reader->at);
    if (kept > STATEMENT_LIMIT) {
        refuse_length(reader);
        return stop(reader);
    }
    if (reader->at != reader->buffer)
        memmove(reader->buffer, reader->at, kept);
    if (reader->capacity <= kept + READ_SIZE) {
        reader->capacity = 2 * (kept + READ_SIZE);
        reader->buffer = mem_resize(reader->buffer, reader->capacity, 1);
    }
    ssize_t count;
    do
        count = read(reader->descriptor, reader->buffer + kept, READ_SIZE);
    while (count < 0 && errno == EINTR);
    reader->at = reader->buffer;
    reader->end = reader->buffer + kept + (count > 0 ? count : 0);
    *reader->end = '\0';
    if (count < 0) {
        error_set(reader->error, "%s", strerror(errno));
        return stop(reader);
    }
    reader->is_drained = count == 0;
    return count;
}

bool reader_recover(Reader *reader, const char *end)
{
    if (!reader->bad)
        return false;
    if (!reader->fault)
        reader->fault = store_string(reader->series.store, reader->error->cause);
    error_clear(reader->error);
    if (end > reader->at)
        reader_skip(reader, (size_t)(end - reader->at));
    return true;
}

bool reader_extend(Reader *reader, size_t *scanned)
{
    if (reader->bad && *scanned > STATEMENT_LIMIT) {
        refuse_length(reader);
        reader_recover(reader, reader->end - 1);
        *reader->at = '?'; // so that the rest passes neither for an attribute nor for a blank line
        *scanned = 1;
    }
    return reader_fill(reader);
}

size_t reader_line_length(Reader *reader)
{
    for (size_t searched = 0;;) {
        size_t available = (size_t)(reader->end - reader->at);
        const char *newline = memchr(reader->at + searched, '\n', available - searched);
        if (newline)
            return (size_t)(newline + 1 - reader->at);
        searched = available;
        if (!reader_extend(reader, &searched))
            return searched;
    }
}

static int count_lines(const char *at, const char *end)
{
    int lines = 0;
    for (; at < end && (at = memchr(at, '\n', (size_t)(end - at))); at++)
        lines++;
    return lines;
}

void reader_skip(Reader *reader, size_t length)
{
    reader->line += count_lines(reader->at, reader->at + length);
    reader->at += length;
}

bool reader_at_remark(Reader *reader)
{
    static const char *const openings[] = {"#", "-- ", "***", "Total for ", "All queues are empty"};
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (*reader->at == *openings[i] && reader_line_length(reader) &&
            strncmp(reader->at, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

int reader_skip_remarks(Reader *reader)
{
    while (reader->at < reader->end || reader_fill(reader)) {
        if (isspace((unsigned char)*reader->at))
            reader_skip(reader, 1);
        else if (reader_at_remark(reader))
            reader_skip(reader, reader_line_length(reader));
        else
            return (unsigned char)*reader->at;
    }
    return EOF;
}

static inline bool is_next(const Reader *reader, const Statement *statement, size_t length)
{
    return length <= (size_t)(reader->end - reader->at) &&
           memcmp(reader->at, statement->text.bytes, length) == 0;
}

static inline void pass(Reader *reader, Statement *statement)
{
    series_keep(&reader->series, statement->column);
    reader->at += statement->text.length;
    reader->ad_size += statement->text.length;
    reader->line += statement->lines;
    reader->previous->follower = statement;
    reader->previous = statement;
}

void reader_take_repeats(Reader *reader)
{
    for (Statement *next;
         (next = reader->previous->follower) && is_next(reader, next, next->text.length);)
        pass(reader, next);
}

Statement *reader_expected(const Reader *reader, size_t length)
{
    Statement *next = reader->previous->follower;
    return next && next->name_end <= length && is_next(reader, next, next->name_end) ? next : NULL;
}

Statement *reader_statement(Reader *reader, const char *name, size_t length)
{
    uint32_t column = map_number(&reader->columns, hash_nocase(name, length));
    if (column >= NAME_LIMIT) {
        error_set(reader->error, "there are more than %d different attribute names", NAME_LIMIT);
        return NULL;
    }
    if (column == reader->statements.count) {
        vec_push(&reader->statements, arena_new(&reader->arena, Statement, 1));
        reader->statements.at[column]->column = column;
        series_add_column(&reader->series, name_of_span(name, length));
    }
    return reader->statements.at[column];
}

bool reader_take_same(Reader *reader, Statement *statement, size_t length)
{
    if (statement->text.length != length || !is_next(reader, statement, length))
        return false;
    pass(reader, statement);
    return true;
}

void reader_take(Reader *reader, Statement *statement, size_t length, size_t name_end, Value value)
{
    text_truncate(&statement->text, 0);
    text_add_span(&statement->text, reader->at, length);
    statement->name_end = name_end;
    statement->lines = count_lines(reader->at, reader->at + length);
    series_set(&reader->series, statement->column, value);
    pass(reader, statement);
}

// Remembering every string would cost more than the few copies that a cache lets through.
Value reader_string(Reader *reader, const char *start, size_t length)
{
    if (!reader->recent_strings)
        reader->recent_strings = arena_new(&reader->arena, const char *, RECENT_STRINGS);
    const char **recent = &reader->recent_strings[hash_bytes(start, length) % RECENT_STRINGS];
    if (!*recent || strncmp(*recent, start, length) != 0 || (*recent)[length])
        *recent = store_span(reader->series.store, start, length);
    return value_string(*recent);
}

static bool read_plain_integer(const char *start, const char *end, Value *value)
{
    enum { SAFE_DIGITS = 18 };
    if (start == end || end - start > SAFE_DIGITS || (*start == '0' && end - start > 1))
        return false;
    int64_t integer = 0;
    for (; start < end && *start >= '0' && *start <= '9'; start++)
        integer = integer * 10 + (*start - '0');
    *value = value_integer(integer);
    return start == end;
}

static bool is_plain_string(const char *start, const char *end)
{
    return *start == '"' && end - start > 1 && end[-1] == '"' &&
           start + 1 + strcspn(start + 1, "\"\\") == end - 1;
}

bool reader_parse(Reader *reader, const char *start, const char *end, Syntax syntax, Value *value)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    size_t length = (size_t)(end - start);
    if (read_plain_integer(start, end, value))
        return true;
    if (is_plain_string(start, end)) {
        *value = reader_string(reader, start + 1, length - 2);
        return true;
    }
    if (memchr(start, '\0', length))
        return fail(reader->error, "there is a NUL byte: this is not a text file");
    text_truncate(&reader->scratch, 0);
    text_add_span(&reader->scratch, start, length);
    const Expr *expr = store_parse(reader->series.store, reader->scratch.bytes,
                                   (Dialect){.syntax = syntax}, reader->error);
    if (expr)
        *value = expr_as_value(expr);
    else if (reader->error)
        reader->error->column += (int)(start - reader->at);
    return expr;
}

bool reader_blame(Reader *reader, const Statement *statement)
{
    if (statement)
        error_prefix(reader->error, "%s",
                     name_text(reader->series.columns.at[statement->column].name));
    reader_skip(reader, strspn(reader->at, BLANKS));
    return false;
}

bool reader_check_size(Reader *reader)
{
    return reader->ad_size <= AD_SIZE_LIMIT ||
           fail(reader->error, "an ad is larger than %d MiB", AD_SIZE_LIMIT >> 20) ||
           reader_recover(reader, reader->at);
}

bool reader_finish_ad(Reader *reader)
{
    if (!reader_check_size(reader))
        return false;
    const Ad *ad = series_finish_ad(&reader->series);
    if (reader->fault)
        vec_push(reader->bad, (BadAd){ad, reader->fault});
    else
        vec_push(reader->ads, ad);
    reader->fault = NULL;
    reader->previous = &reader->opening;
    reader->ad_size = 0;
    return true;
}
