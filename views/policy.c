// Each daemon's knobs: `config` has those that are set, and `policy` the defaults too.
#include <fnmatch.h>
#include <strings.h>

#include "core/base/hash.h"
#include "core/config/knob.h"
#include "views/format.h"
#include "views/views.h"
#include "views/vocabulary.h"

enum { MOST_SHOWN = 64 << 20, MOST_WORK = 256 << 20 };

// What some hosts of one kind have in common.
typedef struct {
    Daemon daemon;
    const char *name, *value, *raw, *source, *origin, *staged, *fallback, *help;
    const char *where, *target;
    bool set, changed;
    Strings hosts;
} KnobRow;

// Hosts that share a config, before and after the staged edits.
typedef struct {
    Daemon daemon;
    const Config *config, *edited;
    Strings hosts;
} Cohort;

typedef struct {
    Page *page;
    const char *pattern;
    bool with_defaults, alone;
    Vec(Cohort) cohorts;
    Map cohort_ids, row_of;
    Vec(KnobRow *) rows;
    size_t shown, work; // bytes of all the values; steps to expand those of one cohort
    Arena scratch;
} Listing;

static Value daemon_value(const Cell *cell)
{
    return value_string(daemon_name(((const KnobRow *)cell->data)->daemon));
}

static void show_name(const Cell *cell, Line *line)
{
    const KnobRow *row = cell->data;
    line_add(line, row->changed ? ROLE_STAGED : row->set ? ROLE_TEXT : ROLE_MUTED, row->name);
}

static void show_value(const Cell *cell, Line *line)
{
    enum { LONGEST_BEFORE = 12 };
    const KnobRow *row = cell->data;
    if (!row->changed || (row->value && strlen(row->value) <= LONGEST_BEFORE))
        line_add(line, row->set ? ROLE_TEXT : ROLE_MUTED, row->value);
    if (row->changed)
        line_format(line, ROLE_STAGED, "%s→ %s", line->count ? " " : "",
                    row->staged ? row->staged : "(unset)");
}

static void show_source(const Cell *cell, Line *line)
{
    line_add(line, ROLE_MUTED, ((const KnobRow *)cell->data)->origin);
}

static const Column columns[] = {
    {"name", "KNOB", ESSENTIAL, FORMAT_TEXT, FIELD(KnobRow, name), .show = show_name, .snug = 28},
    {"value", "VALUE", ESSENTIAL, FORMAT_TEXT, FIELD(KnobRow, value), .show = show_value,
     .snug = 16},
    {"raw", "RAW", HIDDEN, FORMAT_TEXT, FIELD(KnobRow, raw)},
    {"staged", "STAGED", HIDDEN, FORMAT_TEXT, FIELD(KnobRow, staged)},
    {"daemon", "DAEMON", HIDDEN, FORMAT_TEXT, .value = daemon_value},
    {"on", "ON", ESSENTIAL, FORMAT_HOST, FIELD(KnobRow, where), .snug = 12},
    {"source", "FROM", USEFUL, FORMAT_TEXT, FIELD(KnobRow, source), .show = show_source,
     .snug = 14},
    {"default", "DEFAULT", EXTRA, FORMAT_TEXT, FIELD(KnobRow, fallback), .role = ROLE_MUTED,
     .snug = 12},
    {"help", "MEANING", EXTRA, FORMAT_TEXT, FIELD(KnobRow, help), .role = ROLE_MUTED, .snug = 90},
};

static const char *command(const Cell *cell, Action action)
{
    const KnobRow *row = cell->data;
    const char *raw = row->changed ? row->staged : row->raw;
    return command_on_knob(cell->arena, action == ACTION_OPEN ? ACTION_EDIT : action, row->target,
                           row->name, raw ? raw : "");
}

static const char *note(const Cell *cell)
{
    const KnobRow *row = cell->data;
    if (!row->help)
        return arena_format(cell->arena, "No daemon's scheduling reads %s itself.", row->name);
    return arena_format(cell->arena, "%s: %s Default: %s.%s%s", row->name, row->help,
                        row->fallback ? row->fallback : "none", row->set ? " Set in " : "",
                        row->set ? row->origin : "");
}

static const RowType knob_rows = {"knob", COLUMNS(columns), .command = command, .note = note};

