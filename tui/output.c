#include "tui/output.h"

#include "tui/markdown.h"
#include "tui/parts.h"
#include "views/format.h"

enum { PARAGRAPH_WIDTH = 100 };

// ASCII, so that no control or bidirectional mark reaches a terminal.
#define JSON_STYLE (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(16))

static void print_json(FILE *out, const json_t *json)
{
    char *text = json_dumps(json, JSON_STYLE);
    fputs(text, out);
    free(text);
}

void output_json(FILE *out, const json_t *json)
{
    print_json(out, json);
    fputc('\n', out);
}

// A row at a time, so that a long table is never held whole.
static void print_json_rows(FILE *out, const Table *table)
{
    Cell cell = cell_open(table);
    fputc('[', out);
    for (size_t i = 0; i < table->rows.count; i++) {
        cell_seek(&cell, i);
        json_t *row = table_row_json(&cell);
        fputs(i ? "," : "", out);
        print_json(out, row);
        json_decref(row);
    }
    fputs("]\n", out);
    cell_close(&cell);
}

static void print_csv_field(FILE *out, Value value, Arena *arena)
{
    const char *text =
        value.type == VALUE_UNDEFINED ? "" : glyphs_defuse(arena, format_value(arena, value));
    const char *start = text + strspn(text, " ");
    // A spreadsheet would take it for a formula.
    bool formula = value.type == VALUE_STRING && *start && strchr("=+-@", *start);
    if (!formula && !strpbrk(text, ",\"")) {
        fputs(text, out);
        return;
    }
    fputs(formula ? "\"'" : "\"", out);
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', out);
        fputc(*c, out);
    }
    fputc('"', out);
}

static void print_csv(FILE *out, const Table *table)
{
    Cell cell = cell_open(table);
    for (size_t line = 0; line <= table->rows.count; line++) {
        if (line)
            cell_seek(&cell, line - 1);
        vec_each(shown, &table->shown) {
            fputs(shown == table->shown.at ? "" : ",", out);
            print_csv_field(
                out, line ? cell_value(&cell, &shown->column) : value_string(shown->column.key),
                cell.arena);
        }
        fputc('\n', out);
    }
    cell_close(&cell);
}

static void print_clean(FILE *out, const Line *line)
{
    Text text = {0};
    line_text(line, &text);
    while (text.length && text.bytes[text.length - 1] == ' ')
        text_truncate(&text, text.length - 1);
    fprintf(out, "%s\n", text_string(&text));
    text_free(&text);
}

void output_line(FILE *out, const Line *line)
{
    Arena arena = {0};
    Line clean = line_clean(line, &arena);
    print_clean(out, &clean);
    arena_free(&arena);
}

static void print_table(FILE *out, Table *table, int width, Arena *arena)
{
    grid_measure(table, 0, table->rows.count, 1);
    Grid grid = grid_fit(table, width ? width : GRID_UNBOUNDED, 0, arena);
    Line line = grid_header(&grid);
    if (!table->untitled)
        print_clean(out, &line);
    Arena scratch = {0};
    Cell cell = cell_open(table);
    grid.arena = &scratch;
    for (size_t i = 0; i < table->rows.count; i++) {
        line = grid_row(&grid, &cell, i);
        print_clean(out, &line);
        arena_clear(&scratch);
    }
    cell_close(&cell);
    arena_free(&scratch);
}

static void print_text(FILE *out, Page *page, int width)
{
    Arena arena = {0};
    Lines lines = {0};
    int wrap = width ? width : PARAGRAPH_WIDTH;
    bool begun = false;
    vec_each(each, &page->parts) {
        Part *part = *each;
        size_t height = part_height(part, wrap, &arena);
        fputs(height && begun && !part->joined ? "\n" : "", out);
        begun |= height > 0;
        lines.count = 0;
        if (part->table.rows.count)
            print_table(out, &part->table, width, &arena);
        else if (part->unbroken)
            output_line(out, &part->text);
        else
            part_lines(part, wrap, height, &arena, &lines);
        vec_each(line, &lines)
            print_clean(out, line);
    }
    vec_free(&lines);
    arena_free(&arena);
}

void output_page(FILE *out, Page *page, int width)
{
    if (page->query.medium == MEDIUM_CSV)
        print_csv(out, page->table);
    else if (query_option(&page->query, "--markdown"))
        markdown_print(out, page);
    else if (page->query.medium != MEDIUM_JSON)
        print_text(out, page, width);
    else if (page->document)
        output_json(out, page->document);
    else
        print_json_rows(out, page->table);
}

void output_error(const Error *error)
{
    Arena arena = {0};
    char *message = error_describe(error);
    fflush(stdout);
    fprintf(stderr, "eyrie: %s\n", glyphs_clean(&arena, message));
    free(message);
    arena_free(&arena);
}
