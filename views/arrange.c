#include "views/arrange.h"

#include <strings.h>

#include "views/format.h"

enum { MAX_GUIDE_DEPTH = 15 };

typedef struct {
    Record record;
    const Cell *cell;
    const Record *ad;
} RowRecord;

static bool row_find(const Record *record, Name name, Arena *scratch, Value *value)
{
    const RowRecord *row = (const RowRecord *)record;
    if (row->ad && row->ad->find(row->ad, name, scratch, value))
        return true;
    const Column *column = row_type_column(row->cell->table->type, name_text(name));
    if (column)
        *value = cell_value(row->cell, column);
    return column != NULL;
}

bool cell_satisfies(const Cell *cell, const Expr *condition)
{
    const RowType *type = cell->table->type;
    RowRecord row = {{row_find}, cell, type->record ? type->record(cell) : NULL};
    const Record *target = type->target ? type->target(cell) : NULL;
    return value_is_true(eval_expr(cell->eval, condition, &row.record, target));
}

static bool cell_mentions(const Cell *cell, const char *text)
{
    const RowType *type = cell->table->type;
    for (const Column *column = type->columns; column < type->columns + type->column_count;
         column++)
        if (column->format <= FORMAT_USER &&
            strcasestr(value_string_or(cell_value(cell, column), ""), text))
            return true;
    return false;
}

// `places` is not zero for the rows to keep.
static void keep_rows(Table *table, uint32_t *places)
{
    Row *rows = table->rows.at;
    for (size_t i = table->rows.count; i-- > 0;)
        if (places[i] && rows[i].parent)
            places[rows[i].parent - 1] = 1;
    uint32_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        if (!places[i])
            continue;
        if (rows[i].parent)
            rows[i].parent = places[rows[i].parent - 1];
        rows[kept] = rows[i];
        places[i] = ++kept;
    }
    table->rows.count = kept;
}

bool table_filter(Table *table, const Query *query, Progress *progress, Error *error)
{
    const char *where = query_option(query, "--where"), *search = query_option(query, "--search");
    const Expr *condition = where ? expr_parse(store_lasting(), where, error) : NULL;
    if (where && !condition) {
        error_prefix(error, "in the filter %s", where);
        return false;
    }
    if (!where && !search)
        return true;
    uint32_t *places = mem_zeroed(table->rows.count, sizeof *places);
    Cell cell = cell_open(table);
    for (size_t i = 0; i < table->rows.count && !progress_cancelled(progress); i++) {
        cell_seek(&cell, i);
        places[i] = !cell.row->heading && (!condition || cell_satisfies(&cell, condition)) &&
                    (!search || cell_mentions(&cell, search));
        progress_report(progress, (double)i / (double)table->rows.count);
    }
    cell_close(&cell);
    keep_rows(table, places);
    free(places);
    table->empty = "Nothing matches the filter.";
    return !progress_cancelled(progress) || fail(error, "cancelled");
}

static bool find_column(const RowType *type, const char *key, Column *column, Arena *arena,
                        Error *error)
{
    const Column *own = row_type_column(type, key);
    if (own || (type->record && is_attribute_name(key))) {
        *column = own ? *own : (Column){key, key, .attribute = name_of(key)};
        return true;
    }
    Strings keys = {0};
    row_type_keys(type, &keys);
    error_set(error, "there is no column %s%s", key, suggest_nearest(arena, key, &keys));
    vec_free(&keys);
    return false;
}

// Numbers, then text with its digits in numeric order; what is undefined comes last either way.
static int compare_values(Value a, Value b, bool descending)
{
    double x = 0, y = 0;
    int order_a = value_to_number(a, &x) ? 0 : a.type == VALUE_STRING ? 1 : 2;
    int order_b = value_to_number(b, &y) ? 0 : b.type == VALUE_STRING ? 1 : 2;
    if (order_a != order_b)
        return order_a - order_b;
    int order = order_a == 1 ? strverscmp(a.string, b.string) : COMPARE(x, y);
    return descending ? -order : order;
}

typedef struct {
    Value value;
    uint32_t row, place;
} Sortable;

static int compare_sortables(const void *left, const void *right, void *descending)
{
    const Sortable *a = left, *b = right;
    int order = compare_values(a->value, b->value, *(bool *)descending);
    return order ? order : COMPARE(a->place, b->place);
}

