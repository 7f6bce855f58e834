#include "views/stop.h"

#include <float.h>
#include <math.h>

#include "core/base/hash.h"
#include "core/sched/inspect.h"
#include "views/events.h"
#include "views/format.h"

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

typedef Vec(SlotRow) SlotRows;
typedef Vec(AllocationRow) AllocationRows;

struct Stop {
    SlotRows slots, rejections;
    AllocationRows allocation;
    bool each_slot;
};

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
    const char *slot = quote_argument(cell->arena, ((const SlotRow *)cell->data)->slot);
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

static void take_candidates(const Event *event, const Inspection *seen, size_t most, SlotRows *rows,
                            Arena *arena)
{
    for (size_t i = 0; i < seen->candidates.count && i < most; i++) {
        const RankedSlot *ranked = &seen->candidates.at[i];
        vec_push(rows, (SlotRow){
                           .slot = slot_key_name(ranked->slot, arena),
                           .preempts = ranked->preempts ? cause_name(ranked->preempts) : NULL,
                           .place = (double)i + 1,
                           .pre_job_rank = rank_or_nan(ranked->pre_job_rank),
                           .job_rank = rank_or_nan(ranked->job_rank),
                           .post_job_rank = rank_or_nan(ranked->post_job_rank),
                           .preemption_rank = rank_or_nan(ranked->preemption_rank),
                           .chosen = ranked->slot.top_name == event->slot.top_name &&
                                     ranked->slot.child_number == event->slot.child_number,
                       });
    }
}

static SlotRow rejected_row(const RejectedSlot *rejected, Arena *arena)
{
    SlotRow row = {slot_key_name(rejected->slot, arena), .reason = block_text(rejected->block)};
    row.place = row.pre_job_rank = row.job_rank = row.post_job_rank = row.preemption_rank = NAN;
    if (rejected->clause) {
        Text clause = {0};
        expr_unparse(rejected->clause, &clause);
        row.clause = text_finish(&clause, arena);
    }
    return row;
}

static int compare_rejections(const void *left, const void *right)
{
    const SlotRow *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->slot, b->slot);
}

static void take_rejections(const Inspection *seen, SlotRows *rows, Arena *arena)
{
    Map places = {0};
    vec_each(rejected, &seen->rejected) {
        uint64_t clause = rejected->clause ? expr_hash(rejected->clause) : 0;
        size_t place = map_number(&places, hash_mix(rejected->block, clause));
        if (place >= rows->count)
            vec_push(rows, rejected_row(rejected, arena));
        rows->at[place].count++;
    }
    vec_sort(rows, compare_rejections);
    map_free(&places);
}

// The group whose turn it is comes first, since a small screen shows only a few.
static void take_allocation(const Event *event, const Inspection *seen,
                            const NegotiatorPolicy *negotiator, AllocationRows *rows)
{
    for (int current = 1; current >= 0 && seen->groups.count > 1; current--) {
        for (size_t id = 0; id < seen->groups.count; id++) {
            AllocationRow row = {negotiator->groups[id].name, seen->groups.at[id], current};
            bool wanted = row.figures.quota > 0 || row.figures.demand > 0;
            if (wanted && current == (event->group && !strcmp(event->group, row.name)))
                vec_push(rows, row);
        }
    }
}

// Frees `rows`, and gives their copy.
static void *move_to_arena(void *rows, size_t count, size_t size, Arena *arena)
{
    void *copy = arena_copy(arena, rows, count, size);
    free(rows);
    return copy;
}

#define SETTLE(rows, arena) \
    ((rows).at = move_to_arena((rows).at, (rows).count, sizeof *(rows).at, arena))

const Stop *stop_take(Engine *engine, const Event *event, bool each_slot, Arena *arena)
{
    Stop stop = {.each_slot = each_slot};
    Inspection seen = engine_inspect(engine, event);
    take_candidates(event, &seen, each_slot ? SIZE_MAX : CANDIDATES_LISTED, &stop.slots, arena);
    for (size_t i = 0; each_slot && i < seen.rejected.count; i++)
        vec_push(&stop.slots, rejected_row(&seen.rejected.at[i], arena));
    if (!each_slot)
        take_rejections(&seen, &stop.rejections, arena);
    take_allocation(event, &seen, engine_pool(engine)->policy->negotiator, &stop.allocation);
    inspection_free(&seen);
    SETTLE(stop.slots, arena);
    SETTLE(stop.rejections, arena);
    SETTLE(stop.allocation, arena);
    return arena_copy(arena, &stop, 1, sizeof stop);
}

static Table *add_slots(Page *page, const RowType *type, const char *key, const SlotRows *rows)
{
    Part *part = page_table(page, type);
    part->key = key;
    vec_each(row, rows) {
        SlotRow *copy = page_keep(page, row);
        copy->slot = page_string(page, row->slot);
        copy->clause = page_string(page, row->clause);
        table_add(&part->table, (Row){.key = hash_string(row->slot), .data = copy});
    }
    return &part->table;
}

static void add_allocation(Page *page, const AllocationRows *rows)
{
    Part *part = page_table(page, &allocation_rows);
    part->key = "allocation";
    vec_each(row, rows)
        table_add(&part->table, (Row){.key = hash_string(row->name), .data = page_keep(page, row)});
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

void stop_show(Page *page, const Events *trace, size_t index, const Stop *stop)
{
    const Event *event = &trace->at[index], *turn = turn_of(trace, index);

    Line *title = page_text(page);
    line_format(title, ROLE_TITLE, "#%zu, cycle %d: ", index + 1, event->cycle);
    line_add(title, ROLE_TEXT, events_sentence(event, &page->arena));
    if (turn)
        add_share(page, event, turn);
    if (stop->each_slot) {
        page->table = add_slots(page, &slot_rows, "slots", &stop->slots);
        page->table->empty = "Slots are weighed only at a match or a rejection.";
    } else {
        add_slots(page, &slot_rows, "candidates", &stop->slots);
        add_slots(page, &rejection_rows, "rejected", &stop->rejections);
    }
    add_allocation(page, &stop->allocation);
}
