#include "tui/markdown.h"

#include <ctype.h>

#include "tui/glyphs.h"

enum { MOST_ROWS = 50 };

// Text from ads must not become markup, a link, or a mention of someone.
static void print_escaped(FILE *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        bool in_word = c > text && isalnum((unsigned char)c[-1]);
        if (strchr("\\`*[]<>|~&$#", *c) ||
            (*c == '_' && !(in_word && isalnum((unsigned char)c[1]))))
            fputc('\\', out);
        fputc(*c, out);
        if (*c == '@' || *c == '#' || (*c == ':' && c[1] == '/') ||
            (c - text >= 2 && string_has_prefix_nocase(c - 2, "www.")))
            fputs("<!---->", out);
    }
}

// What is bad is in bold.
static void print_line(FILE *out, const Line *line, Arena *arena)
{
    Line clean = line_clean(line, arena);
    vec_each(span, &clean) {
        const char *words = string_trim(arena_string(arena, span->text));
        const char *mark = span->role == ROLE_BAD && *words ? "**" : "";
        fprintf(out, "%s%s", *span->text == ' ' ? " " : "", mark);
        print_escaped(out, words);
        fprintf(out, "%s%s", mark, *words && string_has_suffix_nocase(span->text, " ") ? " " : "");
    }
}

static bool has_text(const Table *table, const Column *column)
{
    Cell cell = cell_open(table);
    bool found = false;
    for (size_t i = 0; !found && column->format != FORMAT_CHART && i < table->rows.count; i++) {
        cell_seek(&cell, i);
        Line line = cell_show(&cell, column);
        vec_each(span, &line)
            found |= *span->text != '\0';
    }
    cell_close(&cell);
    return found;
}

static void print_table(FILE *out, const Table *table)
{
    Vec(const Column *) columns = {0};
    vec_each(shown, &table->shown)
        if (has_text(table, &shown->column))
            vec_push(&columns, &shown->column);
    fputs("\n|", out);
    vec_each(column, &columns)
        fprintf(out, " %s |", (*column)->title);
    fputs("\n|", out);
    vec_each(column, &columns)
        fputs((*column)->format >= FORMAT_AMOUNT ? "--:|" : "---|", out);
    Cell cell = cell_open(table);
    for (size_t i = 0; i < table->rows.count && i < MOST_ROWS; i++) {
        cell_seek(&cell, i);
        fputs("\n|", out);
        vec_each(column, &columns) {
            Line line = cell_show(&cell, *column);
            fputc(' ', out);
            print_line(out, &line, cell.arena);
            fputs(" |", out);
        }
    }
    fputc('\n', out);
    if (table->rows.count > MOST_ROWS)
        fprintf(out, "\nand %zu more.\n", table->rows.count - MOST_ROWS);
    cell_close(&cell);
    vec_free(&columns);
}

void markdown_print(FILE *out, const Page *page)
{
    Arena arena = {0};
    fprintf(out, "### eyrie %s\n", page->query.view->name);
    vec_each(each, &page->parts) {
        const Part *part = *each;
        if (part->table.rows.count) {
            print_table(out, &part->table);
        } else if (part->text.count) {
            fputc('\n', out);
            print_line(out, &part->text, &arena);
            fputc('\n', out);
        }
    }
    arena_free(&arena);
}
