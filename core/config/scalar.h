// Reads expanded text as HTCondor reads a number or a boolean: a literal, or else an expression.
#pragma once

#include "core/classad/eval.h"

bool scalar_integer(const char *text, int64_t *value);
bool scalar_real(const char *text, double *value);
bool scalar_boolean(const char *text, bool *value);
// The same, within the limits of an Eval that many calls share.
bool scalar_integer_in(Eval *eval, const char *text, int64_t *value);
bool scalar_real_in(Eval *eval, const char *text, double *value);
// Evaluates `text` with `my`, which may be NULL. False if it does not parse.
bool scalar_evaluate(Eval *eval, const char *text, const Record *my, Value *value);
