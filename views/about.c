// What the source says of itself, what it holds, and what it could not tell.
#include "views/format.h"
#include "views/views.h"

typedef struct {
    const char *name, *value;
} Fact;

static const Column columns[] = {
    {"name", "", ESSENTIAL, FORMAT_TEXT, FIELD(Fact, name), .role = ROLE_MUTED},
    {"value", "", ESSENTIAL, FORMAT_TEXT, FIELD(Fact, value)},
};

static const RowType fact_rows = {"fact", COLUMNS(columns)};

// Lines run together into paragraphs; an indented one stands alone, as an example.
static void add_paragraphs(Page *page, char *text)
{
    Line *paragraph = NULL;
    bool apart = true;
    while (text) {
        char *raw = strsep(&text, "\n");
        bool example = *raw == ' ' || *raw == '\t';
        const char *line = string_trim(raw);
        if (*line && (example || !paragraph))
            paragraph = apart ? page_text(page) : page_more(page);
        if (*line)
            line_format(paragraph, example ? ROLE_KEY : ROLE_TEXT, "%s%s",
                        example            ? "    "
                        : paragraph->count ? " "
                                           : "",
                        line);
        apart = !*line;
        paragraph = apart || example ? NULL : paragraph;
    }
}

static void add_fact(Page *page, const char *name, const char *value)
{
    Fact fact = {name, page_string(page, value)};
    table_add(page->table, (Row){.key = page->table->rows.count, .data = page_keep(page, &fact)});
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    const Pool *pool = page->model->pool;
    Arena *arena = &page->arena;
    const char *about = source_about(&desk->session->source, arena);
    if (about)
        add_paragraphs(page, arena_string(arena, about));
    if (page->query.medium == MEDIUM_CONSOLE)
        line_add(page_text(page), ROLE_MUTED,
                 "The keys 1 to 9 change the view, : takes a command, and ? lists both.");
    page_table(page, &fact_rows)->table.untitled = true;
    add_fact(page, "pool",
             arena_format(arena, "%s, %s, %s, %s",
                          format_count(arena, pool->machines.count, "machine"),
                          format_count(arena, pool->schedds.count, "schedd"),
                          format_count(arena, pool->policy->negotiator->group_count - 1, "group"),
                          format_count(arena, pool->accounts.count, "submitter")));
    if (about && query_is_flat(&page->query))
        add_fact(page, "about", about);
    vec_each(gap, &pool->gaps)
        add_fact(page, "unknown", *gap);
    return true;
}

const View about_view = {"about", .build = build, .modest = true};
