// The recipe command. Each recipe's words are parsed as a command of their own.
#include <strings.h>

#include "core/plan/recipe.h"
#include "tui/handlers.h"
#include "views/format.h"

#define PREFIX "recipe "

static bool write_condo(Recipe *recipe, const Query *query, Error *error)
{
    CondoWish wish = {query_argument(query, 0), query_argument(query, 1),
                      query_option(query, "--members"), query_option(query, "--backfill") != NULL};
    return recipe_condo(recipe, &wish, error);
}

static bool write_per_group(Recipe *recipe, const Query *query, Error *error)
{
    const char *by = query_option(query, "--by");
    PerGroupWish wish = {strtol(query_argument(query, 0), NULL, 10), by && !strcmp(by, "user"),
                         query_option(query, "--on")};
    return recipe_per_group(recipe, &wish, error);
}

static bool write_profiles(Recipe *recipe, const Query *query, Error *error)
{
    ProfilesWish wish = {query_argument(query, 0), query_option(query, "--attribute"),
                         query_option(query, "--env"), query_option(query, "--on")};
    return recipe_profiles(recipe, &wish, error);
}

static bool write_protect(Recipe *recipe, const Query *query, Error *error)
{
    ProtectWish wish = {query_argument(query, 0), query_argument(query, 1)};
    return recipe_protect(recipe, &wish, error);
}

static bool write_short_long(Recipe *recipe, const Query *query, Error *error)
{
    ShortLongWish wish = {query_argument(query, 0), query_option(query, "--attribute"),
                          query_option(query, "--short")};
    return recipe_short_long(recipe, &wish, error);
}

typedef struct {
    Command syntax;
    bool (*write)(Recipe *recipe, const Query *query, Error *error);
} Kind;

static const Kind kinds[] = {
    {{PREFIX "condo", "TEAM MACHINES", "--members=USERS --backfill",
      .help = "a team lends its machines while they are idle"},
     write_condo},
    {{PREFIX "per-group", "N", "--by=group|user --on=MACHINES",
      .help = "at most N jobs of one group on a machine"},
     write_per_group},
    {{PREFIX "profiles", "PROFILE=N,PROFILE=N", "--attribute=ATTR --env=VARIABLE --on=MACHINES",
      .help = "at most N jobs of each profile on a machine"},
     write_profiles},
    {{PREFIX "protect", "GROUP=CORES,GROUP=CORES VICTIM", "",
      .help = "these groups are never evicted, and may evict only the victim"},
     write_protect},
    {{PREFIX "short-long", "PERCENT", "--attribute=ATTR --short=VALUE",
      .help = "short jobs first, and long jobs in at most that share of the pool"},
     write_short_long},
};

static const Kind *find_kind(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(kinds); i++)
        if (!strcasecmp(kinds[i].syntax.name + strlen(PREFIX), name))
            return &kinds[i];
    return NULL;
}

const Command *recipe_syntax(const char *name)
{
    const Kind *kind = find_kind(name);
    return kind ? &kind->syntax : NULL;
}

// Fills `words`, which the caller frees either way. NULL on wrong usage.
static const Kind *parse_kind(const char *line, Query *words, Error *error)
{
    Words rest = {.line = line};
    const char *name;
    if (!words_next(&rest, &words->strings, &name, error))
        return NULL;
    const Kind *kind = find_kind(name);
    if (kind)
        return command_parse_as(&kind->syntax, rest, words, error) ? kind : NULL;
    error_set(error, "there is no recipe %s", name ? name : "");
    return NULL;
}

bool check_recipe(const Query *query, Error *error)
{
    Query words = {0};
    bool ok = !query->arguments.count || parse_kind(query_argument(query, 0), &words, error);
    query_free(&words);
    return ok;
}

typedef struct {
    const char *name, *usage, *help;
} Entry;

static const Column entry_columns[] = {
    {"name", "NAME", HIDDEN, FORMAT_TEXT, FIELD(Entry, name)},
    {"usage", "RECIPE", ESSENTIAL, FORMAT_TEXT, FIELD(Entry, usage), .role = ROLE_KEY},
    {"help", "POLICY", ESSENTIAL, FORMAT_TEXT, FIELD(Entry, help)},
};

