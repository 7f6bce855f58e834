// The staged edits as they were given, with the text of their files.
#include <string.h>

#include "core/source/edit_names.h"
#include "views/views.h"

typedef struct {
    const char *kind, *on, *name, *value; // a line of a file has only its value
    bool is_file;
} EditRow;

static void show_edit(const Cell *cell, Line *line)
{
    const EditRow *row = cell->data;
    if (!row->kind) {
        line_format(line, *row->value == '#' ? ROLE_MUTED : ROLE_TEXT, "    %s", row->value);
        return;
    }
    line_add(line, ROLE_STAGED, row->kind);
    if (row->name)
        line_format(line, ROLE_TITLE, " %s", row->name);
    if (row->on)
        line_format(line, ROLE_MUTED, " on %s", row->on);
    if (row->value && !row->is_file)
        line_format(line, ROLE_TEXT, ": %s", row->value);
}

static const Column columns[] = {
    {"kind", "EDIT", ESSENTIAL, FORMAT_TEXT, FIELD(EditRow, kind), .show = show_edit},
    {"on", "ON", HIDDEN, FORMAT_TEXT, FIELD(EditRow, on)},
    {"name", "NAME", HIDDEN, FORMAT_TEXT, FIELD(EditRow, name)},
    {"value", "VALUE", HIDDEN, FORMAT_TEXT, FIELD(EditRow, value)},
};

// The whole of what the screen may have cut.
static const char *note(const Cell *cell)
{
    const EditRow *row = cell->data;
    return row->is_file ? row->name : row->value;
}

static const RowType edit_rows = {"edit", COLUMNS(columns), .note = note};

static void add_row(Page *page, EditRow row)
{
    table_add(page->table, (Row){.key = page->table->rows.count, .data = page_keep(page, &row)});
}

static const char *value_of(Page *page, const Edit *edit)
{
    if (edit->kind == EDIT_DRAIN)
        return drain_names[edit->drain];
    if (edit->kind >= EDIT_FACTOR && edit->kind <= EDIT_CEILING)
        return arena_format(&page->arena, "%.15g", edit->number);
    return page_string(page, edit->text);
}

// A recipe gives one file to many machines, so the text follows only the last of a run.
static bool text_comes_again(const Edits *edits, const Edit *edit)
{
    const Edit *next = edit + 1;
    return next < edits->list.at + edits->list.count && next->kind == edit->kind &&
           !strcmp(next->text, edit->text);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    const Edits *edits = &desk->session->staged;
    Table *table = &page_table(page, &edit_rows)->table;
    table->empty = "Nothing is staged.";
    table->untitled = true;
    vec_each(edit, &edits->list) {
        bool is_file = edit->kind == EDIT_CONFIG || edit->kind == EDIT_MAP;
        add_row(page, (EditRow){edit_kind_names[edit->kind], page_string(page, edit->target),
                                page_string(page, edit->name), value_of(page, edit), is_file});
        if (!is_file || query_is_flat(&page->query) || text_comes_again(edits, edit))
            continue;
        for (char *rest = arena_string(&page->arena, edit->text); rest && *rest;) {
            char *line = strsep(&rest, "\n");
            line[strcspn(line, "\r")] = '\0';
            add_row(page, (EditRow){.value = line});
        }
    }
    return true;
}

const View staged_view = {"staged", .build = build, .modest = true};
