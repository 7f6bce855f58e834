// Mistakes in the policy, staged or in force.
#include "views/lint.h"

#include "core/base/hash.h"
#include "core/plan/lint.h"
#include "views/format.h"
#include "views/views.h"

enum { MOST_LINES_IN_PLAN = 3 };

static const Role roles[LINT_SEVERITY_COUNT] = {ROLE_BAD, ROLE_WARNING, ROLE_MUTED};

static const char *place_of(const Finding *finding, bool whole_path, Arena *arena)
{
    if (!finding->file)
        return finding->where;
    const char *file = whole_path ? finding->file : path_base(finding->file);
    return finding->line ? arena_format(arena, "%s:%d", file, finding->line) : file;
}

static Value severity_value(const Cell *cell)
{
    return value_string(severity_name(((const Finding *)cell->data)->severity));
}

static void show_severity(const Cell *cell, Line *line)
{
    const Finding *finding = cell->data;
    line_add(line, roles[finding->severity], severity_name(finding->severity));
    line_add(line, ROLE_STAGED, finding->staged ? " new" : "");
}

static Value line_value(const Cell *cell)
{
    int line = ((const Finding *)cell->data)->line;
    return line ? value_integer(line) : value_undefined();
}

static void show_place(const Cell *cell, Line *line)
{
    if (((const Finding *)cell->data)->file)
        line_add(line, ROLE_MUTED, place_of(cell->data, false, cell->arena));
}

static const Column columns[] = {
    {"severity", "SEVERITY", ESSENTIAL, FORMAT_TEXT, .value = severity_value,
     .show = show_severity},
    {"rule", "RULE", EXTRA, FORMAT_TEXT, FIELD(Finding, rule), .role = ROLE_MUTED},
    {"file", "AT", USEFUL, FORMAT_TEXT, FIELD(Finding, file), .show = show_place},
    {"line", "LINE", HIDDEN, FORMAT_AMOUNT, .value = line_value},
    {"on", "ON", EXTRA, FORMAT_HOST, FIELD(Finding, where), .role = ROLE_MUTED},
    {"problem", "PROBLEM", ESSENTIAL, FORMAT_TEXT, FIELD(Finding, problem)},
    {"consequence", "CONSEQUENCE", HIDDEN, FORMAT_TEXT, FIELD(Finding, consequence)},
    {"fix", "FIX", HIDDEN, FORMAT_TEXT, FIELD(Finding, fix)},
    {"staged", "STAGED", HIDDEN, FORMAT_TEXT, FIELD(Finding, staged)},
};

static const RowType finding_rows = {"finding", COLUMNS(columns)};

static uint64_t key_of(const Finding *finding)
{
    return hash_mix(hash_string(finding->problem), (uint64_t)finding->line);
}

static Part *add_table(Page *page, const Findings *findings)
{
    Part *part = page_table(page, &finding_rows);
    vec_each(finding, &findings->list) {
        Finding *copy = page_keep(page, finding);
        const char **strings[] = {&copy->file, &copy->where, &copy->problem, &copy->fix};
        for (size_t i = 0; i < COUNT_OF(strings); i++)
            *strings[i] = page_string(page, *strings[i]);
        table_add(&part->table, (Row){.key = key_of(finding), .data = copy});
    }
    return part;
}

static void add_in_full(Page *page, const Finding *finding)
{
    Line *line = page_text(page);
    const char *place = place_of(finding, true, &page->arena);
    if (place)
        line_format(line, ROLE_MUTED, "%s: ", place);
    line_format(line, roles[finding->severity], "%s: ", severity_name(finding->severity));
    line_format(line, ROLE_TEXT, "%s", finding->problem);
    line_format(line, ROLE_MUTED, " [%s%s%s%s]", finding->rule, finding->where ? ", " : "",
                finding->where ? finding->where : "", finding->staged ? ", staged" : "");
    line_format(page_more(page), ROLE_TEXT, "    %s", finding->consequence);
    line_format(page_more(page), ROLE_GOOD, "    Fix: %s", finding->fix);
}

static void add_counts(const Findings *findings, Line *line)
{
    line_add(line, ROLE_GOOD, findings->list.count ? "" : "Lint finds nothing.");
    const char *before = "Lint finds ";
    for (Severity severity = 0; severity < LINT_SEVERITY_COUNT; severity++) {
        if (!findings->counts[severity])
            continue;
        line_add(line, ROLE_TEXT, before);
        line_add(line, roles[severity],
                 format_count(line->arena, findings->counts[severity], severity_name(severity)));
        before = ", ";
    }
    line_add(line, ROLE_TEXT, findings->list.count ? "." : "");
}

// The console shows a table, and the selected finding in full. Plain text has each in full.
static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    Findings findings = lint_run(desk->session->pool, desk->session->edited);
    bool in_full = page->query.medium == MEDIUM_TEXT && !page->query.options.count;
    add_counts(&findings, page_text(page));
    add_table(page, in_full ? &(Findings){0} : &findings);
    const Finding *selected = page->query.medium == MEDIUM_CONSOLE ? findings.list.at : NULL;
    vec_each(finding, &findings.list) {
        if (in_full)
            add_in_full(page, finding);
        else if (selected && key_of(finding) == page->query.focus)
            selected = finding;
    }
    if (selected)
        add_in_full(page, selected);
    page->failed_check = findings.counts[LINT_ERROR] > 0;
    findings_free(&findings);
    return true;
}

const View lint_view = {"lint", .build = build, .previews = true, .follows_selection = true};

// Notes are left to `lint`, unless the edits bring them about.
void lint_add_to_plan(Page *page, const Desk *desk)
{
    Findings findings = lint_run(desk->session->pool, desk->session->edited);
    if (page->document)
        add_table(page, &findings)->key = "lint";
    size_t lines = 0, most = page->query.medium == MEDIUM_CONSOLE ? MOST_LINES_IN_PLAN : SIZE_MAX;
    vec_each(finding, &findings.list) {
        if ((finding->severity == LINT_NOTE && !finding->staged) || lines++ >= most)
            continue;
        const char *place = place_of(finding, false, &page->arena);
        Line *line = page_more(page);
        line_format(line, roles[finding->severity], "Lint %s: ", severity_name(finding->severity));
        line_format(line, ROLE_TEXT, "%s", finding->problem);
        if (place)
            line_format(line, ROLE_MUTED, " (%s)", place);
    }
    if (lines > most)
        line_format(page_more(page), ROLE_MUTED, "Lint has %zu more; press L.", lines - most);
    findings_free(&findings);
}