static const RowType entry_rows = {"recipe", COLUMNS(entry_columns)};

static void list_kinds(Reply *reply)
{
    Page *page = reply->page;
    Table *table = &page_table(page, &entry_rows)->table;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const Command *syntax = &kinds[i].syntax;
        Entry entry = {syntax->name + strlen(PREFIX), command_usage(syntax, &page->arena),
                       syntax->help};
        table_add(table, (Row){.key = i, .data = page_keep(page, &entry)});
        line_format(&reply->summary, ROLE_TEXT, "%s%s %s", i ? "; " : "Recipes: ", entry.name,
                    syntax->arguments);
    }
}

typedef struct {
    const char *text;
} FileLine;

static const Column line_columns[] = {{"line", "", ESSENTIAL, FORMAT_TEXT, FIELD(FileLine, text)}};
static const RowType line_rows = {"line", COLUMNS(line_columns)};

static void add_lines(Page *page, Table *table, const char *text)
{
    for (char *rest = string_trim(arena_string(&page->arena, text)); rest;) {
        FileLine line = {strsep(&rest, "\n")};
        table_add(table, (Row){.key = table->rows.count, .data = page_keep(page, &line)});
    }
}

static const char *destination(const RecipeFile *file, Arena *arena)
{
    if (!file->targets.count)
        return "a map file";
    const char *first = strcmp(file->targets.at[0], "*") ? file->targets.at[0] : "every machine";
    return file->targets.count > 1
               ? arena_format(arena, "on %s and %zu more", first, file->targets.count - 1)
               : arena_format(arena, "on %s", first);
}

static void show_recipe(const Recipe *recipe, Reply *reply)
{
    Page *page = reply->page;
    Arena *arena = &page->arena;
    json_t *files = json_array();
    Table *table = &page_table(page, &line_rows)->table;
    table->untitled = true;
    vec_each(file, &recipe->files) {
        add_lines(page, table,
                  arena_format(arena, "#### %s, %s\n%s", file->name, destination(file, arena),
                               file->text));
        add_lines(page, table, "");
        json_array_append_new(files,
                              json_pack("{so so so}", "name", json_text(file->name), "on",
                                        json_texts(&file->targets), "text", json_text(file->text)));
    }
    vec_each(guard, &recipe->guards)
        add_lines(page, table, arena_format(arena, "guard %s", *guard));
    page->document = json_pack("{sososo}", "files", files, "guards", json_texts(&recipe->guards),
                               "notes", json_texts(&recipe->notes));
    const char *summary = arena_format(arena, "Staged %s and %s; plan shows what they do.",
                                       format_count(arena, recipe->files.count, "file"),
                                       format_count(arena, recipe->guards.count, "guard"));
    line_add(page_text(page), ROLE_TEXT, summary);
    line_format(&reply->summary, ROLE_TEXT, "%s To read them: staged", summary);
    vec_each(note, &recipe->notes) {
        line_format(page_more(page), ROLE_WARNING, "Note: %s", *note);
        line_format(&reply->summary, ROLE_WARNING, "  ! %s", *note);
    }
}

static bool stage_recipe(Desk *desk, const char *line, Reply *reply, Error *error)
{
    Query words = {0};
    Recipe recipe = {.pool = desk_edited_pool(desk)};
    const Kind *kind = parse_kind(line, &words, error);
    bool ok = kind && kind->write(&recipe, &words, error) &&
              session_stage_recipe(desk->session, &recipe, error);
    if (ok)
        show_recipe(&recipe, reply);
    recipe_free(&recipe);
    query_free(&words);
    return ok;
}

bool run_recipe(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    reply->page = page_create(&(Query){.medium = query->medium}, NULL);
    if (!query->arguments.count)
        list_kinds(reply);
    else if (!stage_recipe(desk, query_argument(query, 0), reply, error))
        return false;
    return page_finish(reply->page, NULL, error);
}
