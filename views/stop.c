#include "views/stop.h"

#include <float.h>
#include <math.h>

#include "core/base/hash.h"
#include "core/plan/trace.h"
#include "views/events.h"
#include "views/format.h"
#include "views/views.h"

enum { CANDIDATES_LISTED = 50 };

// A candidate, a rejected slot, or all the slots that were rejected for one reason.
typedef struct {
    const char *slot, *preempts, *reason, *clause;
    double place, pre_job_rank, job_rank, post_job_rank, preemption_rank;
    size_t count;
    bool chosen;
} SlotRow;

typedef struct {
    const char *name;
    GroupFigures figures;
    bool current;
} AllocationRow;

static void show_slot(const Cell *cell, Line *line)
{
    const SlotRow *row = cell->data;
    line_add(line, row->chosen ? ROLE_GOOD : ROLE_TEXT, format_host(cell->arena, row->slot));
    line_add(line, ROLE_GOOD, row->chosen ? " ◂" : "");
}

static void show_reason(const Cell *cell, Line *line)
{
    const SlotRow *row = cell->data;
    line_add(line, ROLE_WARNING, row->reason);
    if (row->clause)
        line_format(line, ROLE_MUTED, ": %s", row->clause);
}

static void show_outcome(const Cell *cell, Line *line)
{
    const SlotRow *row = cell->data;
    if (row->reason)
        show_reason(cell, line);
    else if (row->preempts)
        line_format(line, ROLE_BAD, "evicts: %s", row->preempts);
    else
        line_add(line, ROLE_GOOD, "free");
}

static const Column slot_columns[] = {
    {"place", "#", ESSENTIAL, FORMAT_AMOUNT, FIELD(SlotRow, place), .role = ROLE_MUTED},
    {"slot", "SLOT", ESSENTIAL, FORMAT_HOST, FIELD(SlotRow, slot), .show = show_slot},
    {"chosen", "CHOSEN", HIDDEN, FORMAT_TEXT, FIELD(SlotRow, chosen)},
    {"pre_job_rank", "PRE-JOB", USEFUL, FORMAT_AMOUNT, FIELD(SlotRow, pre_job_rank)},
    {"job_rank", "JOB", USEFUL, FORMAT_AMOUNT, FIELD(SlotRow, job_rank)},
    {"post_job_rank", "POST", USEFUL, FORMAT_AMOUNT, FIELD(SlotRow, post_job_rank)},
    {"preemption_rank", "PREEMPT", USEFUL, FORMAT_AMOUNT, FIELD(SlotRow, preemption_rank)},
    {"preempts", "EVICTS BY", HIDDEN, FORMAT_TEXT, FIELD(SlotRow, preempts)},
    {"reason", "", ESSENTIAL, FORMAT_TEXT, FIELD(SlotRow, reason), .show = show_outcome, .snug = 8},
    {"clause", "CLAUSE", HIDDEN, FORMAT_TEXT, FIELD(SlotRow, clause)},
};

static const Column rejection_columns[] = {
    {"slots", "SLOTS", ESSENTIAL, FORMAT_AMOUNT, FIELD(SlotRow, count)},
    {"reason", "REJECTED BECAUSE", ESSENTIAL, FORMAT_TEXT, FIELD(SlotRow, reason),
     .show = show_reason, .snug = 70},
    {"clause", "CLAUSE", HIDDEN, FORMAT_TEXT, FIELD(SlotRow, clause)},
    {"example", "SUCH AS", EXTRA, FORMAT_HOST, FIELD(SlotRow, slot), .role = ROLE_MUTED},
};

static void show_group(const Cell *cell, Line *line)
{
    const AllocationRow *row = cell->data;
    line_add(line, row->current ? ROLE_TITLE : ROLE_TEXT, row->name);
    line_add(line, ROLE_TITLE, row->current ? " ◂" : "");
}

