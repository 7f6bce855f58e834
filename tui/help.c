// Help, made from the command table.
#include "core/base/hash.h"
#include "tui/handlers.h"

typedef struct {
    const char *name, *usage, *help;
} Topic;

static const Column columns[] = {
    {"name", "NAME", HIDDEN, FORMAT_TEXT, FIELD(Topic, name)},
    {"usage", "COMMAND", ESSENTIAL, FORMAT_TEXT, FIELD(Topic, usage), .role = ROLE_KEY},
    {"help", "DOES", ESSENTIAL, FORMAT_TEXT, FIELD(Topic, help)},
};

static const RowType topic_rows = {"topic", COLUMNS(columns)};

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)desk;
    const char *name = query_argument(&page->query, 0);
    size_t count = 1;
    const Command *commands = name ? command_find(name, error) : command_table(&count);
    Table *table = &page_table(page, &topic_rows)->table;
    for (size_t i = 0; commands && i < count; i++) {
        Topic topic = {commands[i].name, command_usage(&commands[i], &page->arena),
                       commands[i].help};
        table_add(table, (Row){.key = hash_string(topic.name), .data = page_keep(page, &topic)});
    }
    return commands != NULL;
}

const View help_view = {"help", .build = build, .standalone = true};
