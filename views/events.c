#include "views/events.h"

#include "core/base/hash.h"
#include "views/arrange.h"
#include "views/format.h"
#include "views/views.h"

static const Event *event_of(const Cell *cell)
{
    return &((const EventRow *)cell->data)->event;
}

static Value key_value(const Cell *cell, JobKey job)
{
    return value_of_text(job.schedd ? job_key_id(job, cell->arena) : NULL);
}

static Value job_value(const Cell *cell)
{
    return key_value(cell, event_of(cell)->job);
}

static Value by_value(const Cell *cell)
{
    return key_value(cell, event_of(cell)->other_job);
}

static Value slot_value(const Cell *cell)
{
    SlotKey slot = event_of(cell)->slot;
    return value_of_text(slot.top_name ? slot_key_name(slot, cell->arena) : NULL);
}

static Value kind_value(const Cell *cell)
{
    return value_string(event_kind_name(event_of(cell)->kind));
}

static void show_kind(const Cell *cell, Line *line)
{
    static const Role roles[EVENT_REMOVE + 1] = {
        [EVENT_CYCLE] = ROLE_TITLE,     [EVENT_GROUP] = ROLE_TITLE,
        [EVENT_MATCH] = ROLE_GOOD,      [EVENT_REJECT] = ROLE_WARNING,
        [EVENT_REFUSE] = ROLE_WARNING,  [EVENT_START] = ROLE_GOOD,
        [EVENT_RETIRE] = ROLE_WARNING,  [EVENT_EVICT] = ROLE_BAD,
        [EVENT_SUSPEND] = ROLE_WARNING, [EVENT_FINISH] = ROLE_MUTED,
        [EVENT_HOLD] = ROLE_BAD,        [EVENT_REMOVE] = ROLE_BAD,
    };
    line_add(line, roles[event_of(cell)->kind], event_kind_name(event_of(cell)->kind));
}

static Value reason_value(const Cell *cell)
{
    const Event *event = event_of(cell);
    if (event->block)
        return value_string(block_text(event->block));
    return value_of_text(event->cause ? cause_name(event->cause) : NULL);
}

static Value words_value(const Cell *cell, void (*describe)(const Event *, Text *))
{
    Text text = {0};
    describe(event_of(cell), &text);
    return value_string(text_finish(&text, cell->arena));
}

static Value text_value(const Cell *cell)
{
    return words_value(cell, event_describe);
}

// Cuts the domain from each place where `name` stands in the sentence.
static void shorten(char *sentence, const char *name, const char *brief)
{
    for (char *at = sentence; *brief && (at = strstr(at, name)); at += strlen(brief))
        memmove(at + strlen(brief), at + strlen(name), strlen(at + strlen(name)) + 1);
}

const char *events_sentence(const Event *event, Arena *arena)
{
    Text text = {0};
    event_describe(event, &text);
    char *sentence = text_finish(&text, arena);
    if (event->slot.machine)
        shorten(sentence, event->slot.machine, format_host(arena, event->slot.machine));
    if (event->submitter)
        shorten(sentence, event->submitter, format_user(arena, event->submitter));
    return sentence;
}

static void show_text(const Cell *cell, Line *line)
{
    line_add(line, ROLE_TEXT, events_sentence(event_of(cell), cell->arena));
}

static void show_user(const Cell *cell, Line *line)
{
    line_add(line, ROLE_TEXT,
             format_member(cell->arena, event_of(cell)->submitter, event_of(cell)->group));
}

static Value why_value(const Cell *cell)
{
    return words_value(cell, event_explain);
}

static void show_why(const Cell *cell, Line *line)
{
    line_add(line, ROLE_MUTED, ((const EventRow *)cell->data)->anyway ? "anyway, " : "");
    line_add(line, ROLE_TEXT, why_value(cell).string);
}

static void show_when(const Cell *cell, Line *line)
{
    const Event *event = event_of(cell);
    if (event->kind == EVENT_RETIRE)
        line_format(line, ROLE_WARNING, "in %s",
                    format_duration(cell->arena, event->due - cell->pool->now));
    else
        line_format(line, ROLE_TEXT, "%d", event->cycle);
}

static Value due_value(const Cell *cell)
{
    return event_of(cell)->kind == EVENT_RETIRE ? value_integer(event_of(cell)->due)
                                                : value_undefined();
}

static Value lost_value(const Cell *cell)
{
    return value_real(event_of(cell)->cores * (double)event_of(cell)->ran / 3600);
}

static Value breakpoint_value(const Cell *cell)
{
    return value_boolean(cell->row->marks & MARK_BREAKPOINT);
}

static void show_breakpoint(const Cell *cell, Line *line)
{
    line_add(line, ROLE_BAD, cell->row->marks & MARK_BREAKPOINT ? "●" : "");
}

