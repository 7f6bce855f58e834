// `-long`: an attribute a line, and a blank line between ads.
#include <ctype.h>

#include "core/classad/lexer.h"
#include "core/classad/reader.h"

static Statement *read_name(Reader *reader, size_t length, Syntax syntax, size_t *name_end)
{
    const char *name = reader->at + strspn(reader->at, BLANKS);
    size_t size = name_length(name);
    const char *rest = name + size;
    Lexer lexer = {.syntax = syntax, .next = name};
    if (*name == '\'') {
        lexer_advance(&lexer);
        name = text_string(&lexer.text);
        size = lexer.token == TOKEN_NAME ? lexer.text.length : 0;
        rest = lexer.next;
    }
    rest += strspn(rest, BLANKS);
    *name_end = (size_t)(rest + 1 - reader->at);
    Statement *statement = NULL;
    if (size && *rest == '=' && *name_end <= length)
        statement = reader_statement(reader, name, size);
    else
        error_set(reader->error, "expected an attribute, as NAME = VALUE");
    text_free(&lexer.text);
    return statement;
}

bool read_assignment(Reader *reader, size_t length, size_t ending, Syntax syntax)
{
    Statement *statement = reader_expected(reader, length - ending);
    size_t name_end = statement ? statement->name_end : 0;
    if (!statement && !(statement = read_name(reader, length - ending, syntax, &name_end)))
        return reader_blame(reader, NULL);
    if (reader_take_same(reader, statement, length))
        return true;
    Value value;
    if (!reader_parse(reader, reader->at + name_end, reader->at + length - ending, syntax, &value))
        return reader_blame(reader, statement);
    reader_take(reader, statement, length, name_end, value);
    return true;
}

static bool is_blank(const char *line, size_t length)
{
    while (length && isspace((unsigned char)*line))
        line++, length--;
    return !length;
}

static bool end_any_ad(Reader *reader)
{
    return (reader->previous == &reader->opening && !reader->fault) || reader_finish_ad(reader);
}

bool read_long_format(Reader *reader)
{
    for (;;) {
        reader_take_repeats(reader);
        size_t length = reader_line_length(reader);
        if (reader->has_failed || !reader_check_size(reader))
            return false;
        if (!length)
            return end_any_ad(reader);
        const char *end = reader->at + length;
        if (is_blank(reader->at, length) || reader_at_remark(reader)) {
            if (*reader->at != '#' && !end_any_ad(reader))
                return false;
            reader_skip(reader, length);
        } else if (!read_assignment(reader, length, 0, SYNTAX_OLD) &&
                   !reader_recover(reader, end)) {
            return false;
        }
    }
}
