// Writes values and expressions as HTCondor does, byte for byte.
#include <inttypes.h>
#include <math.h>

#include "core/classad/syntax.h"
#include "core/classad/times.h"

enum { LIST_INDENT = 3, AD_INDENT = 4 };

static void write_escaped(Writer *writer, const char *string, char quote)
{
    static const char letters[] = ESCAPE_LETTERS, meanings[] = ESCAPE_MEANINGS;
    for (; *string; string++) {
        bool is_plain = *string >= ' ' && *string <= '~' && *string != '\\';
        if (*string == quote)
            text_format(writer->text, "\\%c", quote);
        else if (is_plain || writer->syntax == SYNTAX_OLD)
            text_add_char(writer->text, *string);
        else if (strchr(meanings, *string))
            text_format(writer->text, "\\%c", letters[strchr(meanings, *string) - meanings]);
        else
            text_format(writer->text, "\\%03o", (unsigned char)*string);
    }
}

static void write_quoted(Writer *writer, const char *string, char quote)
{
    text_add_char(writer->text, quote);
    write_escaped(writer, string, quote);
    text_add_char(writer->text, quote);
}

void write_name(Writer *writer, const char *name)
{
    static const char *const reserved[] = {"error",  "false", "is",       "isnt",
                                           "parent", "true",  "undefined"};
    bool is_bare = is_attribute_name(name);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        is_bare = is_bare && strcasecmp(name, reserved[i]) != 0;
    if (is_bare)
        text_add(writer->text, name);
    else
        write_quoted(writer, name, '\'');
}

static void write_real(Writer *writer, double real)
{
    Text *text = writer->text;
    size_t start = text->length;
    if (!isfinite(real)) {
        text_format(text, "real(\"%s\")", isnan(real) ? "NaN" : real < 0 ? "-INF" : "INF");
    } else if (writer->syntax == SYNTAX_NEW && real != 0) {
        text_format(text, "%1.15E", real);
    } else {
        text_format(text, "%.16G", real);
        if (!strpbrk(text->bytes + start, ".E"))
            text_add(text, ".0");
    }
}

static void write_break(Writer *writer, int indent_change)
{
    writer->indent += indent_change;
    if (writer->is_pretty)
        text_format(writer->text, "\n%*s", writer->indent, "");
}

static void write_opener(Writer *writer, const char *opener, int indent)
{
    write_break(writer, indent);
    text_add_span(writer->text, opener, writer->is_pretty ? 1 : 2);
    writer->indent += indent;
}

static void write_closer(Writer *writer, const char *closer, int indent)
{
    write_break(writer, -indent);
    text_add(writer->text, closer + writer->is_pretty);
    writer->indent -= indent;
}

static bool has_room(const Writer *writer)
{
    return writer->text->length <= writer->limit;
}

static void write_list(Writer *writer, const Value *items, size_t count)
{
    write_opener(writer, "{ ", LIST_INDENT);
    for (size_t i = 0; i < count && has_room(writer); i++) {
        text_add(writer->text, i ? "," : "");
        write_break(writer, 0);
        write_value(writer, items[i]);
    }
    write_closer(writer, " }", LIST_INDENT);
}

static void write_ad(Writer *writer, const Label *labels, const Value *values, size_t count)
{
    write_opener(writer, "[ ", AD_INDENT);
    for (size_t i = 0; i < count && has_room(writer); i++) {
        text_add(writer->text, i ? "; " : "");
        write_break(writer, 0);
        write_name(writer, labels[i].spelling);
        text_add(writer->text, " = ");
        write_value(writer, values[i]);
    }
    write_closer(writer, " ]", AD_INDENT);
}

static const char *symbol_of(const Writer *writer, Operator op)
{
    if (writer->syntax == SYNTAX_NEW && (op == OP_IS || op == OP_ISNT))
        return op == OP_IS ? "is" : "isnt";
    return operator_syntax[op].symbol;
}

static void write_operators(Writer *writer, const Expr *expr)
{
    for (size_t i = 0; i < expr->count; i++) {
        if (i || expr->kind == EXPR_UNARY)
            text_format(writer->text, " %s%s", symbol_of(writer, expr->operators[i]), i ? " " : "");
        write_value(writer, expr->operands[i]);
    }
}

static void write_call(Writer *writer, const Expr *expr)
{
    text_format(writer->text, "%s(", expr->label.spelling);
    for (size_t i = 0; i < expr->count; i++) {
        text_add(writer->text, i ? "," : "");
        write_value(writer, expr->operands[i]);
    }
    text_add_char(writer->text, ')');
}

// `_` stands for the next operand, and `N` for the name.
static void write_form(Writer *writer, const Expr *expr, const char *form)
{
    for (const Value *operand = expr->operands; *form; form++) {
        if (*form == '_')
            write_value(writer, *operand++);
        else if (*form == 'N' && expr->count)
            text_add(writer->text, expr->label.spelling);
        else if (*form == 'N')
            write_name(writer, expr->label.spelling);
        else
            text_add_char(writer->text, *form);
    }
}

static void write_expr(Writer *writer, const Expr *expr)
{
    static const char *const forms[EXPR_AD + 1] = {
        [EXPR_LITERAL] = "_",       [EXPR_DURATION] = "_",
        [EXPR_NAME] = "N",          [EXPR_ROOT] = ".N",
        [EXPR_SELECT] = "_.N",      [EXPR_MY] = "_.N",
        [EXPR_TARGET] = "_.N",      [EXPR_SUBSCRIPT] = "_[_]",
        [EXPR_PARENTHESES] = "(_)", [EXPR_CONDITIONAL] = "_ ? _ : _",
        [EXPR_DEFAULT] = "_ ?: _",
    };
    if (forms[expr->kind])
        write_form(writer, expr, forms[expr->kind]);
    else if (expr->kind == EXPR_CALL)
        write_call(writer, expr);
    else if (expr->kind == EXPR_LIST)
        write_list(writer, expr->operands, expr->count);
    else if (expr->kind == EXPR_AD)
        write_ad(writer, expr->labels, expr->operands, expr->count);
    else
        write_operators(writer, expr);
}

void write_value(Writer *writer, Value value)
{
    switch (value.type) {
    case VALUE_UNDEFINED:
    case VALUE_ERROR:
        text_add(writer->text, value_type_name(value.type));
        break;
    case VALUE_BOOLEAN:
        text_add(writer->text, value.boolean ? "true" : "false");
        break;
    case VALUE_INTEGER:
        text_format(writer->text, "%" PRId64, value.integer);
        break;
    case VALUE_REAL:
        write_real(writer, value.real);
        break;
    case VALUE_STRING:
        write_quoted(writer, value.string, '"');
        break;
    case VALUE_LIST:
        write_list(writer, value.list->items, value.list->count);
        break;
    case VALUE_CLASSAD:
        write_ad(writer, value.nested->labels, value.nested->values, value.nested->count);
        break;
    case VALUE_ABSOLUTE_TIME:
    case VALUE_RELATIVE_TIME:
        text_add(writer->text, value.type == VALUE_ABSOLUTE_TIME ? "absTime(\"" : "relTime(\"");
        time_write(value, writer->text);
        text_add(writer->text, "\")");
        break;
    case VALUE_EXPR:
        write_expr(writer, value.expr);
        break;
    }
}

void value_unparse(Value value, Text *text)
{
    write_value(&(Writer){.text = text, .syntax = SYNTAX_OLD, .limit = SIZE_MAX}, value);
}

const char *value_source(Value value, Arena *arena)
{
    Text text = {0};
    value_unparse(value, &text);
    return text_finish(&text, arena);
}
