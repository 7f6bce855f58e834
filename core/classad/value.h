// A ClassAd value: 16 bytes, passed by value, owning nothing.
#pragma once

#include <string.h>

#include "core/base/text.h"

typedef struct Expr Expr;
typedef struct List List;
typedef struct Nested Nested;

typedef enum {
    VALUE_UNDEFINED,
    VALUE_ERROR,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_CLASSAD,
    VALUE_ABSOLUTE_TIME,
    VALUE_RELATIVE_TIME,
    VALUE_EXPR, // an attribute that is not a plain literal; evaluation never returns one
} ValueType;

typedef struct {
    ValueType type;
    int32_t zone_offset; // of an absolute time, in seconds
    union {
        bool boolean;
        int64_t integer; // an absolute time's seconds too
        double real;     // a relative time's seconds too
        const char *string;
        const List *list;
        const Nested *nested;
        const Expr *expr;
    };
} Value;

static inline Value value_undefined(void)
{
    return (Value){.type = VALUE_UNDEFINED};
}

static inline Value value_error(void)
{
    return (Value){.type = VALUE_ERROR};
}

static inline Value value_boolean(bool boolean)
{
    return (Value){.type = VALUE_BOOLEAN, .boolean = boolean};
}

static inline Value value_integer(int64_t integer)
{
    return (Value){.type = VALUE_INTEGER, .integer = integer};
}

static inline Value value_real(double real)
{
    return (Value){.type = VALUE_REAL, .real = real};
}

static inline Value value_string(const char *string)
{
    return (Value){.type = VALUE_STRING, .string = string};
}

// Booleans, integers and reals are numbers.
static inline bool value_to_number(Value value, double *number)
{
    if (value.type == VALUE_INTEGER)
        *number = (double)value.integer;
    else if (value.type == VALUE_REAL)
        *number = value.real;
    else if (value.type == VALUE_BOOLEAN)
        *number = value.boolean;
    else
        return false;
    return true;
}

static inline double value_number_or(Value value, double fallback)
{
    value_to_number(value, &fallback);
    return fallback;
}

// As policy reads a value: true, or a number other than zero.
static inline bool value_is_true(Value value)
{
    return value_number_or(value, 0) != 0;
}

static inline const char *value_string_or(Value value, const char *fallback)
{
    return value.type == VALUE_STRING ? value.string : fallback;
}

// A quick test for equal values, which says no to equal strings or lists at two addresses.
static inline bool value_is_copy(Value a, Value b)
{
    return a.type == b.type && a.zone_offset == b.zone_offset &&
           (a.type == VALUE_BOOLEAN ? a.boolean == b.boolean : a.integer == b.integer);
}

// A list of values. It copies the array into `arena`, not the strings that the values point to.
Value value_list(Arena *arena, const Value *items, size_t count);
// Equal for values of the same type and content, wherever they are stored. Letter case counts.
uint64_t value_hash(Value value);
// Appends the value as ClassAd source, as `condor_status -long` writes it.
void value_unparse(Value value, Text *text);
// The same, as a string in `arena`.
const char *value_source(Value value, Arena *arena);
// A time as its seconds: an integer since 1970, or a real for a duration. Others are unchanged.
Value value_in_seconds(Value value);
// "integer", "real", "string", "boolean", "list", "classad", "undefined" or "error". A time has
// the type of its seconds.
const char *value_type_name(ValueType type);