static void add_host(Listing *listing, Daemon daemon, const char *host, const DaemonPolicy *policy,
                     const DaemonPolicy *edited)
{
    uint64_t key = hash_mix(hash_mix(daemon, (uintptr_t)policy->config), (uintptr_t)edited->config);
    uint32_t id = map_number(&listing->cohort_ids, key);
    if (id == listing->cohorts.count)
        vec_push(&listing->cohorts, (Cohort){daemon, policy->config, .edited = edited->config});
    vec_push(&listing->cohorts.at[id].hosts, host);
}

static void find_cohorts(Listing *listing, const Pool *pool, const Policy *edited)
{
    const Policy *policy = pool->policy;
    add_host(listing, DAEMON_NEGOTIATOR, "negotiator", &policy->negotiator->daemon,
             &edited->negotiator->daemon);
    if (listing->alone)
        return;
    for (Id id = 0; id < policy->schedds.count; id++)
        add_host(listing, DAEMON_SCHEDD, pool->schedds.at[id].name, &policy->schedds.at[id]->daemon,
                 &edited->schedds.at[id]->daemon);
    for (Id id = 0; id < policy->startds.count; id++)
        add_host(listing, DAEMON_STARTD, pool->machines.at[id].name,
                 &policy->startds.at[id]->daemon, &edited->startds.at[id]->daemon);
}

static const char *place(Arena *arena, const Macro *macro, bool brief)
{
    if (!macro || !macro->file)
        return macro ? "default" : NULL;
    const char *slash = brief ? strrchr(macro->file, '/') : NULL,
               *file = slash ? slash + 1 : macro->file;
    return macro->line ? arena_format(arena, "%s:%d", file, macro->line)
                       : arena_string(arena, file);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_mix(hash, text ? hash_string(text) : 0);
}

static const char *expand(Listing *listing, const Config *config, Daemon daemon, const Macro *macro)
{
    MacroSource source = config_source(config, daemon);
    source.tally = &listing->work;
    char *value = (char *)macro_expand(&source, macro->raw, &listing->scratch, NULL);
    return value && *(value = string_trim(value)) ? value : NULL;
}

static bool is_too_large(const Listing *listing)
{
    return listing->shown > MOST_SHOWN || listing->work > MOST_WORK;
}

// The value is in the scratch arena.
static KnobRow describe_knob(Listing *listing, const Cohort *cohort, const char *name)
{
    Page *page = listing->page;
    Daemon daemon = listing->alone ? DAEMON_NONE : cohort->daemon;
    const Macro *macro = config_find(cohort->config, daemon, name);
    const Macro *edited = config_find(cohort->edited, daemon, name);
    const Knob *knob = knob_find(name);
    KnobRow row = {
        .daemon = cohort->daemon,
        .name = page_string(page, name),
        .value = macro ? expand(listing, cohort->config, daemon, macro) : NULL,
        .raw = macro ? page_string(page, macro->raw) : NULL,
        .source = place(&page->arena, macro, false),
        .origin = place(&page->arena, macro, true),
        .fallback = knob ? knob->fallback : NULL,
        .help = knob ? knob->help : NULL,
        .set = macro && macro->file,
        .changed = !string_same(macro ? macro->raw : NULL, edited ? edited->raw : NULL),
    };
    row.staged = row.changed && edited ? page_string(page, edited->raw) : NULL;
    return row;
}

static void add_knob(Listing *listing, const Cohort *cohort, const char *name, Map *seen)
{
    uint64_t key = hash_nocase(name, strlen(name));
    bool is_new;
    map_insert(seen, key, &is_new);
    if (!is_new || is_too_large(listing) ||
        (listing->pattern && fnmatch(listing->pattern, name, FNM_CASEFOLD) != 0))
        return;
    KnobRow row = describe_knob(listing, cohort, name);
    key =
        hash_text(hash_text(hash_text(hash_mix(key, row.daemon), row.raw), row.value), row.staged);
    MapEntry *entry = map_insert(&listing->row_of, key, NULL);
    if (!entry->pointer) {
        listing->shown += row.value ? strlen(row.value) : 0;
        row.value = page_string(listing->page, row.value);
        entry->pointer = page_keep(listing->page, &row);
        vec_push(&listing->rows, (KnobRow *)entry->pointer);
    }
    arena_clear(&listing->scratch);
    KnobRow *shared = entry->pointer;
    if (!string_same(shared->source, row.source))
        shared->origin = "several files";
    vec_each(host, &cohort->hosts)
        vec_push(&shared->hosts, *host);
}