// Stable, so that sorting by each key from the last to the first sorts by all.
static void sort_by(const Table *table, const Column *column, bool descending, Sortable *order,
                    Progress *progress)
{
    Arena strings = {0};
    Cell cell = cell_open(table);
    for (uint32_t i = 0; i < table->rows.count && !progress_cancelled(progress); i++) {
        progress_report(progress, (double)i / (double)table->rows.count);
        cell_seek(&cell, order[i].row);
        order[i].place = i;
        order[i].value = cell_value(&cell, column);
        if (order[i].value.type == VALUE_STRING)
            order[i].value.string = arena_string(&strings, order[i].value.string);
    }
    if (!progress_cancelled(progress))
        qsort_r(order, table->rows.count, sizeof *order, compare_sortables, &descending);
    cell_close(&cell);
    arena_free(&strings);
}

// Links are 1 + a row's index; the root is 0.
typedef struct {
    const Row *rows;
    uint32_t *first_child, *next_sibling;
    Table *table;
} Tree;

static void add_children(const Tree *tree, uint32_t parent, uint32_t new_parent, Row above)
{
    for (uint32_t child = tree->first_child[parent]; child; child = tree->next_sibling[child]) {
        Row row = tree->rows[child - 1];
        row.parent = new_parent;
        row.depth = parent ? above.depth + (above.depth < MAX_GUIDE_DEPTH) : 0;
        row.guides = above.guides | (tree->next_sibling[child] != 0) << row.depth;
        add_children(tree, child, table_add(tree->table, row), row);
    }
}

static void reorder(Table *table, const Sortable *order)
{
    size_t count = table->rows.count;
    Row *rows = mem_copy(table->rows.at, count, sizeof *rows);
    uint32_t *links = mem_zeroed(2 * (count + 1), sizeof *links);
    Tree tree = {rows, links, links + count + 1, table};
    for (size_t i = count; i-- > 0;) {
        uint32_t *first = &tree.first_child[rows[order[i].row].parent];
        tree.next_sibling[order[i].row + 1] = *first;
        *first = order[i].row + 1;
    }
    table->rows.count = 0;
    add_children(&tree, 0, 0, (Row){0});
    free(links);
    free(rows);
}

bool table_sort(Table *table, const char *keys, Progress *progress, Arena *arena, Error *error)
{
    Strings words = {0};
    string_split(arena, keys ? keys : "", LIST_SEPARATORS, &words);
    Sortable *order = mem_zeroed(table->rows.count, sizeof *order);
    for (uint32_t i = 0; i < table->rows.count; i++)
        order[i].row = i;
    bool sorted = true;
    for (size_t i = words.count; sorted && i-- > 0;) {
        Column column;
        table->descending = words.at[i][0] == '-';
        sorted = find_column(table->type, words.at[i] + table->descending, &column, arena, error);
        if (sorted) {
            table->sort_key = column.key;
            sort_by(table, &column, table->descending, order, progress);
            sorted = !progress_cancelled(progress) || fail(error, "cancelled");
        }
    }
    reorder(table, order);
    free(order);
    vec_free(&words);
    return sorted;
}

static void drop_column(Table *table, const char *key)
{
    size_t kept = 0;
    vec_each(shown, &table->shown)
        if (strcasecmp(shown->column.key, key) != 0)
            table->shown.at[kept++] = *shown;
    table->shown.count = kept;
}

static bool pick_column(Table *table, const char *word, bool as_data, Arena *arena, Error *error)
{
    Column column;
    if (!find_column(table->type, word + (*word == '+' || *word == '-'), &column, arena, error))
        return false;
    drop_column(table, column.key);
    column.standing = ESSENTIAL;
    if (*word != '-' && !(as_data && column.format == FORMAT_CHART))
        vec_push(&table->shown, (Shown){.column = column});
    return true;
}

bool table_pick_columns(Table *table, const char *keys, Medium medium, Arena *arena, Error *error)
{
    const RowType *type = table->type;
    bool as_data = medium == MEDIUM_JSON || medium == MEDIUM_CSV, picked = true;
    Strings words = {0};
    string_split(arena, keys ? keys : "", LIST_SEPARATORS, &words);
    table->shown.count = 0;
    if (!words.count || strchr("+-", words.at[0][0]))
        for (const Column *column = type->columns; column < type->columns + type->column_count;
             column++)
            if (as_data ? column->format != FORMAT_CHART : column->standing != HIDDEN)
                vec_push(&table->shown, (Shown){.column = *column});
    vec_each(word, &words)
        picked = picked && pick_column(table, *word, as_data, arena, error);
    vec_free(&words);
    return picked && (table->shown.count || fail(error, "no column is left to show"));
}
