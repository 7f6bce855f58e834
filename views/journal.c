// Who applied what to a real pool, what was predicted, and how it turned out.
#include <math.h>
#include <time.h>

#include "core/source/journal.h"
#include "core/source/live.h"
#include "views/views.h"

typedef struct {
    int64_t number, time, evictions, starts;
    const char *user, *negotiator, *changes, *outcome, *cause;
    double undoes, agreed, missed;
} EntryRow;

static void show_date(const Cell *cell, Line *line)
{
    time_t time = ((const EntryRow *)cell->data)->time;
    struct tm parts = {0};
    char date[sizeof "-2147483648-12-31 23:59:59"] = "";
    if (localtime_r(&time, &parts))
        strftime(date, sizeof date, "%F %T", &parts);
    line_format(line, ROLE_TEXT, "%s", date);
}

static const Column columns[] = {
    {"apply", "APPLY", ESSENTIAL, FORMAT_AMOUNT, FIELD(EntryRow, number)},
    {"time", "TIME", USEFUL, FORMAT_CLOCK, FIELD(EntryRow, time), .show = show_date},
    {"user", "USER", USEFUL, FORMAT_TEXT, FIELD(EntryRow, user)},
    {"negotiator", "NEGOTIATOR", HIDDEN, FORMAT_HOST, FIELD(EntryRow, negotiator)},
    {"outcome", "OUTCOME", ESSENTIAL, FORMAT_TEXT, FIELD(EntryRow, outcome)},
    {"undoes", "UNDOES", EXTRA, FORMAT_SPARSE, FIELD(EntryRow, undoes)},
    {"evictions", "EVICTS", USEFUL, FORMAT_AMOUNT, FIELD(EntryRow, evictions)},
    {"starts", "STARTS", EXTRA, FORMAT_AMOUNT, FIELD(EntryRow, starts)},
    {"agreed", "AGREED", EXTRA, FORMAT_AMOUNT, FIELD(EntryRow, agreed)},
    {"missed", "MISSED", EXTRA, FORMAT_AMOUNT, FIELD(EntryRow, missed)},
    {"changes", "CHANGES", ESSENTIAL, FORMAT_TEXT, FIELD(EntryRow, changes)},
    {"cause", "CAUSE", EXTRA, FORMAT_TEXT, FIELD(EntryRow, cause)},
};

static const RowType entry_rows = {"apply", COLUMNS(columns)};

static void add_entry(Page *page, const JournalEntry *entry)
{
    EntryRow row = {entry->number,
                    entry->time,
                    entry->evictions,
                    entry->starts,
                    page_string(page, entry->user),
                    page_string(page, entry->negotiator),
                    page_string(page, entry->summary),
                    page_string(page, entry->outcome ? entry->outcome : "unfinished"),
                    page_string(page, entry->cause),
                    entry->undoes ? (double)entry->undoes : NAN,
                    entry->scored ? (double)entry->agreed : NAN,
                    entry->scored ? (double)entry->missed : NAN};
    table_add(page->table, (Row){.key = (uint64_t)entry->number, .data = page_keep(page, &row)});
}

static bool build(Page *page, Desk *desk, Error *error)
{
    if (desk->session->source.kind != SOURCE_POOL)
        return fail(error, "only a pool that is read through HTCondor's tools has a journal");
    Journal journal = {0};
    bool ok = journal_open(&journal, &desk->session->live->link, false, error);
    page_table(page, &entry_rows)->table.empty = "Nothing has been applied from this host.";
    for (size_t i = journal.entries.count; ok && i--;)
        add_entry(page, &journal.entries.at[i]);
    journal_close(&journal);
    return ok;
}

const View journal_view = {"journal", .build = build, .modest = true};