static const Column allocation_columns[] = {
    {"group", "GROUP", ESSENTIAL, FORMAT_TEXT, FIELD(AllocationRow, name), .show = show_group},
    {"quota", "QUOTA", ESSENTIAL, FORMAT_AMOUNT, FIELD(AllocationRow, figures.quota)},
    {"demand", "DEMAND", ESSENTIAL, FORMAT_AMOUNT, FIELD(AllocationRow, figures.demand)},
    {"allocated", "ALLOCATED", ESSENTIAL, FORMAT_AMOUNT, FIELD(AllocationRow, figures.allocated)},
    {"in_use", "IN USE", ESSENTIAL, FORMAT_AMOUNT, FIELD(AllocationRow, figures.in_use)},
};

static const char *slot_command(const Cell *cell, Action action)
{
    const char *slot = quote_word(cell->arena, ((const SlotRow *)cell->data)->slot);
    return action == ACTION_OPEN || action == ACTION_AD ? arena_format(cell->arena, "ad %s", slot)
                                                        : NULL;
}

static const char *slot_note(const Cell *cell)
{
    const SlotRow *row = cell->data;
    return row->clause ? arena_format(cell->arena, "%s: %s", row->reason, row->clause)
                       : row->reason;
}

static const RowType slot_rows = {"slot", COLUMNS(slot_columns), .command = slot_command,
                                  .note = slot_note};
static const RowType rejection_rows = {"reason", COLUMNS(rejection_columns)};
static const RowType allocation_rows = {"group", COLUMNS(allocation_columns)};

static double rank_or_nan(double rank)
{
    return rank <= -FLT_MAX ? NAN : rank;
}

static void add_candidates(Page *page, Table *table, const Event *event, const Inspection *seen,
                           size_t most)
{
    for (size_t i = 0; i < seen->candidates.count && i < most; i++) {
        const RankedSlot *ranked = &seen->candidates.at[i];
        SlotRow row = {
            .slot = slot_key_name(ranked->slot, &page->arena),
            .preempts = ranked->preempts ? cause_name(ranked->preempts) : NULL,
            .place = (double)i + 1,
            .pre_job_rank = rank_or_nan(ranked->pre_job_rank),
            .job_rank = rank_or_nan(ranked->job_rank),
            .post_job_rank = rank_or_nan(ranked->post_job_rank),
            .preemption_rank = rank_or_nan(ranked->preemption_rank),
            .chosen = ranked->slot.top_name == event->slot.top_name &&
                      ranked->slot.child_number == event->slot.child_number,
        };
        table_add(table, (Row){.key = hash_string(row.slot), .data = page_keep(page, &row)});
    }
}

static SlotRow rejected_row(Page *page, const RejectedSlot *rejected)
{
    SlotRow row = {slot_key_name(rejected->slot, &page->arena),
                   .reason = block_text(rejected->block)};
    row.place = row.pre_job_rank = row.job_rank = row.post_job_rank = row.preemption_rank = NAN;
    if (rejected->clause) {
        Text clause = {0};
        expr_unparse(rejected->clause, &clause);
        row.clause = text_finish(&clause, &page->arena);
    }
    return row;
}

static int compare_rejections(const void *left, const void *right)
{
    const SlotRow *a = ((const Row *)left)->data, *b = ((const Row *)right)->data;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->slot, b->slot);
}

static void add_rejections(Page *page, const Inspection *seen)
{
    Part *part = page_table(page, &rejection_rows);
    Map rows = {0};
    part->key = "rejected";
    vec_each(rejected, &seen->rejected) {
        uint64_t key =
            hash_mix(rejected->block, rejected->clause ? expr_hash(rejected->clause) : 0);
        MapEntry *entry = map_insert(&rows, key, NULL);
        if (!entry->pointer) {
            SlotRow row = rejected_row(page, rejected);
            entry->pointer = page_keep(page, &row);
            table_add(&part->table, (Row){.key = key, .data = entry->pointer});
        }
        ((SlotRow *)entry->pointer)->count++;
    }
    vec_sort(&part->table.rows, compare_rejections);
    map_free(&rows);
}

static void add_slots(Page *page, const Event *event, const Inspection *seen, bool each_slot)
{
    Part *part = page_table(page, &slot_rows);
    part->key = each_slot ? "slots" : "candidates";
    add_candidates(page, &part->table, event, seen, each_slot ? SIZE_MAX : CANDIDATES_LISTED);
    if (!each_slot) {
        add_rejections(page, seen);
        return;
    }
    page->table = &part->table;
    part->table.empty = "Slots are weighed only at a match or a rejection.";
    vec_each(rejected, &seen->rejected) {
        SlotRow row = rejected_row(page, rejected);
        table_add(&part->table, (Row){.key = hash_string(row.slot), .data = page_keep(page, &row)});
    }
}

