// One member of an ad in JSON, where an expression is the string "/Expr(...)/".
#include <jansson.h>

#include "core/classad/reader.h"

static bool holds_expression(const json_t *json)
{
    const char *string = json_string_value(json);
    return string && strncmp(string, EXPR_OPENING, strlen(EXPR_OPENING)) == 0 &&
           string_has_suffix_nocase(string, EXPR_CLOSING);
}

static bool as_literal(const json_t *json, Value *value)
{
    *value = json_is_integer(json)   ? value_integer(json_integer_value(json))
             : json_is_real(json)    ? value_real(json_real_value(json))
             : json_is_boolean(json) ? value_boolean(json_is_true(json))
             : json_is_string(json)  ? value_string(json_string_value(json))
                                     : value_undefined();
    return !json_is_array(json) && !json_is_object(json) && !holds_expression(json);
}

static void write_source(Writer *writer, json_t *json);

static void write_array(Writer *writer, json_t *array)
{
    text_add_char(writer->text, '{');
    for (size_t i = 0; i < json_array_size(array); i++) {
        text_add(writer->text, i ? "," : "");
        write_source(writer, json_array_get(array, i));
    }
    text_add_char(writer->text, '}');
}

static void write_object(Writer *writer, json_t *object)
{
    const char *key;
    json_t *member;
    text_add_char(writer->text, '[');
    json_object_foreach(object, key, member) {
        write_name(writer, key);
        text_add(writer->text, " = ");
        write_source(writer, member);
        text_add_char(writer->text, ';');
    }
    text_add_char(writer->text, ']');
}

static void write_source(Writer *writer, json_t *json)
{
    Value literal;
    if (json_is_real(json))
        text_format(writer->text, "%.17E", json_real_value(json));
    else if (as_literal(json, &literal))
        write_value(writer, literal);
    else if (json_is_array(json))
        write_array(writer, json);
    else if (json_is_object(json))
        write_object(writer, json);
    else
        text_add_span(writer->text, literal.string + strlen(EXPR_OPENING),
                      strlen(literal.string) - strlen(EXPR_OPENING EXPR_CLOSING));
}

// HTCondor marks an expression by escaping its slashes, which other JSON tools undo. Without the
// mark, what looks like an expression and is none may be a user's string, and stays one.
static bool convert(Reader *reader, json_t *json, bool is_marked, Value *value)
{
    if (!as_literal(json, value)) {
        bool may_be_string = json_is_string(json) && !is_marked;
        text_truncate(&reader->scratch, 0);
        write_source(&(Writer){&reader->scratch, SYNTAX_NEW, .limit = SIZE_MAX}, json);
        const Expr *expr =
            store_parse(reader->series.store, text_string(&reader->scratch),
                        (Dialect){.syntax = SYNTAX_NEW}, may_be_string ? NULL : reader->error);
        if (expr)
            *value = expr_as_value(expr);
        if (expr || !may_be_string)
            return expr;
    }
    if (value->type == VALUE_STRING)
        *value = reader_string(reader, value->string, strlen(value->string));
    return true;
}

static bool take_member(Reader *reader, size_t length, const char *name, json_t *json)
{
    static const char mark[] = "\"\\" EXPR_OPENING;
    Statement *statement = reader_statement(reader, name, strlen(name));
    Value value;
    if (statement &&
        convert(reader, json, memmem(reader->at, length, mark, strlen(mark)), &value)) {
        reader_take(reader, statement, length, 0, value);
        return true;
    }
    return reader_blame(reader, statement);
}

bool read_json_member(Reader *reader, size_t length)
{
    Text *text = &reader->scratch;
    text_truncate(text, 0);
    text_add_char(text, '{');
    text_add_span(text, reader->at, length - 1);
    text_add_char(text, '}');
    json_error_t problem;
    json_t *object = json_loadb(text->bytes, text->length, 0, &problem);
    if (!object) {
        reader->line += problem.line - 1;
        return fail(reader->error, "bad JSON: %s", problem.text);
    }
    void *member = json_object_iter(object);
    bool is_taken =
        take_member(reader, length, json_object_iter_key(member), json_object_iter_value(member));
    json_decref(object);
    return is_taken;
}
