// `-long:new`, `-json` and `-jsonl`: ads in brackets, alone or in a list.
// This finds where each attribute ends; only those that changed are parsed.
#include <stdio.h>

#include "core/classad/reader.h"

typedef struct {
    char list_opener, list_closer, ad_opener, ad_closer, separator;
    bool (*read_attribute)(Reader *reader, size_t length);
} Format;

typedef struct {
    size_t length;
    int depth;
    char quote;
    bool is_escaped;
} Scan;

// Moves over one byte; true if it ends the attribute.
static bool scan_byte(Scan *scan, const Format *format, char c)
{
    if (scan->quote) {
        if (c == scan->quote && !scan->is_escaped)
            scan->quote = '\0';
        scan->is_escaped = c == '\\' && !scan->is_escaped;
    } else if (c == '"' || c == '\'') {
        scan->quote = c;
    } else if (c == '[' || c == '{' || c == '(') {
        scan->depth++;
    } else if (c == ']' || c == '}' || c == ')') {
        return scan->depth-- == 0;
    }
    return !scan->quote && !scan->depth && c == format->separator;
}

// The length of the attribute at `at`, with the byte that ends it; 0 if the input ends first.
static size_t attribute_length(Reader *reader, const Format *format)
{
    Scan scan = {0};
    while (reader->at + scan.length < reader->end || reader_extend(reader, &scan.length))
        if (scan_byte(&scan, format, reader->at[scan.length++]))
            return scan.length;
    return 0;
}

static bool cut_short(Reader *reader, const char *what)
{
    return !reader->has_failed && fail(reader->error,
                                       "the input ends inside %s: it is cut short, or a quote or a "
                                       "bracket is not closed",
                                       what);
}

static bool read_ad(Reader *reader, const Format *format)
{
    for (;;) {
        reader_take_repeats(reader);
        Statement *last = reader->previous;
        if (last->text.length && last->text.bytes[last->text.length - 1] == format->ad_closer)
            return reader_finish_ad(reader);
        size_t length = attribute_length(reader, format), blanks = strspn(reader->at, BLANKS);
        if (!length) {
            reader_skip(reader, blanks);
            return cut_short(reader, "an ad");
        }
        const char *end = reader->at + length, ending = end[-1];
        if (ending != format->separator && ending != format->ad_closer) {
            reader_skip(reader, length);
            return fail(reader->error, "'%c' closes nothing", ending);
        }
        if (blanks == length - 1) {
            reader_skip(reader, length);
            if (ending == format->ad_closer)
                return reader_finish_ad(reader);
        } else if (!format->read_attribute(reader, length) || !reader_check_size(reader)) {
            if (!reader_recover(reader, end))
                return false;
            if (ending == format->ad_closer)
                return reader_finish_ad(reader);
        } else if (ending == format->ad_closer) {
            reader->previous->follower = NULL;
        }
    }
}

// `condor_q -global` prints a list for each schedd, so any number may follow one another.
static bool read_ads(Reader *reader, const Format *format)
{
    bool is_in_list = false;
    for (int c; (c = reader_skip_remarks(reader)) != EOF;) {
        reader->at++;
        if (c == format->ad_opener) {
            if (!read_ad(reader, format))
                return false;
        } else if (c == (is_in_list ? format->list_closer : format->list_opener)) {
            is_in_list = !is_in_list;
        } else if (c != ',') {
            return fail(reader->error, "expected an ad, which starts with '%c'", format->ad_opener);
        }
    }
    return !is_in_list || cut_short(reader, "a list of ads");
}

static bool read_new_attribute(Reader *reader, size_t length)
{
    return read_assignment(reader, length, 1, SYNTAX_NEW);
}

// The byte that follows the first, less white space.
static char second_mark(Reader *reader)
{
    size_t offset;
    do
        offset = 1 + strspn(reader->at + 1, BLANKS);
    while (reader->at + offset == reader->end && reader_fill(reader));
    return reader->at[offset];
}

bool read_bracketed_format(Reader *reader)
{
    static const Format new_format = {'{', '}', '[', ']', ';', read_new_attribute};
    static const Format json_format = {'[', ']', '{', '}', ',', read_json_member};
    char second = second_mark(reader);
    bool is_json = *reader->at == '[' ? second == '{' || second == ']' : second == '"';
    if (read_ads(reader, is_json ? &json_format : &new_format))
        return true;
    if (reader->error)
        reader->error->column = 0; // it counts from the attribute, which may not start a line
    return false;
}
