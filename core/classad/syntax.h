// The shape of parsed expressions, lists and nested ads. Private to core/classad.
#pragma once

#include "core/base/map.h"
#include "core/classad/eval.h"

enum {
    NESTING_LIMIT = 1000, // of brackets, calls and conditionals, as in HTCondor
    HEIGHT_LIMIT = 3000,  // of a parsed tree; a chain of like operators is one level
};

// Old syntax is that of config files and `-long`: a backslash escapes only a quote.
typedef enum { SYNTAX_OLD, SYNTAX_NEW } Syntax;

// The new syntax's escapes in strings, and at the same places what they stand for.
#define ESCAPE_LETTERS "abfnrtv\\"
#define ESCAPE_MEANINGS "\a\b\f\n\r\t\v\\"

// In JSON, an expression is a string with these around its source.
#define EXPR_OPENING "/Expr("
#define EXPR_CLOSING ")/"

// clang-format off
typedef enum {
    OP_OR, OP_AND, OP_BIT_OR, OP_BIT_XOR, OP_BIT_AND,
    OP_IS, OP_ISNT, OP_EQUAL, OP_NOT_EQUAL,
    OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL,
    OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_SHIFT_UNSIGNED,
    OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_MODULUS,
    OP_NOT, OP_BIT_NOT,
    OP_COUNT
} Operator;
// clang-format on

typedef struct {
    const char *symbol;
    int precedence; // higher binds tighter; 0 if it is only unary
} OperatorSyntax;

extern const OperatorSyntax operator_syntax[OP_COUNT];

typedef enum {
    EXPR_LITERAL,
    EXPR_DURATION,  // relTime("1:30"), which HTCondor writes as a time and evaluates as a real
    EXPR_NAME,      // x
    EXPR_ROOT,      // .x
    EXPR_SELECT,    // operand.x
    EXPR_MY,        // an EXPR_SELECT of MY
    EXPR_TARGET,    // an EXPR_SELECT of TARGET
    EXPR_SUBSCRIPT, // a[b]
    EXPR_PARENTHESES,
    EXPR_UNARY,
    EXPR_LOGIC, // a && b && ..., or the same with ||
    EXPR_CHAIN, // a + b - ...: any other operators of one precedence
    EXPR_CONDITIONAL,
    EXPR_DEFAULT, // a ?: b
    EXPR_CALL,
    EXPR_LIST,
    EXPR_AD,
} ExprKind;

// What a name means where no attribute has it.
typedef enum {
    KEYWORD_NONE,
    KEYWORD_MY,
    KEYWORD_TARGET,
    KEYWORD_PARENT,
    KEYWORD_ROOT,
    KEYWORD_CLOCK,
} Keyword;

typedef struct {
    Name name;
    const char *spelling;
} Label;

struct List {
    size_t count;
    const Value *items;  // literals or VALUE_EXPRs
    const Nested *scope; // where a list with VALUE_EXPRs was written
    bool is_computed;    // by a function: to HTCondor's `=?=` that is another type
};

// A nested ad, or MY or TARGET: a scope in which names are looked up.
struct Nested {
    const Record *record; // of MY and TARGET; the others have members
    size_t count;
    const Label *labels;
    const Value *values;
    const Nested *parent;
    const Nested *other; // where an unscoped name is looked up last
};

typedef struct Builtin Builtin;

struct Expr {
    uint8_t kind, keyword;
    uint16_t height;
    bool is_constant; // a literal, or a list or an ad of constants
    uint32_t size;    // nodes and literals in the tree
    uint32_t count;
    uint64_t hash;
    Label label;           // of an attribute or a function
    const Value *operands; // literals or VALUE_EXPRs
    union {
        const uint8_t *operators; // one before each operand; the first counts only if unary
        const Builtin *builtin;   // NULL if the function is unknown
        const List *list;         // if every item is a literal
        const Label *labels;
    };
};

static inline bool names_attribute(const Expr *expr)
{
    return expr->kind >= EXPR_NAME && expr->kind <= EXPR_TARGET;
}

// The operand's node if it names an attribute, else NULL.
static inline const Expr *named_attribute(Value operand)
{
    return operand.type == VALUE_EXPR && names_attribute(operand.expr) ? operand.expr : NULL;
}

const Expr *expr_without_parentheses(const Expr *expr);

static inline Value value_of_expr(const Expr *expr)
{
    return (Value){.type = VALUE_EXPR, .expr = expr};
}

// A copy of a string in `arena`; with `strings`, one copy however often it is asked for.
const char *string_shared(Arena *arena, Map *strings, const char *start, size_t length);

typedef struct {
    Syntax syntax;
    // HTCondor ignores what follows an outermost `a ? b : c`, so working configs can have some.
    bool allows_tail;
} Dialect;

// What an arena has already, for parses to share.
typedef struct {
    Map strings, nodes;
} Shared;

// `shared` may be NULL.
const Expr *parse_text(Arena *arena, Shared *shared, const char *text, Dialect dialect,
                       Error *error);

typedef struct {
    Text *text;
    Syntax syntax;
    size_t limit; // writing stops soon after the text is this long
    bool is_pretty;
    int indent;
} Writer;

void write_value(Writer *writer, Value value);
void write_name(Writer *writer, const char *name);
