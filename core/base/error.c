#include "core/base/error.h"

#include "core/base/text.h"

void error_set(Error *error, const char *format, ...)
{
    if (!error)
        return;
    Text cause = {0};
    va_list args;
    va_start(args, format);
    text_vformat(&cause, format, args);
    va_end(args);
    error_clear(error);
    error->cause = cause.bytes;
}

void error_locate(Error *error, const char *file, int line)
{
    if (error && file && !error->file) {
        error->file = mem_string(file);
        error->line = line;
    }
}

void error_prefix(Error *error, const char *format, ...)
{
    if (!error)
        return;
    Text cause = {0};
    va_list args;
    va_start(args, format);
    text_vformat(&cause, format, args);
    va_end(args);
    text_format(&cause, ": %s", error->cause);
    free(error->cause);
    error->cause = cause.bytes;
}

char *error_describe(const Error *error)
{
    Text text = {0};
    if (error->file) {
        text_format(&text, "%s:", error->file);
        if (error->line)
            text_format(&text, "%d:", error->line);
        if (error->line && error->column)
            text_format(&text, "%d:", error->column);
        text_add_char(&text, ' ');
    } else if (error->column) {
        text_format(&text, "column %d: ", error->column);
    }
    text_add(&text, error->cause ? error->cause : "no error");
    return text.bytes;
}

void error_copy(Error *to, const Error *from)
{
    error_set(to, "%s", from->cause);
    error_locate(to, from->file, from->line);
    if (to)
        to->column = from->column;
}

void error_clear(Error *error)
{
    if (error) {
        free(error->cause);
        free(error->file);
        *error = (Error){0};
    }
}
