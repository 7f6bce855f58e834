#include "views/table.h"

#include <math.h>
#include <strings.h>

#include "core/classad/value_json.h"
#include "core/pool/policy.h"
#include "views/format.h"

uint32_t table_add(Table *table, Row row)
{
    vec_push(&table->rows, row);
    return (uint32_t)table->rows.count;
}

void table_free(Table *table)
{
    vec_free(&table->rows);
    vec_free(&table->shown);
}

const Column *row_type_column(const RowType *type, const char *key)
{
    for (size_t i = 0; i < type->column_count; i++)
        if (!strcasecmp(type->columns[i].key, key))
            return &type->columns[i];
    return NULL;
}

void row_type_keys(const RowType *type, Strings *keys)
{
    for (size_t i = 0; i < type->column_count; i++)
        vec_push(keys, type->columns[i].key);
}

Cell cell_open(const Table *table)
{
    Eval *eval = mem_zeroed(1, sizeof *eval);
    if (table->pool)
        *eval = pool_eval(table->pool);
    return (Cell){.table = table, .pool = table->pool, .eval = eval, .arena = &eval->scratch};
}

void cell_seek(Cell *cell, size_t row)
{
    arena_clear(cell->arena);
    cell->row = &cell->table->rows.at[row];
    cell->data = cell->row->data;
}

void cell_close(Cell *cell)
{
    eval_free(cell->eval);
    free(cell->eval);
}

Value value_of_text(const char *string)
{
    return string ? value_string(string) : value_undefined();
}

static Value field_value(const void *field, FieldType type)
{
    switch (type) {
    case FIELD_STRING:
        return value_of_text(*(const char *const *)field);
    case FIELD_REAL:
        return isfinite(*(const double *)field) ? value_of_amount(*(const double *)field)
                                                : value_undefined();
    case FIELD_INT:
        return value_integer(*(const int *)field);
    case FIELD_LONG:
        return value_integer(*(const int64_t *)field);
    case FIELD_SIZE:
        return value_integer((int64_t) * (const size_t *)field);
    case FIELD_BOOL:
        return value_boolean(*(const bool *)field);
    default:
        return value_undefined();
    }
}

Value cell_attribute(const Cell *cell, Name name)
{
    const RowType *type = cell->table->type;
    const Record *record = type->record ? type->record(cell) : NULL;
    return record ? eval_attribute(cell->eval, name, record, NULL) : value_undefined();
}

Value cell_value(const Cell *cell, const Column *column)
{
    if (column->value)
        return column->value(cell);
    if (column->attribute)
        return cell_attribute(cell, column->attribute);
    return field_value((const char *)cell->data + column->field_offset, column->field_type);
}

static const char *formatted(Arena *arena, Value value, Format format)
{
    double number;
    if (value.type == VALUE_UNDEFINED)
        return "";
    if (value.type == VALUE_STRING && format == FORMAT_HOST)
        return format_host(arena, value.string);
    if (value.type == VALUE_STRING && format == FORMAT_USER)
        return format_user(arena, value.string);
    if (value.type == VALUE_STRING && format == FORMAT_GROUP &&
        !strcmp(value.string, ROOT_GROUP_NAME))
        return "";
    if (format == FORMAT_TEXT || !value_to_number(value, &number))
        return format_value(arena, value);
    switch (format) {
    case FORMAT_CLOCK:
        return format_clock(arena, (int64_t)number);
    case FORMAT_MEMORY:
        return format_memory(arena, number);
    case FORMAT_DURATION:
        return format_duration(arena, (int64_t)number);
    default:
        return format == FORMAT_SPARSE && number == 0 ? "" : format_amount(arena, number);
    }
}

static void show_guides(const Row *row, Line *line)
{
    for (int depth = 1; depth <= row->depth; depth++) {
        bool goes_on = row->guides >> depth & 1;
        if (depth < row->depth)
            line_add(line, ROLE_FREE, goes_on ? "│ " : "  ");
        else
            line_add(line, ROLE_FREE, goes_on ? "├ " : "└ ");
    }
}

Line cell_show(const Cell *cell, const Column *column)
{
    Line line = {.arena = cell->arena};
    if (column->key == cell->table->type->columns[0].key)
        show_guides(cell->row, &line);
    if (column->show)
        column->show(cell, &line);
    else
        line_add(&line, column->role,
                 formatted(cell->arena, cell_value(cell, column), column->format));
    return line;
}

const Record *cell_job_record(const Cell *cell, Id job)
{
    if (job == NO_ID)
        return NULL;
    JobRecord *record = arena_new(cell->arena, JobRecord, 1);
    *record = job_record(cell->pool, job);
    return &record->record;
}

const Record *cell_slot_record(const Cell *cell, Id slot)
{
    if (slot == NO_ID)
        return NULL;
    SlotRecord *record = arena_new(cell->arena, SlotRecord, 1);
    *record = slot_record(cell->pool, slot, cell->eval);
    return &record->record;
}

json_t *table_row_json(Cell *cell)
{
    json_t *object = json_object();
    vec_each(shown, &cell->table->shown)
        json_object_set_new(object, shown->column.key,
                            value_to_json(cell_value(cell, &shown->column)));
    return object;
}

json_t *table_json(const Table *table)
{
    json_t *array = json_array();
    Cell cell = cell_open(table);
    for (size_t i = 0; i < table->rows.count; i++) {
        cell_seek(&cell, i);
        json_array_append_new(array, table_row_json(&cell));
    }
    cell_close(&cell);
    return array;
}

json_t *json_text(const char *string)
{
    return string ? string_to_json(string) : json_null();
}

json_t *json_texts(const Strings *strings)
{
    json_t *array = json_array();
    vec_each(string, strings)
        json_array_append_new(array, json_text(*string));
    return array;
}

void show_change(Line *line, const char *before, const char *after)
{
    line_add(line, ROLE_TEXT, before);
    if (strcmp(before, after) != 0)
        line_format(line, ROLE_STAGED, " → %s", after);
}

const char *command_where(Arena *arena, const char *view, const char *key, const char *value)
{
    const char *where = arena_format(arena, "%s == %s", key, quote_string(arena, value));
    return arena_format(arena, "%s --where %s", view, shell_quote(arena, where));
}

const char *command_on_knob(Arena *arena, Action action, const char *target, const char *knob,
                            const char *raw)
{
    const char *on = shell_quote(arena, target);
    if (action == ACTION_EDIT)
        return arena_format(arena, "set --on %s %s = %s", on, knob, raw);
    if (action != ACTION_RAISE && action != ACTION_LOWER)
        return NULL;
    return arena_format(arena, "nudge --on %s %s %s", on, shell_quote(arena, knob),
                        action == ACTION_RAISE ? "up" : "down");
}
