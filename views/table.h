// Tables and trees. A row only points at its data; cells are worked out when they are wanted, so
// showing a screenful of a long table costs a screenful.
#pragma once

#include <jansson.h>

#include "core/pool/records.h"
#include "views/line.h"

typedef struct Table Table;

typedef struct {
    uint64_t key; // the same thing keeps its key from one refresh to the next
    const void *data;
    uint32_t parent; // in a tree, 1 + the index of an earlier row; else 0
    uint16_t guides; // bit N: the ancestor at depth N (or the row itself) has a later sibling
    uint8_t depth;
    bool heading;  // sums up its children, and is no match for a filter itself
    uint8_t marks; // Marks
} Row;

// Rows that the debugger can run to.
typedef enum {
    MARK_DECISION = 1,
    MARK_SUBMITTER = 2,
    MARK_GROUP = 4,
    MARK_CYCLE = 8,
    MARK_EVICTION = 16,
    MARK_BREAKPOINT = 32,
} Mark;

// Reads one row at a time. What it gives lasts until `arena` is cleared.
typedef struct {
    const Table *table;
    const Pool *pool;
    const Row *row;
    const void *data; // the row's
    Eval *eval;
    Arena *arena;
    int width; // for a chart to fill
} Cell;

typedef enum {
    FORMAT_TEXT,
    FORMAT_HOST,
    FORMAT_GROUP, // blank for no group
    FORMAT_USER,
    FORMAT_CLOCK,
    FORMAT_CHART, // has no value, and takes the width that is left
    // These align to the right.
    FORMAT_AMOUNT,
    FORMAT_SPARSE, // an amount, left blank if it is zero
    FORMAT_MEMORY,
    FORMAT_DURATION,
} Format;

// Who gives way on a narrow screen: the later first. Any that is not essential is left out while
// it is blank.
typedef enum { ESSENTIAL, USEFUL, EXTRA, HIDDEN } Standing;

typedef enum {
    FIELD_NONE,
    FIELD_STRING,
    FIELD_REAL,
    FIELD_INT,
    FIELD_LONG,
    FIELD_SIZE,
    FIELD_BOOL
} FieldType;

// A column's value comes from a member of the row's data, an attribute of its ad, or a function.
typedef struct {
    const char *key, *title;
    Standing standing;
    Format format;
    FieldType field_type;
    Name attribute;
    size_t field_offset;
    Value (*value)(const Cell *cell);
    void (*show)(const Cell *cell, Line *line); // in place of the formatted value
    Role role;
    // The width that long text asks for before another column gives way, or the most that a chart
    // takes; 0 for the usual.
    int snug;
} Column;

// A NULL string or a NAN is undefined.
// clang-format off
#define FIELD(Type, member) \
    .field_offset = offsetof(Type, member), \
    .field_type = _Generic(((Type *)0)->member, const char *: FIELD_STRING, double: FIELD_REAL, \
        int: FIELD_INT, int64_t: FIELD_LONG, size_t: FIELD_SIZE, bool: FIELD_BOOL)
// clang-format on

// What a key can ask of the selected row.
typedef enum { ACTION_OPEN, ACTION_WHY, ACTION_AD, ACTION_EDIT, ACTION_RAISE, ACTION_LOWER } Action;

// The functions may be NULL, or give NULL.
typedef struct {
    const char *noun;
    const Column *columns;
    size_t column_count;
    const Record *(*record)(const Cell *cell); // the row's ad
    const Record *(*target)(const Cell *cell); // what TARGET means in a filter
    const char *(*command)(const Cell *cell, Action action);
    const char *(*note)(const Cell *cell); // a line about the selected row
} RowType;

#define COLUMNS(array) .columns = (array), .column_count = COUNT_OF(array)

typedef struct {
    Column column;
    int width;   // of the widest cell that has been seen
    int earlier; // the width on the page before
} Shown;

struct Table {
    const RowType *type;
    const Pool *pool;
    const void *context; // the view's own
    const char *empty;   // what to say if there are no rows
    Vec(Row) rows;
    Vec(Shown) shown;
    const char *sort_key;
    bool descending, untitled, measured;
};

// Returns what a child's `parent` should be.
uint32_t table_add(Table *table, Row row);
void table_free(Table *table);
// NULL if the type has no such key, in any letter case.
const Column *row_type_column(const RowType *type, const char *key);
void row_type_keys(const RowType *type, Strings *keys);
// The rows as an array of objects, or one of them.
json_t *table_json(const Table *table);
json_t *table_row_json(Cell *cell);
// NULL is null.
json_t *json_text(const char *string);
json_t *json_texts(const Strings *strings);

Cell cell_open(const Table *table);
// Moves to a row, and clears the arena.
void cell_seek(Cell *cell, size_t row);
void cell_close(Cell *cell);
Value cell_value(const Cell *cell, const Column *column);
Value cell_attribute(const Cell *cell, Name name);
Line cell_show(const Cell *cell, const Column *column);
const Record *cell_job_record(const Cell *cell, Id job);
const Record *cell_slot_record(const Cell *cell, Id slot);
// Undefined for NULL.
Value value_of_text(const char *string);
// Appends "12 → 6", or just "12" if they are the same.
void show_change(Line *line, const char *before, const char *after);
// The command that opens `view` on the rows whose column `key` is `value`.
const char *command_where(Arena *arena, const char *view, const char *key, const char *value);
// The command that edits, raises or lowers a knob whose value is now `raw`; else NULL.
const char *command_on_knob(Arena *arena, Action action, const char *target, const char *knob,
                            const char *raw);
