// ClassAd values as JSON. The caller owns each result.
#pragma once

#include <jansson.h>

#include "core/classad/value.h"

// Lists are arrays, nested ads are objects, and undefined is null. What JSON has no form for
// (error, times, INF, NaN, expressions) is written as HTCondor writes it: "/Expr(error)/".
json_t *value_to_json(Value value);
// {"type": "integer", "value": 3}. Undefined and error have no value, and a time is its seconds.
json_t *value_to_typed_json(Value value);
// Never fails: a byte that is not UTF-8 becomes U+FFFD.
json_t *string_to_json(const char *string);
