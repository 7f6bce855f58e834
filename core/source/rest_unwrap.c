#include "core/source/rest_unwrap.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"

enum { IN_LIST = 1, IN_ITEM = 2 }; // depths of brackets

typedef struct {
    size_t depth, items, ads;
    bool quoted, escaped, copying;
    Text key; // the item's latest string
} Scan;

static void scan_string(Scan *scan, char c)
{
    scan->quoted = c != '"' || scan->escaped;
    scan->escaped = c == '\\' && !scan->escaped;
    if (scan->quoted && scan->depth == IN_ITEM)
        text_add_char(&scan->key, c);
}

// Returns whether the byte is part of an ad.
static bool scan_byte(Scan *scan, char c)
{
    bool was_copying = scan->copying;
    if (scan->quoted) {
        scan_string(scan, c);
    } else if (c == '"') {
        scan->quoted = true;
        if (scan->depth == IN_ITEM)
            text_truncate(&scan->key, 0);
    } else if (c == '{' || c == '[') {
        bool is_ad =
            scan->depth == IN_ITEM && c == '{' && !strcmp(text_string(&scan->key), "classad");
        scan->copying |= is_ad;
        scan->ads += is_ad;
        scan->items += scan->depth++ == IN_LIST;
    } else if (c == '}' || c == ']') {
        scan->copying &= --scan->depth > IN_ITEM;
    } else if (scan->depth == IN_LIST && !strchr("," WHITE_SPACE, c)) {
        scan->items++;
    }
    return was_copying || scan->copying;
}

bool rest_unwrap(FILE *body, FILE *lines, Error *error)
{
    int c;
    while ((c = getc(body)) != EOF && strchr(WHITE_SPACE, c))
        continue;
    if (c != '[')
        return fail(error, "the answer is not a list of ads");
    Scan scan = {.depth = IN_LIST};
    while (scan.depth && (c = getc_unlocked(body)) != EOF)
        if (scan_byte(&scan, (char)c))
            putc_unlocked(c, lines);
    text_free(&scan.key);
    if (scan.depth)
        return fail(error, "the list of ads is cut off");
    if (scan.ads != scan.items)
        return fail(error, "the answer is not a list of ads: an item has no classad");
    return (fflush(lines) == 0 && !ferror(lines) && lseek(fileno(lines), 0, SEEK_SET) == 0) ||
           fail(error, "cannot write a temporary file: %s", strerror(errno));
}
