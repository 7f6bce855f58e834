// The one error convention: return false or NULL, and fill the caller's Error.
// A zeroed Error holds nothing; the caller clears a filled one. Passing NULL discards the message.
#pragma once

#include <stdbool.h>

#include "core/base/memory.h"

typedef struct {
    char *cause;
    char *file;       // NULL if the input was not a file
    int line, column; // from 1; 0 if not known
} Error;

// Replaces the error. Arguments may point into the old one.
void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// For `return fail(error, ...)`.
#define fail(...) (error_set(__VA_ARGS__), false)
// Says where the error is, unless an inner file has been named already.
void error_locate(Error *error, const char *file, int line);
// Puts "CONTEXT: " before the cause.
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
// "FILE:LINE:COLUMN: CAUSE", with the parts that are known. The caller frees it.
char *error_describe(const Error *error);
void error_copy(Error *to, const Error *from);
void error_clear(Error *error);
