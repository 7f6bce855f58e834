// Typed reads of an ad's attributes, for the loaders. Strings last until the Eval is cleared.
#pragma once

#include "core/classad/eval.h"

static inline const char *field_string(Eval *eval, const Ad *ad, Name name)
{
    return value_string_or(eval_in_ad(eval, ad, name), NULL);
}

static inline const char *field_interned(Eval *eval, const Ad *ad, Name name)
{
    const char *string = field_string(eval, ad, name);
    return string && *string ? intern(string) : NULL;
}

static inline bool field_flag(Eval *eval, const Ad *ad, Name name)
{
    return value_is_true(eval_in_ad(eval, ad, name));
}

// One that is not a finite number of a sane size counts as absent.
static inline double field_number(Eval *eval, const Ad *ad, Name name, double fallback)
{
    double number = value_number_or(eval_in_ad(eval, ad, name), fallback);
    return number > -0x1p53 && number < 0x1p53 ? number : fallback;
}

static inline int64_t field_integer(Eval *eval, const Ad *ad, Name name, int64_t fallback)
{
    return (int64_t)field_number(eval, ad, name, (double)fallback);
}
