#include "core/classad/value_json.h"

#include <math.h>

#include "core/classad/syntax.h"

// The length of the character that starts here, as jansson judges UTF-8; 0 if none does.
static size_t character_length(const char *at)
{
    unsigned char first = (unsigned char)*at;
    size_t length = first < 0x80 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    json_t *character = json_stringn(at, strnlen(at, length));
    json_decref(character);
    return character ? length : 0;
}

json_t *string_to_json(const char *string)
{
    json_t *json = json_string(string);
    if (json)
        return json;
    Text mended = {0};
    while (*string) {
        size_t length = character_length(string);
        if (length)
            text_add_span(&mended, string, length);
        else
            text_add(&mended, "\xEF\xBF\xBD");
        string += length ? length : 1;
    }
    json = json_string(text_string(&mended));
    text_free(&mended);
    return json;
}

static json_t *source_to_json(Value value)
{
    Text text = {0};
    text_add(&text, EXPR_OPENING);
    value_unparse(value, &text);
    text_add(&text, EXPR_CLOSING);
    json_t *json = string_to_json(text.bytes);
    text_free(&text);
    return json;
}

static json_t *items_to_json(const Value *items, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, value_to_json(items[i]));
    return array;
}

static json_t *members_to_json(const Label *labels, const Value *values, size_t count)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *key = string_to_json(labels[i].spelling);
        json_object_set_new(object, json_string_value(key), value_to_json(values[i]));
        json_decref(key);
    }
    return object;
}

static json_t *expr_to_json(const Expr *expr)
{
    if (expr->kind == EXPR_LIST)
        return items_to_json(expr->operands, expr->count);
    if (expr->kind == EXPR_AD)
        return members_to_json(expr->labels, expr->operands, expr->count);
    return source_to_json(value_of_expr(expr));
}

json_t *value_to_json(Value value)
{
    switch (value.type) {
    case VALUE_UNDEFINED:
        return json_null();
    case VALUE_BOOLEAN:
        return json_boolean(value.boolean);
    case VALUE_INTEGER:
        return json_integer(value.integer);
    case VALUE_REAL:
        return isfinite(value.real) ? json_real(value.real) : source_to_json(value);
    case VALUE_STRING:
        return string_to_json(value.string);
    case VALUE_LIST:
        return items_to_json(value.list->items, value.list->count);
    case VALUE_CLASSAD:
        return members_to_json(value.nested->labels, value.nested->values, value.nested->count);
    case VALUE_EXPR:
        return expr_to_json(value.expr);
    default:
        return source_to_json(value);
    }
}

json_t *value_to_typed_json(Value value)
{
    json_t *typed = json_pack("{ss}", "type", value_type_name(value.type));
    if (value.type != VALUE_UNDEFINED && value.type != VALUE_ERROR)
        json_object_set_new(typed, "value", value_to_json(value_in_seconds(value)));
    return typed;
}
