// A view's description of what to show: paragraphs, tables and maps, from top to bottom. It owns
// all that it refers to, so one thread can build it and another paint it.
#pragma once

#include "views/desk.h"
#include "views/query.h"
#include "views/table.h"

// One machine of a heat map.
typedef struct {
    double load; // from 0 to 1
    Role role;
    const char *letter; // stands for the role where there is no colour; or NULL
    bool closed;        // draining, or in its owner's use
} Tile;

typedef enum { PART_TEXT, PART_TABLE, PART_TILES } PartKind;

typedef struct {
    PartKind kind;
    bool joined;     // no blank line comes before it
    bool optional;   // gets only the room that the other parts leave
    bool whole;      // is not shortened
    bool unbroken;   // is for pasting, so only the console wraps it
    const char *key; // of a table, in the page's JSON object; or NULL
    Line text;       // a paragraph, or the heading of the others
    Table table;
    Vec(Tile) tiles;
} Part;

typedef struct {
    Query query;
    Model *model;
    Vec(Part *) parts;
    Table *table;          // the one that options, the selection and CSV apply to
    json_t *document;      // if set, the page's JSON; else that is the rows of `table`
    bool failed_check;     // it shows a broken guard, or the like: scripts end with status 3
    bool unfinished;       // building it again at once adds what takes longer
    const char *follow_up; // the command that shows how that came about, or NULL
    size_t first_row;      // where the console's selection starts
    Strings doubts;        // of names in the query that look misspelt
    Arena arena;
} Page;

struct View {
    const char *name;
    // Adds the parts. The first table is the page's, unless this sets another.
    bool (*build)(Page *page, Desk *desk, Error *error);
    // Sums up the rows that the filter has left, unless the query is flat. May be NULL.
    void (*fold)(Page *page);
    bool previews;          // shows the pool with the staged edits; the clock holds meanwhile
    bool follows_selection; // is built again when the selection moves
    bool modest;            // reads only the attributes that a live pool's projection always has
    bool standalone;        // needs no pool
};

// NULL on failure or if cancelled.
Page *page_build(Desk *desk, const Query *query, Error *error);
// For a command that describes its own result: create, add parts, finish. `model` may be NULL.
Page *page_create(const Query *query, Model *model);
bool page_finish(Page *page, Progress *progress, Error *error);
void page_free(Page *page); // NULL-safe

Part *page_add(Page *page, PartKind kind);
// A paragraph; page_more's follows the last part with no gap.
Line *page_text(Page *page);
Line *page_more(Page *page);
Part *page_table(Page *page, const RowType *type);

// Copies a struct into the page, for a row to point at.
#define page_keep(page, data) arena_copy(&(page)->arena, data, 1, sizeof *(data))
// NULL stays NULL.
const char *page_string(Page *page, const char *string);
