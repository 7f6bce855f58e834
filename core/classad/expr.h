// Parsed ClassAd expressions: immutable, with names resolved, and owned by a Store.
#pragma once

#include "core/base/error.h"
#include "core/base/name.h"
#include "core/classad/store.h"
#include "core/classad/value.h"

#define NO_BREAK_SPACE "\xC2\xA0"

typedef Vec(const Expr *) Exprs;

// Parses as HTCondor parses config values and `-long` ads. The same text gives the same Expr.
// On failure returns NULL, with the cause and column.
const Expr *expr_parse(Store *store, const char *text, Error *error);
// The same for the new syntax, whose strings have C's escapes.
const Expr *expr_parse_new(Store *store, const char *text, Error *error);
// Whether an attribute of this name can be written without quotes, reserved words aside.
bool is_attribute_name(const char *text);
// What an ad holds for the expression: the literal that it is, else a VALUE_EXPR.
Value expr_as_value(const Expr *expr);
// Appends the source, as HTCondor unparses it.
void expr_unparse(const Expr *expr, Text *text);
// Equal for expressions of the same structure, in any store. Constant time.
uint64_t expr_hash(const Expr *expr);
// Appends the operands of the outermost `&&`s, through parentheses, if each means the same alone;
// else the expression itself.
void expr_conjuncts(const Expr *expr, Exprs *conjuncts);
// The same for `||`. One of them is true wherever the whole is.
void expr_alternatives(const Expr *expr, Exprs *alternatives);

typedef struct {
    const char *name; // as it is spelled there
    Value value;      // a literal or a VALUE_EXPR
} Property;

typedef Vec(Property) Properties;

// Appends the attributes of an ad that is written out, `[a = 1; b = 2]`; false for anything else.
bool expr_members(const Expr *expr, Properties *members);

typedef enum { SCOPE_EITHER, SCOPE_MY, SCOPE_TARGET } Scope;

typedef struct {
    Name name;
    Scope scope;
    bool type_only; // as in `x =?= undefined`
} Reference;

typedef Vec(Reference) References;

enum {
    EXPR_READS_CLOCK = 1, // time(), CurrentTime and their kin
    EXPR_READS_ANY = 2,   // attributes that only evaluation reveals: eval(), TARGET[x]
    EXPR_IS_RANDOM = 4,   // random()
    EXPR_READS_USAGE = 8, // ResourcesInUseByUser() and ResourcesInUseByUsersGroup()
    // countMatches() and evalInEachContext(). An attribute that they name is evaluated inside the
    // other ad, so follow what it refers to in turn through both ads, whatever the scope says.
    EXPR_SHIFTS_SCOPE = 16,
    EXPR_READS_MAPS = 32, // userMap(), for which each daemon has its own
};

// Appends the attributes of MY and TARGET that the expression names (perhaps more than once),
// without following them. Returns EXPR_ flags for what else its value depends on.
// A name that HTCondor may look up in either ad, as in a list, comes with both scopes.
unsigned expr_references(const Expr *expr, References *references);
// Whether the expression, less parentheses, is just one attribute: `Start`, `MY.Start`.
bool expr_is_reference(const Expr *expr, Reference *reference);