static void add_cohort(Listing *listing, const Cohort *cohort)
{
    Map seen = {0};
    Macros macros = {0};
    listing->work = 0;
    config_macros(cohort->config, &macros);
    if (cohort->edited != cohort->config)
        config_macros(cohort->edited, &macros);
    vec_each(macro, &macros)
        add_knob(listing, cohort, (*macro)->name, &seen);
    size_t count;
    const Knob *knobs = knob_table(&count);
    for (size_t i = 0; i < count && listing->with_defaults; i++)
        if (!strchr(knobs[i].name, '*') && (listing->alone || knobs[i].readers & cohort->daemon))
            add_knob(listing, cohort, knobs[i].name, &seen);
    vec_free(&macros);
    map_free(&seen);
}

// A glob if one names just these machines, else a list of them.
static const char *machines_target(const Pool *pool, const Strings *hosts, Arena *arena)
{
    Text text = {0};
    const char *first = hosts->at[0];
    size_t common = strlen(first), matched = 0;
    vec_each(host, hosts) {
        while (strncmp(*host, first, common) != 0)
            common--;
        text_format(&text, "%s%s", text.length ? "," : "", *host);
    }
    vec_each(machine, &pool->machines)
        matched += !strncmp(machine->name, first, common);
    const char *list = text_finish(&text, arena);
    return hosts->count > 1 && matched == hosts->count
               ? arena_format(arena, "%.*s*", (int)common, first)
               : list;
}

static void name_hosts(KnobRow *row, const Pool *pool, Arena *arena)
{
    size_t count = row->hosts.count;
    bool every_schedd = row->daemon == DAEMON_SCHEDD && count == pool->schedds.count;
    row->target = every_schedd ? "schedd" : machines_target(pool, &row->hosts, arena);
    if (every_schedd || count == 1)
        row->where = row->target;
    else
        row->where =
            format_count(arena, count, row->daemon == DAEMON_SCHEDD ? "schedd" : "machine");
}

// What is set comes before the defaults, and knobs that bear on scheduling before other macros.
static int compare_knobs(const void *left, const void *right)
{
    const KnobRow *a = *(KnobRow *const *)left, *b = *(KnobRow *const *)right;
    int order = COMPARE(b->set, a->set);
    order = order ? order : COMPARE(!a->help, !b->help);
    order = order ? order : COMPARE(a->daemon, b->daemon);
    order = order ? order : strcasecmp(a->name, b->name);
    return order ? order : strverscmp(a->hosts.at[0], b->hosts.at[0]);
}

static bool no_such_knob(Page *page, const Desk *desk, const char *name, Error *error)
{
    Strings knobs = {0};
    vocabulary_knobs(desk_edited_pool(desk), &page->arena, &knobs);
    error_set(error, "%s is not set%s", name,
              knob_find(name) ? "" : suggest_nearest(&page->arena, name, &knobs));
    vec_free(&knobs);
    return false;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Pool *pool = page->model->pool;
    Table *table = &page_table(page, &knob_rows)->table;
    Listing listing = {page, query_argument(&page->query, 0),
                       .alone = desk->session->source.kind == SOURCE_CONFIG};
    listing.with_defaults =
        page->query.view == &policy_view || (listing.pattern && !strchr(listing.pattern, '*'));
    find_cohorts(&listing, pool, desk_edited_pool(desk)->policy);
    vec_each(cohort, &listing.cohorts) {
        if (!is_too_large(&listing))
            add_cohort(&listing, cohort);
        vec_free(&cohort->hosts);
    }
    vec_sort(&listing.rows, compare_knobs);
    vec_each(each, &listing.rows) {
        KnobRow *row = *each;
        name_hosts(row, pool, &page->arena);
        table_add(table,
                  (Row){.key = hash_text(hash_string(row->name), row->hosts.at[0]), .data = row});
        vec_free(&row->hosts);
    }
    vec_free(&listing.rows);
    vec_free(&listing.cohorts);
    map_free(&listing.cohort_ids);
    map_free(&listing.row_of);
    arena_free(&listing.scratch);
    if (is_too_large(&listing))
        return fail(error,
                    "the values take more than the limit of %d MiB, or too many steps, to expand; "
                    "name a knob",
                    MOST_SHOWN >> 20);
    table->empty = "The config sets nothing.";
    return table->rows.count || !listing.pattern ||
           no_such_knob(page, desk, listing.pattern, error);
}

const View policy_view = {"policy", .build = build, .modest = true};
const View config_view = {"config", .build = build, .modest = true};
