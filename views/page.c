#include "views/page.h"

#include "views/arrange.h"
#include "views/doubts.h"
#include "views/needs.h"

Page *page_create(const Query *query, Model *model)
{
    Page *page = mem_zeroed(1, sizeof *page);
    query_assign(&page->query, query);
    page->model = model ? model_retain(model) : NULL;
    return page;
}

void page_free(Page *page)
{
    if (!page)
        return;
    vec_each(part, &page->parts) {
        table_free(&(*part)->table);
        vec_free(&(*part)->tiles);
    }
    vec_free(&page->parts);
    vec_free(&page->doubts);
    json_decref(page->document);
    model_release(page->model);
    query_free(&page->query);
    arena_free(&page->arena);
    free(page);
}

Part *page_add(Page *page, PartKind kind)
{
    Part *part = arena_new(&page->arena, Part, 1);
    part->kind = kind;
    part->text.arena = &page->arena;
    vec_push(&page->parts, part);
    return part;
}

Line *page_text(Page *page)
{
    return &page_add(page, PART_TEXT)->text;
}

Line *page_more(Page *page)
{
    Part *part = page_add(page, PART_TEXT);
    part->joined = true;
    return &part->text;
}

Part *page_table(Page *page, const RowType *type)
{
    Part *part = page_add(page, PART_TABLE);
    part->table = (Table){.type = type, .pool = page->model ? page->model->pool : NULL};
    if (!page->table)
        page->table = &part->table;
    return part;
}

const char *page_string(Page *page, const char *string)
{
    return string ? arena_string(&page->arena, string) : NULL;
}

// The query's options are for the page's own table.
static bool arrange(Page *page, Table *table, Progress *progress, Error *error)
{
    const Query *query = &page->query;
    const char *order = table == page->table ? query_option(query, "--sort") : NULL;
    const char *columns = table == page->table ? query_option(query, "--columns") : NULL;
    doubt_keys(table, order, &page->arena, &page->doubts);
    doubt_keys(table, columns, &page->arena, &page->doubts);
    return table_sort(table, order, progress, &page->arena, error) &&
           table_pick_columns(table, columns, query->medium, &page->arena, error);
}

bool page_finish(Page *page, Progress *progress, Error *error)
{
    const Query *query = &page->query;
    doubt_condition(page->table, query_option(query, "--where"), &page->arena, &page->doubts);
    if (!table_filter(page->table, query, progress, error))
        return false;
    if (query->view && query->view->fold && !query_is_flat(query))
        query->view->fold(page);
    vec_each(each, &page->parts) {
        Part *part = *each;
        if (part->kind == PART_TABLE && !arrange(page, &part->table, progress, error))
            return false;
        if (part->key && page->document)
            json_object_set_new(page->document, part->key, table_json(&part->table));
    }
    return true;
}

Page *page_build(Desk *desk, const Query *query, Error *error)
{
    const View *view = query->view;
    if (!needs_meet_for_view(desk, query, error))
        return NULL;
    Page *page = page_create(query, view->standalone ? NULL : desk_model(desk, view->previews));
    if (view->build(page, desk, error) && page_finish(page, desk->progress, error))
        return page;
    page_free(page);
    return NULL;
}
