// Each parse_ function leaves one operand on the stack, or sets the error and returns false.
#include "core/classad/lexer.h"
#include "core/classad/nodes.h"
#include "core/classad/times.h"

typedef struct {
    const char *source;
    Lexer lexer;
    Nodes nodes;
    Map *strings;
    int depth;
    Error *error;
} Parser;

static bool parse_expression(Parser *parser);

static bool point_at_token(Parser *parser)
{
    if (parser->error)
        parser->error->column = (int)(parser->lexer.start - parser->source) + 1;
    return false;
}

// What comes with text that is copied from a web page or a word processor; else NULL.
static const char *pasted_character(const char *at)
{
    if (strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
        return "a no-break space";
    bool is_quote = strncmp(at, "\xE2\x80", 2) == 0 && at[2] && strchr("\x98\x99\x9C\x9D", at[2]);
    return is_quote ? "a curly quote" : NULL;
}

static bool expected(Parser *parser, const char *what)
{
    enum { LONGEST_QUOTE = 40 };
    const Lexer *lexer = &parser->lexer;
    int length = (int)(lexer->next - lexer->start);
    if (lexer->token == TOKEN_BAD)
        error_set(parser->error, "%s", lexer->problem);
    else if (lexer->token == TOKEN_END)
        error_set(parser->error, "expected %s, but the expression ends", what);
    else if (pasted_character(lexer->start))
        error_set(parser->error, "expected %s, not %s", what, pasted_character(lexer->start));
    else if (lexer->token < ' ' || (lexer->token > '~' && lexer->token < TOKEN_END))
        error_set(parser->error, "expected %s, not the byte 0x%02X", what, (unsigned)lexer->token);
    else if (length > LONGEST_QUOTE)
        error_set(parser->error, "expected %s", what);
    else
        error_set(parser->error, "expected %s, not '%.*s'", what, length, lexer->start);
    return point_at_token(parser);
}

static bool too_deep(Parser *parser)
{
    error_set(parser->error, "the expression nests more than %d deep", NESTING_LIMIT);
    return point_at_token(parser);
}

static bool accept(Parser *parser, int token)
{
    if (parser->lexer.token != token)
        return false;
    lexer_advance(&parser->lexer);
    return true;
}

static bool expect(Parser *parser, int token, const char *what)
{
    return accept(parser, token) || expected(parser, what);
}

static size_t mark(const Parser *parser)
{
    return parser->nodes.stack.count;
}

static Operand *top(Parser *parser)
{
    return &parser->nodes.stack.at[mark(parser) - 1];
}

static bool reduce_labelled(Parser *parser, size_t first, ExprKind kind, Label label)
{
    return nodes_reduce(&parser->nodes, first, kind, label) || too_deep(parser);
}

static bool reduce(Parser *parser, size_t first, ExprKind kind)
{
    return reduce_labelled(parser, first, kind, (Label){0});
}

static bool descend(Parser *parser, bool (*parse)(Parser *))
{
    if (parser->depth == NESTING_LIMIT)
        return too_deep(parser);
    parser->depth++;
    bool parsed = parse(parser);
    parser->depth--;
    return parsed;
}

static const char *keep_text(Parser *parser)
{
    const Text *text = &parser->lexer.text;
    return string_shared(parser->nodes.arena, parser->strings, text_string(text), text->length);
}

static bool read_label(Parser *parser, Label *label)
{
    if (parser->lexer.token != TOKEN_NAME)
        return expected(parser, "an attribute name");
    label->spelling = keep_text(parser);
    label->name = name_of(label->spelling);
    return accept(parser, TOKEN_NAME);
}

static bool parse_literal(Parser *parser)
{
    Value value = parser->lexer.literal;
    if (value.type == VALUE_STRING)
        value.string = keep_text(parser);
    vec_push(&parser->nodes.stack, (Operand){.value = value});
    return accept(parser, TOKEN_LITERAL);
}

// Pushes any number of operands.
static bool read_items(Parser *parser, int closer)
{
    if (accept(parser, closer))
        return true;
    do {
        if (!parse_expression(parser))
            return false;
    } while (accept(parser, ',') || (closer == ')' && accept(parser, ';')));
    return expect(parser, closer, closer == ')' ? "',' or ')'" : "',' or '}'");
}

static bool parse_call(Parser *parser, const char *function)
{
    size_t first = mark(parser);
    if (!read_items(parser, ')'))
        return false;
    // absTime("...") and relTime("...") are how times are written.
    bool is_absolute = strcasecmp(function, "absTime") == 0;
    if (mark(parser) != first + 1 || top(parser)->value.type != VALUE_STRING ||
        (!is_absolute && strcasecmp(function, "relTime") != 0))
        return reduce_labelled(parser, first, EXPR_CALL, (Label){.spelling = function});
    Value *time = &top(parser)->value;
    if (is_absolute ? time_read_absolute(time->string, time)
                    : time_read_relative(time->string, time))
        return is_absolute || reduce(parser, first, EXPR_DURATION);
    error_set(parser->error, "%s() was given a string that is not a time", function);
    return point_at_token(parser);
}

static bool parse_ad(Parser *parser)
{
    size_t first = mark(parser);
    while (!accept(parser, ']')) {
        if (accept(parser, ';'))
            continue;
        Label label = {0};
        if (!read_label(parser, &label) || !expect(parser, '=', "'='") || !parse_expression(parser))
            return false;
        top(parser)->label = label;
        if (parser->lexer.token != ']' && !expect(parser, ';', "';' or ']'"))
            return false;
    }
    return reduce(parser, first, EXPR_AD);
}

static bool parse_primary(Parser *parser)
{
    size_t first = mark(parser);
    Label label = {0};
    lexer_join_sign(&parser->lexer);
    if (parser->lexer.token == TOKEN_LITERAL)
        return parse_literal(parser);
    if (parser->lexer.token == TOKEN_NAME && read_label(parser, &label))
        return accept(parser, '(') ? parse_call(parser, label.spelling)
                                   : reduce_labelled(parser, first, EXPR_NAME, label);
    if (accept(parser, '.'))
        return read_label(parser, &label) && reduce_labelled(parser, first, EXPR_ROOT, label);
    if (accept(parser, '('))
        return parse_expression(parser) && expect(parser, ')', "')'") &&
               reduce(parser, first, EXPR_PARENTHESES);
    if (accept(parser, '{'))
        return read_items(parser, '}') && reduce(parser, first, EXPR_LIST);
    if (accept(parser, '['))
        return parse_ad(parser);
    return expected(parser, "a value");
}

// `?:` belongs here: in HTCondor it binds tighter than any other operator.
static bool parse_postfix(Parser *parser)
{
    size_t first = mark(parser);
    Label label = {0};
    bool parsed = parse_primary(parser);
    while (parsed) {
        if (accept(parser, '.'))
            parsed =
                read_label(parser, &label) && reduce_labelled(parser, first, EXPR_SELECT, label);
        else if (accept(parser, '['))
            parsed = parse_expression(parser) && expect(parser, ']', "']'") &&
                     reduce(parser, first, EXPR_SUBSCRIPT);
        else if (accept(parser, TOKEN_DEFAULT))
            parsed = descend(parser, parse_postfix) && reduce(parser, first, EXPR_DEFAULT);
        else
            break;
    }
    return parsed;
}

static bool parse_unary(Parser *parser)
{
    lexer_join_sign(&parser->lexer);
    Operator op = parser->lexer.op;
    bool is_unary = op == OP_ADD || op == OP_SUBTRACT || op == OP_NOT || op == OP_BIT_NOT;
    if (!is_unary || !accept(parser, TOKEN_OPERATOR))
        return parse_postfix(parser);
    if (!descend(parser, parse_unary))
        return false;
    top(parser)->op = op;
    return reduce(parser, mark(parser) - 1, EXPR_UNARY);
}

static int next_precedence(const Parser *parser)
{
    return parser->lexer.token == TOKEN_OPERATOR ? operator_syntax[parser->lexer.op].precedence : 0;
}

// Operators of one precedence make one node, so a long chain needs no deep recursion.
static bool parse_binary(Parser *parser, int looser)
{
    size_t first = mark(parser);
    if (!parse_unary(parser))
        return false;
    for (int precedence; (precedence = next_precedence(parser)) > looser;) {
        Operator op;
        do {
            op = parser->lexer.op;
            lexer_advance(&parser->lexer);
            if (!parse_binary(parser, precedence))
                return false;
            top(parser)->op = op;
        } while (next_precedence(parser) == precedence);
        if (!reduce(parser, first, op == OP_AND || op == OP_OR ? EXPR_LOGIC : EXPR_CHAIN))
            return false;
    }
    return true;
}

static bool parse_branches(Parser *parser)
{
    size_t first = mark(parser) - 1;
    if (accept(parser, ':'))
        return parse_expression(parser) && reduce(parser, first, EXPR_DEFAULT);
    return parse_expression(parser) && expect(parser, ':', "':'") && parse_expression(parser) &&
           reduce(parser, first, EXPR_CONDITIONAL);
}

static bool parse_conditional(Parser *parser)
{
    return parse_binary(parser, 0) && (!accept(parser, '?') || parse_branches(parser));
}

static bool parse_expression(Parser *parser)
{
    return descend(parser, parse_conditional);
}

static bool parse_whole(Parser *parser, bool allows_tail)
{
    lexer_advance(&parser->lexer);
    if (!parse_binary(parser, 0))
        return false;
    bool has_branches = accept(parser, '?');
    if (has_branches && !parse_branches(parser))
        return false;
    return (has_branches && allows_tail) || expect(parser, TOKEN_END, "an operator");
}

const Expr *parse_text(Arena *arena, Shared *shared, const char *text, Dialect dialect,
                       Error *error)
{
    Parser parser = {
        .source = text,
        .lexer = {.syntax = dialect.syntax, .next = text},
        .nodes = {arena, .known = shared ? &shared->nodes : NULL},
        .strings = shared ? &shared->strings : NULL,
        .depth = 1,
        .error = error,
    };
    const Expr *expr = NULL;
    if (parse_whole(&parser, dialect.allows_tail))
        expr = nodes_wrap(&parser.nodes, top(&parser)->value);
    text_free(&parser.lexer.text);
    vec_free(&parser.nodes.stack);
    return expr;
}
