#include "core/classad/lexer.h"

#include <ctype.h>
#include <errno.h>

const OperatorSyntax operator_syntax[OP_COUNT] = {
    [OP_OR] = {"||", 1},
    [OP_AND] = {"&&", 2},
    [OP_BIT_OR] = {"|", 3},
    [OP_BIT_XOR] = {"^", 4},
    [OP_BIT_AND] = {"&", 5},
    [OP_IS] = {"=?=", 6},
    [OP_ISNT] = {"=!=", 6},
    [OP_EQUAL] = {"==", 6},
    [OP_NOT_EQUAL] = {"!=", 6},
    [OP_LESS] = {"<", 7},
    [OP_LESS_EQUAL] = {"<=", 7},
    [OP_GREATER] = {">", 7},
    [OP_GREATER_EQUAL] = {">=", 7},
    [OP_SHIFT_LEFT] = {"<<", 8},
    [OP_SHIFT_RIGHT] = {">>", 8},
    [OP_SHIFT_UNSIGNED] = {">>>", 8},
    [OP_ADD] = {"+", 9},
    [OP_SUBTRACT] = {"-", 9},
    [OP_MULTIPLY] = {"*", 10},
    [OP_DIVIDE] = {"/", 10},
    [OP_MODULUS] = {"%", 10},
    [OP_NOT] = {"!", 0},
    [OP_BIT_NOT] = {"~", 0},
};

static int bad(Lexer *lexer, const char *problem)
{
    lexer->problem = problem;
    return TOKEN_BAD;
}

static const char *skip_blanks(const char *at)
{
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

static const char *skip_comments(const char *at)
{
    for (;;) {
        at = skip_blanks(at);
        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n");
        else
            return at;
    }
}

static const char *skip_digits(const char *at)
{
    while (isdigit((unsigned char)*at))
        at++;
    return at;
}

static bool starts_number(const char *at)
{
    return isdigit((unsigned char)at[*at == '.']);
}

static int read_real(Lexer *lexer, const char *at)
{
    if (*at == '.' && !starts_number(at))
        return bad(lexer, "a decimal point needs a digit after it");
    char *end;
    lexer->literal = value_real(strtod(lexer->start, &end));
    lexer->next = end;
    return TOKEN_LITERAL;
}

static int read_number(Lexer *lexer)
{
    const char *end = skip_digits(lexer->start + (*lexer->start == '-'));
    if (*end == '.' || *end == 'e' || *end == 'E')
        return read_real(lexer, end);
    if (*lexer->start == '0' && end - lexer->start > 1)
        return bad(lexer, "an integer cannot start with 0");
    errno = 0;
    int64_t integer = strtoll(lexer->start, NULL, 10);
    lexer->literal = value_integer(errno ? 0 : integer); // as HTCondor reads one that is too large
    lexer->next = end;
    return TOKEN_LITERAL;
}

size_t name_length(const char *text)
{
    size_t length = 0;
    if (!isdigit((unsigned char)*text))
        while (is_identifier_char(text[length]))
            length++;
    return length;
}

static int read_word(Lexer *lexer, size_t length)
{
    static const struct {
        const char *word;
        int token;
        Operator op;
        Value literal;
    } reserved[] = {
        {"true", TOKEN_LITERAL, .literal = {VALUE_BOOLEAN, .boolean = true}},
        {"false", TOKEN_LITERAL, .literal = {.type = VALUE_BOOLEAN}},
        {"undefined", TOKEN_LITERAL, .literal = {.type = VALUE_UNDEFINED}},
        {"error", TOKEN_LITERAL, .literal = {.type = VALUE_ERROR}},
        {"is", TOKEN_OPERATOR, .op = OP_IS},
        {"isnt", TOKEN_OPERATOR, .op = OP_ISNT},
    };
    text_add_span(&lexer->text, lexer->start, length);
    lexer->next = lexer->start + length;
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (strcasecmp(lexer->text.bytes, reserved[i].word) == 0) {
            lexer->op = reserved[i].op;
            lexer->literal = reserved[i].literal;
            return reserved[i].token;
        }
    }
    return TOKEN_NAME;
}

