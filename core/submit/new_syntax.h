// The schedd reads submit requirements, and transforms that are written as ads, in the new ClassAd
// syntax. It differs from that of other config values in that strings have C's escapes.
#pragma once

#include "core/classad/ad.h"

const Expr *new_syntax_expression(Store *store, const char *text, Error *error);
// "[ a = 1; b = 2 ]"
const Ad *new_syntax_ad(Store *store, const char *text, Error *error);
