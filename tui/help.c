// Help, made from the command table and, in the console, the key table.
#include "tui/handlers.h"
#include "tui/keys.h"

// A command, a key or a heading.
typedef struct {
    const char *name, *usage, *help;
} Topic;

static void show_name(const Cell *cell, Line *line)
{
    const Topic *topic = cell->data;
    line_add(line, cell->row->heading ? ROLE_TITLE : ROLE_KEY, topic->name);
}

static const Column columns[] = {
    {"name", "NAME", ESSENTIAL, FORMAT_TEXT, FIELD(Topic, name), .show = show_name},
    {"usage", "USAGE", HIDDEN, FORMAT_TEXT, FIELD(Topic, usage)},
    {"help", "HELP", ESSENTIAL, FORMAT_TEXT, FIELD(Topic, help), .snug = 70},
};

static const char *note(const Cell *cell)
{
    return ((const Topic *)cell->data)->usage;
}

static const RowType topic_rows = {"topic", COLUMNS(columns), .note = note};

static uint32_t add_topic(Page *page, Topic topic, uint32_t parent)
{
    Row row = {page->table->rows.count, page_keep(page, &topic), parent, .heading = !topic.help};
    return table_add(page->table, row);
}

// Those of one view, or with NULL those of all.
static void add_keys(Page *page, const char *heading, const char *view)
{
    size_t count;
    const Binding *bindings = key_table(&count);
    uint32_t parent = 0;
    for (const Binding *binding = bindings; binding < bindings + count; binding++) {
        bool here = string_same(binding->view, view);
        if (here && binding->label && !parent)
            parent = add_topic(page, (Topic){.name = heading}, 0);
        if (here && binding->label)
            add_topic(page, (Topic){binding->label, .help = binding->help}, parent);
    }
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)desk;
    const char *name = query_argument(&page->query, 0);
    size_t count = 1;
    const Command *commands = name ? command_find(name, error) : command_table(&count);
    bool with_keys = page->query.medium == MEDIUM_CONSOLE && !name;
    if (!commands)
        return false;
    if (name && page->query.medium != MEDIUM_CONSOLE) // where the row's note says it
        line_add(page_text(page), ROLE_TITLE, command_usage(commands, &page->arena));
    page_table(page, &topic_rows)->table.untitled = true;
    if (with_keys)
        add_keys(page, "Keys", NULL);
    for (size_t i = 0; with_keys && i < count; i++)
        if (commands[i].tab)
            add_keys(page, arena_format(&page->arena, "On %s", commands[i].tab), commands[i].name);
    uint32_t parent = with_keys ? add_topic(page, (Topic){.name = "Commands"}, 0) : 0;
    for (const Command *command = commands; command < commands + count; command++)
        add_topic(page, (Topic){command->name, command_usage(command, &page->arena), command->help},
                  parent);
    return true;
}

const View help_view = {"help", .build = build, .standalone = true};