// Turns nest, so their decisions are indented.
static void show_decision(const Cell *cell, Line *line)
{
    static const char *const indents[] = {
        [EVENT_CYCLE] = "", [EVENT_GROUP] = " ", [EVENT_SUBMITTER] = "  "};
    EventKind kind = event_of(cell)->kind;
    line_add(line, ROLE_TEXT, kind < COUNT_OF(indents) ? indents[kind] : "   ");
    line_add(line, kind == EVENT_CYCLE ? ROLE_TITLE : ROLE_TEXT,
             events_sentence(event_of(cell), cell->arena));
}

#define EVENT(member) FIELD(EventRow, event.member)
// clang-format off
#define PLACE_COLUMNS(standing, job_title, job_role) \
    {"job", job_title, standing, FORMAT_TEXT, .value = job_value, .role = (job_role)}, \
    {"schedd", "SCHEDD", HIDDEN, FORMAT_HOST, EVENT(job.schedd)}, \
    {"submitter", "USER", standing, FORMAT_USER, EVENT(submitter), .show = show_user}, \
    {"group", "GROUP", (standing) == HIDDEN ? HIDDEN : EXTRA, FORMAT_GROUP, EVENT(group)}, \
    {"slot", "SLOT", standing, FORMAT_HOST, .value = slot_value}, \
    {"machine", "MACHINE", HIDDEN, FORMAT_HOST, EVENT(slot.machine)}, \
    {"cores", "CORES", HIDDEN, FORMAT_AMOUNT, EVENT(cores)}
#define CAUSE_COLUMNS \
    {"reason", "REASON", HIDDEN, FORMAT_TEXT, .value = reason_value}, \
    {"by", "BY", HIDDEN, FORMAT_TEXT, .value = by_value}, \
    {"by_schedd", "ITS SCHEDD", HIDDEN, FORMAT_HOST, EVENT(other_job.schedd)}
// clang-format on

static const Column event_columns[] = {
    {"time", "TIME", ESSENTIAL, FORMAT_CLOCK, EVENT(time), .role = ROLE_MUTED},
    {"cycle", "CYCLE", HIDDEN, FORMAT_AMOUNT, EVENT(cycle)},
    {"kind", "EVENT", ESSENTIAL, FORMAT_TEXT, .value = kind_value, .show = show_kind},
    PLACE_COLUMNS(HIDDEN, "JOB", ROLE_TEXT),
    CAUSE_COLUMNS,
    {"text", "WHAT HAPPENED", ESSENTIAL, FORMAT_TEXT, .value = text_value, .show = show_text,
     .snug = 60},
};

static const Column eviction_columns[] = {
    {"cycle", "CYCLE", ESSENTIAL, FORMAT_TEXT, EVENT(cycle), .show = show_when},
    {"time", "TIME", HIDDEN, FORMAT_CLOCK, EVENT(time)},
    {"due", "DUE", HIDDEN, FORMAT_CLOCK, .value = due_value},
    PLACE_COLUMNS(ESSENTIAL, "EVICTED", ROLE_BAD),
    {"ran", "RAN", ESSENTIAL, FORMAT_DURATION, EVENT(ran)},
    {"lost_core_hours", "CORE-HOURS", EXTRA, FORMAT_AMOUNT, .value = lost_value},
    CAUSE_COLUMNS,
    {"why", "WHY", ESSENTIAL, FORMAT_TEXT, .value = why_value, .show = show_why, .snug = 44},
};

static const Column start_columns[] = {
    {"cycle", "CYCLE", ESSENTIAL, FORMAT_TEXT, EVENT(cycle)},
    {"time", "TIME", HIDDEN, FORMAT_CLOCK, EVENT(time)},
    PLACE_COLUMNS(ESSENTIAL, "STARTED", ROLE_GOOD),
};

static const Column decision_columns[] = {
    {"breakpoint", "", USEFUL, FORMAT_TEXT, .value = breakpoint_value, .show = show_breakpoint},
    {"number", "#", ESSENTIAL, FORMAT_AMOUNT, FIELD(EventRow, number), .role = ROLE_MUTED},
    {"cycle", "CYCLE", EXTRA, FORMAT_AMOUNT, EVENT(cycle)},
    {"time", "TIME", EXTRA, FORMAT_CLOCK, EVENT(time), .role = ROLE_MUTED},
    {"round", "ROUND", HIDDEN, FORMAT_AMOUNT, EVENT(round)},
    {"kind", "STEP", ESSENTIAL, FORMAT_TEXT, .value = kind_value, .show = show_kind},
    PLACE_COLUMNS(HIDDEN, "JOB", ROLE_TEXT),
    CAUSE_COLUMNS,
    {"other_submitter", "OTHER USER", HIDDEN, FORMAT_USER, EVENT(other_submitter)},
    {"other_group", "OTHER GROUP", HIDDEN, FORMAT_TEXT, EVENT(other_group)},
    {"limit", "LIMIT", HIDDEN, FORMAT_AMOUNT, EVENT(limit)},
    {"weight", "WEIGHT", HIDDEN, FORMAT_AMOUNT, EVENT(weight)},
    {"share", "SHARE", HIDDEN, FORMAT_AMOUNT, EVENT(share)},
    {"count", "COUNT", HIDDEN, FORMAT_AMOUNT, EVENT(count)},
    {"text", "DECISION", ESSENTIAL, FORMAT_TEXT, .value = text_value, .show = show_decision,
     .snug = 64},
};