// The group whose turn it is comes first, since a small screen shows only a few.
static void add_allocation(Page *page, const Event *event, const Inspection *seen,
                           const NegotiatorPolicy *negotiator)
{
    Part *part = page_table(page, &allocation_rows);
    part->key = "allocation";
    for (int current = 1; current >= 0 && seen->groups.count > 1; current--) {
        for (size_t id = 0; id < seen->groups.count; id++) {
            AllocationRow row = {negotiator->groups[id].name, seen->groups.at[id], current};
            bool wanted = row.figures.quota > 0 || row.figures.demand > 0;
            if (wanted && current == (event->group && !strcmp(event->group, row.name)))
                table_add(&part->table, (Row){.key = id, .data = page_keep(page, &row)});
        }
    }
}

// The submitter's turn that a match or a rejection is part of, or NULL.
static const Event *turn_of(const Events *trace, size_t index)
{
    for (const Event *event = &trace->at[index];; event--) {
        if (event->kind == EVENT_SUBMITTER)
            return event;
        if (event == trace->at || (event->kind != EVENT_MATCH && event->kind != EVENT_REJECT))
            return NULL;
    }
}

static void add_share(Page *page, const Event *event, const Event *turn)
{
    Arena *arena = &page->arena;
    Line *line = page_more(page);
    line_format(line, ROLE_TEXT, "%s has priority %s and a %s%% share; ",
                format_user(arena, turn->submitter), format_amount(arena, turn->priority),
                format_amount(arena, turn->share * 100));
    line_format(line, ROLE_KEY, "%s left", format_amount(arena, event->limit));
    line_format(line, ROLE_TEXT, " of %s in spin %d.", format_amount(arena, turn->limit),
                turn->round);
    if (page->document)
        json_object_set_new(page->document, "turn",
                            json_pack("{so sf sf sf sf si}", "submitter",
                                      json_text(turn->submitter), "priority", turn->priority,
                                      "share", turn->share, "limit", turn->limit, "left",
                                      event->limit, "spin", turn->round));
}

void stop_describe(Page *page, const Events *trace, size_t index, Engine *engine, bool each_slot)
{
    const Event *event = &trace->at[index], *turn = turn_of(trace, index);

    Line *title = page_text(page);
    line_format(title, ROLE_TITLE, "#%zu, cycle %d: ", index + 1, event->cycle);
    line_add(title, ROLE_TEXT, events_sentence(event, &page->arena));
    if (turn)
        add_share(page, event, turn);
    Inspection seen = engine_inspect(engine, event);
    add_slots(page, event, &seen, each_slot);
    add_allocation(page, event, &seen, engine_pool(engine)->policy->negotiator);
    inspection_free(&seen);
}

typedef struct {
    Page *page;
    const Events *trace;
    size_t index;
    bool each_slot;
} Visit;

static void describe(void *context, const Event *event, Engine *engine)
{
    (void)event;
    const Visit *visit = context;
    stop_describe(visit->page, visit->trace, visit->index, engine, visit->each_slot);
}

bool stop_visit(Page *page, const Desk *desk, size_t index, bool each_slot, Error *error)
{
    Visit visit = {page, &desk->trace, index, each_slot};
    return trace_visit(desk->session->pool, &desk->session->staged, index, describe, &visit, error);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const Events *trace = desk_trace(desk, query_cycles(&page->query), error);
    size_t number = strtoul(query_argument(&page->query, 0), NULL, 10);
    if (!trace)
        return false;
    if (number > trace->count)
        return fail(error, "the plan has only %s",
                    format_count(&page->arena, trace->count, "decision"));
    if (page->query.medium == MEDIUM_JSON)
        page->document = json_pack("{sI ss}", "number", (json_int_t)number, "kind",
                                   event_kind_name(trace->at[number - 1].kind));
    return stop_visit(page, desk, number - 1, true, error);
}

const View decision_view = {"decision", .build = build, .previews = true};
