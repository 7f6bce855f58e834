// What the readers of each format share: a window on the input, and a memory of the last text of
// each attribute, since most ads repeat most of their neighbour. Private to core/classad.
#pragma once

#include "core/classad/ad_reader.h"
#include "core/classad/ad_series.h"

enum {
    STATEMENT_LIMIT = 4 << 20, // bytes of one attribute, with its name
    AD_SIZE_LIMIT = 64 << 20,  // bytes
    NAME_LIMIT = 100000,       // different attribute names in one input
};

#define BLANKS " \t\r\n"

// An attribute as it was last written.
typedef struct Statement Statement;
struct Statement {
    Text text;
    size_t name_end;     // how much of the text comes before the value
    int lines;           // newlines in the text
    uint32_t column;     // in the series
    Statement *follower; // what came after it last time
};

typedef struct {
    Ads *ads;
    BadAds *bad;       // NULL if a bad ad is an error
    const char *fault; // the first of the ad in the making, or NULL
    Error *error;

    int descriptor;
    char *buffer, *at, *end; // the bytes not yet taken are followed by a NUL
    size_t capacity;
    bool is_drained, has_failed;
    int line; // of `at`

    AdSeries series;
    Statement opening;   // its follower is an ad's first attribute
    Statement *previous; // `opening` between ads
    size_t ad_size;
    Vec(Statement *) statements; // by column
    Map columns;                 // by the hash of a name
    const char **recent_strings; // a cache, by hash
    Arena arena;
    Text scratch;
} Reader;

// Reads more, keeping the bytes from `at` on, which may move. False at the end or on failure.
bool reader_fill(Reader *reader);
// The same, within a statement of which `*scanned` bytes have been seen. Where bad ads are sifted
// out, those bytes are dropped once they pass the limit.
bool reader_extend(Reader *reader, size_t *scanned);
// After an error in the statement that ends at `end`: where bad ads are sifted out, marks this ad
// and moves on to `end`. Otherwise false.
bool reader_recover(Reader *reader, const char *end);

// The length of the line at `at` with its newline, once it is all in the window.
size_t reader_line_length(Reader *reader);
void reader_skip(Reader *reader, size_t length);
// Whether the line at `at` is a comment, or a heading or a total that HTCondor's tools print.
bool reader_at_remark(Reader *reader);

// Skips white space and remarks; returns the next byte, which it leaves, or EOF.
int reader_skip_remarks(Reader *reader);

// Takes attributes for as long as they are, byte for byte, what followed last time.
void reader_take_repeats(Reader *reader);
// The statement for the attribute that the text at `at` begins, if it is the one that is due.
Statement *reader_expected(const Reader *reader, size_t length);
// NULL if there are too many names.
Statement *reader_statement(Reader *reader, const char *name, size_t length);
// Whether the next `length` bytes are what the statement was last time; if so, takes them.
bool reader_take_same(Reader *reader, Statement *statement, size_t length);
// Takes the next `length` bytes as the statement's new text.
void reader_take(Reader *reader, Statement *statement, size_t length, size_t name_end, Value value);
// Reads the ClassAd source between two places in the window.
bool reader_parse(Reader *reader, const char *start, const char *end, Syntax syntax, Value *value);
Value reader_string(Reader *reader, const char *start, size_t length);
// Adds to the error which attribute is at `at`, if `statement` is not NULL. Returns false.
bool reader_blame(Reader *reader, const Statement *statement);
// False if the ad in the making has passed the size limit.
bool reader_check_size(Reader *reader);
bool reader_finish_ad(Reader *reader);

// `Name = value` in the next `length` bytes, of which the last `ending` are not part of the value.
bool read_assignment(Reader *reader, size_t length, size_t ending, Syntax syntax);
// The same for JSON; the last byte is not part of the member.
bool read_json_member(Reader *reader, size_t length);
bool read_long_format(Reader *reader);
bool read_bracketed_format(Reader *reader);