// These return what follows the closing quote, or NULL.
static const char *read_old_string(Text *text, const char *at, char quote)
{
    for (const char *end; (end = strchr(at, quote)); at = end + 1) {
        // A quote that ends the line closes the string even after a backslash: "C:\".
        bool is_escaped = end > at && end[-1] == '\\' && end[1] && end[1] != '\n';
        text_add_span(text, at, (size_t)(end - at) - is_escaped);
        if (!is_escaped)
            return end + 1;
        text_add_char(text, quote);
    }
    return NULL;
}

// Moves from the character after a backslash to the last one of the escape.
static char read_escape(const char **at)
{
    static const char letters[] = ESCAPE_LETTERS, meanings[] = ESCAPE_MEANINGS;
    const char *letter = strchr(letters, **at);
    if (letter)
        return meanings[letter - letters];
    if (**at < '0' || **at > '7')
        return **at;
    int code = **at - '0';
    for (int digits = 1; digits < 3 && code < 040 && (*at)[1] >= '0' && (*at)[1] <= '7'; digits++)
        code = code * 8 + *++*at - '0';
    return (char)code;
}

static const char *read_new_string(Text *text, const char *at, char quote)
{
    for (; *at; at++) {
        char c = *at;
        if (c == quote) {
            const char *after = skip_blanks(at + 1);
            if (*after != quote)
                return at + 1;
            at = after; // neighbouring strings are one
            continue;
        }
        if (c == '\\' && (!*++at || !(c = read_escape(&at))))
            return NULL;
        text_add_char(text, c);
    }
    return NULL;
}

static int read_quoted(Lexer *lexer, char quote)
{
    const char *end = lexer->syntax == SYNTAX_OLD
                          ? read_old_string(&lexer->text, lexer->start + 1, quote)
                          : read_new_string(&lexer->text, lexer->start + 1, quote);
    if (!end)
        return bad(lexer, "the string has no closing quote");
    lexer->next = end;
    lexer->literal = value_string(text_string(&lexer->text));
    return quote == '"' ? TOKEN_LITERAL : TOKEN_NAME;
}

static int read_symbol(Lexer *lexer)
{
    const char *at = lexer->start;
    if (at[0] == '/' && at[1] == '*')
        return bad(lexer, "the comment has no end");
    if (at[0] == '?' && at[1] == ':') {
        lexer->next = at + 2;
        return TOKEN_DEFAULT;
    }
    size_t longest = 0;
    for (Operator op = 0; op < OP_COUNT; op++) {
        const char *symbol = operator_syntax[op].symbol;
        if (*symbol == *at && strlen(symbol) > longest && !strncmp(at, symbol, strlen(symbol))) {
            longest = strlen(symbol);
            lexer->op = op;
        }
    }
    lexer->next = at + (longest ? longest : 1);
    return longest ? TOKEN_OPERATOR : (unsigned char)*at;
}

void lexer_advance(Lexer *lexer)
{
    const char *at = lexer->start = lexer->next = skip_comments(lexer->next);
    size_t length = name_length(at);
    text_truncate(&lexer->text, 0);
    if (!*at)
        lexer->token = TOKEN_END;
    else if (length)
        lexer->token = read_word(lexer, length);
    else if (starts_number(at))
        lexer->token = read_number(lexer);
    else if (*at == '"' || *at == '\'')
        lexer->token = read_quoted(lexer, *at);
    else
        lexer->token = read_symbol(lexer);
}

void lexer_join_sign(Lexer *lexer)
{
    if (*lexer->start == '-' && starts_number(lexer->start + 1))
        lexer->token = read_number(lexer);
}
