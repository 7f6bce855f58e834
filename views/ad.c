// One slot's or job's whole ad, with the value of each expression.
#include "views/format.h"
#include "views/views.h"

typedef struct {
    Subject my;
    Id target; // the job that the slot runs, or the slot that the job runs on
} Pair;

typedef struct {
    Name name;
    const char *source;
    bool computed;
} AttributeRow;

static Value name_value(const Cell *cell)
{
    return value_string(name_text(((const AttributeRow *)cell->data)->name));
}

static Value evaluated(const Cell *cell)
{
    const Pair *pair = cell->table->context;
    bool is_job = pair->my.kind == SUBJECT_JOB;
    const Record *job = cell_job_record(cell, is_job ? pair->my.id : pair->target);
    const Record *slot = cell_slot_record(cell, is_job ? pair->target : pair->my.id);
    return eval_attribute(cell->eval, ((const AttributeRow *)cell->data)->name, is_job ? job : slot,
                          is_job ? slot : job);
}

static void show_value(const Cell *cell, Line *line)
{
    Value value = evaluated(cell);
    Role role = value.type == VALUE_ERROR       ? ROLE_BAD
                : value.type == VALUE_UNDEFINED ? ROLE_MUTED
                                                : ROLE_TEXT;
    line_add(line, role,
             value.type == VALUE_STRING ? quote_string(cell->arena, value.string)
                                        : format_value(cell->arena, value));
}

static Value expression_value(const Cell *cell)
{
    const AttributeRow *row = cell->data;
    return value_of_text(row->computed ? row->source : NULL);
}

static const Column columns[] = {
    {"name", "ATTRIBUTE", ESSENTIAL, FORMAT_TEXT, .value = name_value, .role = ROLE_KEY},
    {"value", "VALUE", ESSENTIAL, FORMAT_TEXT, .value = evaluated, .show = show_value},
    {"expression", "EXPRESSION", ESSENTIAL, FORMAT_TEXT, .value = expression_value,
     .role = ROLE_MUTED},
};

// The whole of what the columns may have cut.
static const char *note(const Cell *cell)
{
    return ((const AttributeRow *)cell->data)->source;
}

static const RowType attribute_rows = {"attribute", COLUMNS(columns), .note = note};

static const char *subject_name(const Pool *pool, bool is_job, Id id, Arena *arena)
{
    return is_job ? arena_format(arena, "job %s", job_key_word(pool, pool_job_key(pool, id), arena))
                  : slot_key_name(pool_slot_key(pool, id), arena);
}

static void add_attributes(Page *page, Subject subject)
{
    const Pool *pool = page->model->pool;
    Attributes attributes = {0};
    Eval eval = pool_eval(pool);
    if (subject.kind == SUBJECT_JOB) {
        JobRecord job = job_record(pool, subject.id);
        job_attributes(&job, &eval.scratch, &attributes);
    } else {
        SlotRecord slot = slot_record(pool, subject.id, &eval);
        slot_attributes(&slot, &attributes);
    }
    vec_each(attribute, &attributes) {
        AttributeRow row = {attribute->name,
                            page_string(page, format_value(&eval.scratch, attribute->value)),
                            attribute->value.type == VALUE_EXPR};
        table_add(page->table, (Row){.key = row.name, .data = page_keep(page, &row)});
    }
    vec_free(&attributes);
    eval_free(&eval);
}

static bool build(Page *page, Desk *desk, Error *error)
{
    const char *name = query_argument(&page->query, 0);
    Pair *pair = arena_new(&page->arena, Pair, 1);
    // An imagined job is only in the edited pool.
    if (!model_find_subject(page->model, name, &pair->my, NULL)) {
        model_release(page->model);
        page->model = model_retain(desk_model(desk, true));
    }
    const Pool *pool = page->model->pool;
    if (!model_find_subject(page->model, name, &pair->my, error))
        return false;
    if (pair->my.kind == SUBJECT_GROUP)
        return fail(error, "%s is a group; only jobs and slots have ads", name);
    bool is_job = pair->my.kind == SUBJECT_JOB;
    if (is_job)
        pair->target = pool->jobs.at[pair->my.id].slot;
    else
        pair->target =
            pool->slots.at[pair->my.id].claim.user ? pool->slots.at[pair->my.id].claim.job : NO_ID;
    Line *title = page_text(page);
    line_format(title, ROLE_TITLE, "The ad of %s",
                subject_name(pool, is_job, pair->my.id, &page->arena));
    if (pair->target != NO_ID)
        line_format(title, ROLE_MUTED, "; TARGET is %s",
                    subject_name(pool, !is_job, pair->target, &page->arena));
    Part *part = page_table(page, &attribute_rows);
    part->joined = true;
    part->table.context = pair;
    add_attributes(page, pair->my);
    return true;
}

const View ad_view = {"ad", .build = build};