static const Record *job_ad(const Cell *cell)
{
    return cell_job_record(cell, ((const EventRow *)cell->data)->job);
}

static const Record *slot_ad(const Cell *cell)
{
    return cell_slot_record(cell, ((const EventRow *)cell->data)->slot);
}

static const char *command(const Cell *cell, Action action)
{
    const EventRow *row = cell->data;
    if (action == ACTION_OPEN && row->number)
        return arena_format(cell->arena, "decision %zu", row->number);
    if (!row->event.job.schedd ||
        (action != ACTION_OPEN && action != ACTION_WHY && action != ACTION_AD))
        return NULL;
    return arena_format(cell->arena, "%s %s", action == ACTION_AD ? "ad" : "why",
                        job_key_word(cell->pool, row->event.job, cell->arena));
}

static const char *eviction_note(const Cell *cell)
{
    return events_sentence(event_of(cell), cell->arena);
}

#define ADS .record = job_ad, .target = slot_ad, .command = command
const RowType event_rows = {"event", COLUMNS(event_columns), ADS};
const RowType eviction_rows = {"eviction", COLUMNS(eviction_columns), ADS, .note = eviction_note};
const RowType start_rows = {"start", COLUMNS(start_columns), ADS};
const RowType decision_rows = {"decision", COLUMNS(decision_columns), ADS};
const RowType foreseen_rows = {"decision", COLUMNS(decision_columns)};

EventRow *events_add(Page *page, Table *table, const Event *event, bool links)
{
    EventRow *row = arena_new(&page->arena, EventRow, 1);
    row->event = *event;
    row->job = links ? model_find_job(page->model, event->job) : NO_ID;
    row->slot = links ? model_find_slot(page->model, event->slot) : NO_ID;
    uint64_t key = hash_mix(hash_mix(job_key_hash(event->job), (uint64_t)event->time), event->kind);
    table_add(table, (Row){.key = key, .data = row});
    return row;
}

Part *events_add_recent(Page *page, const Session *session, size_t most, bool evictions_only)
{
    Part *part = page_table(page, &event_rows);
    const Events *recent = &session->recent;
    bool links = page->query.options.count > 0;
    part->table.empty = evictions_only ? NULL : "Nothing has happened yet.";
    for (size_t i = recent->count; i-- > 0 && part->table.rows.count < most;)
        if (!evictions_only || recent->at[i].kind == EVENT_EVICT ||
            recent->at[i].kind == EVENT_RETIRE)
            events_add(page, &part->table, &recent->at[i], links);
    return part;
}

static json_t *events_json(Page *page, const RowType *type, const Events *events)
{
    Table *table = &page_table(page, type)->table;
    vec_each(event, events)
        events_add(page, table, event, false);
    table_pick_columns(table, NULL, MEDIUM_JSON, &page->arena, NULL);
    return table_json(table);
}

json_t *events_cycles_json(const Query *query, const PlanCycle *cycles, size_t count)
{
    Page *page = page_create(query, NULL);
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(
            array,
            json_pack("{so so}", "started", events_json(page, &start_rows, &cycles[i].started),
                      "evicted", events_json(page, &eviction_rows, &cycles[i].evicted)));
    page_free(page);
    return array;
}

Page *events_page_of_cycles(Desk *desk, const Query *query, const PlanCycles *cycles)
{
    Page *page = page_create(query, desk_model(desk, false));
    Arena *arena = &page->arena;
    Line *summary = page_text(page);
    Table *table = &page_table(page, &event_rows)->table;
    size_t started = 0, evicted = 0;
    vec_each(cycle, cycles) {
        vec_each(event, &cycle->evicted)
            events_add(page, table, event, false);
        vec_each(event, &cycle->started)
            events_add(page, table, event, false);
        started += cycle->started.count;
        evicted += cycle->evicted.count;
    }
    line_format(summary, ROLE_TEXT, "Ran %s: %zu started, %zu evicted. It is now %s.",
                format_count(arena, cycles->count, "cycle"), started, evicted,
                format_clock(arena, table->pool->now));
    if (query->medium == MEDIUM_JSON)
        page->document =
            json_pack("{sI so}", "now", (json_int_t)table->pool->now, "cycles",
                      events_cycles_json(query, cycles->at, cycles->at ? cycles->count : 0));
    return page;
}

static bool build(Page *page, Desk *desk, Error *error)
{
    (void)error;
    events_add_recent(page, desk->session, SESSION_RECENT_EVENTS, false);
    return true;
}

const View events_view = {"events", .build = build, .modest = true};
