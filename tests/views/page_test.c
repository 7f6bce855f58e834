// Pages outlive the session's changes, and their trees, charts and figures are right.
#include "tests/support/test.h"

#include "core/plan/trace.h"
#include "views/chart.h"
#include "views/format.h"
#include "views/stop.h"
#include "views/views.h"

static Arena arena;

static Desk open_desk(void)
{
    Desk desk = {.session = session_open(&(Source){SOURCE_SCENARIO, .place = "tests/screens/pool"},
                                         NULL, NULL)};
    assert_non_null(desk.session);
    return desk;
}

static Page *build(Desk *desk, const View *view, const char *option, const char *value)
{
    Query query = {.view = view};
    query_set_option(&query, option, value);
    Page *page = page_build(desk, &query, NULL);
    assert_non_null(page);
    query_free(&query);
    return page;
}

static const char *text_of(const Line *line)
{
    Text text = {0};
    line_text(line, &text);
    return text_finish(&text, &arena);
}

// The cells of one column, each followed by a bar.
static const char *column_of(const Page *page, const char *key)
{
    Cell cell = cell_open(page->table);
    Text text = {0};
    for (size_t i = 0; i < page->table->rows.count; i++) {
        cell_seek(&cell, i);
        Line line = cell_show(&cell, row_type_column(page->table->type, key));
        text_format(&text, "%s|", text_of(&line));
    }
    cell_close(&cell);
    return text_finish(&text, &arena);
}

TEST(a_page_stands_after_its_session_is_gone)
{
    Desk desk = open_desk();
    Page *page = build(&desk, &slots_view, "--search", "gpu1");
    const char *before = column_of(page, "job");
    session_advance(desk.session, 200000, NULL, NULL);
    desk_close(&desk);
    assert_string_equal(column_of(page, "job"), before);
    assert_non_null(strstr(before, "|1.0|"));
    page_free(page);
}

TEST(sorting_a_tree_keeps_children_under_their_parents)
{
    Desk desk = open_desk();
    Page *page = build(&desk, &groups_view, "--sort", "quota");
    assert_string_equal(column_of(page, "name"), "<none>|chem|bio|└ bio.gene|");
    page_free(page);
    page = build(&desk, &slots_view, "--where", "Machine == \"gpu1.example.org\" && DSlotId == 1");
    assert_string_equal(column_of(page, "name"), "gpu1|├ slot1|│ └ slot1_1|└ slot2|  └ slot2_1|");
    page_free(page);
    desk_close(&desk);
}

TEST(a_filter_applies_to_jobs_before_they_are_batched)
{
    Desk desk = open_desk();
    Page *page = build(&desk, &jobs_view, "--where", "ProcId < 2 && group == \"chem\"");
    assert_string_equal(column_of(page, "job"), "1.0-1|2.0-1|4.0-1|");
    page_free(page);
    desk_close(&desk);
}

TEST(a_sort_can_be_cancelled)
{
    Desk desk = open_desk();
    Query query = {.view = &slots_view};
    Error error = {0};
    query_set_option(&query, "--sort", "-cpus");
    desk.progress = &(Progress){.cancelled = true};
    assert_null(page_build(&desk, &query, &error));
    assert_string_equal(error.cause, "cancelled");
    error_clear(&error);
    query_free(&query);
    desk_close(&desk);
}

static json_t *stop_json(const Events *trace, size_t index, const Stop *stop)
{
    Page *page = page_create(&(Query){.medium = MEDIUM_JSON}, NULL);
    json_t *json = json_incref(page->document = json_object());
    stop_show(page, trace, index, stop);
    assert_true(page_finish(page, NULL, NULL));
    page_free(page);
    return json;
}

static void take_stop(void *stop, const Event *event, Engine *engine)
{
    *(const Stop **)stop = stop_take(engine, event, false, &arena);
}

TEST(a_stop_that_was_taken_ahead_is_the_one_that_a_run_to_it_gives)
{
    Desk desk = open_desk();
    Session *session = desk.session;
    assert_true(
        session_stage(session, &(Edit){EDIT_SET, .name = "GROUP_QUOTA_chem", .text = "20"}, NULL));
    const Events *trace = desk_trace(&desk, PLAN_DEFAULT_CYCLES, true, NULL);
    assert_true(desk.debugger.stops.count < trace->count);
    for (size_t index = trace->count; index--;) {
        const Stop *own = NULL, *kept = debugger_stop(&desk.debugger, session, index, NULL, NULL);
        assert_true(
            trace_visit(session->pool, &session->staged, index, take_stop, (void *)&own, NULL));
        json_t *expected = stop_json(trace, index, own), *found = stop_json(trace, index, kept);
        assert_true(json_equal(found, expected));
        json_decref(expected);
        json_decref(found);
    }
    desk_close(&desk);
}

static const char *gauge(double used)
{
    Line line = {.arena = &arena};
    chart_gauge(&line, 4, 100, used, ROLE_USED);
    return text_of(&line);
}

TEST(a_bar_shows_any_use_and_never_overflows)
{
    assert_string_equal(gauge(0), "····");
    assert_string_equal(gauge(1), "█···");
    assert_string_equal(gauge(50), "██··");
    assert_string_equal(gauge(250), "████");
}

TEST(figures_are_brief)
{
    assert_string_equal(format_amount(&arena, 14.24), "14.2");
    assert_string_equal(format_amount(&arena, -0.0001), "0");
    assert_string_equal(format_amount(&arena, 1204.6), "1205");
    assert_string_equal(format_memory(&arena, 7680), "7.5G");
    assert_string_equal(format_duration(&arena, 8520), "2h22m");
    assert_string_equal(format_host(&arena, "slot1@node1.example.org"), "slot1@node1");
    assert_string_equal(format_host(&arena, "slot1@10.0.0.7"), "slot1@10.0.0.7");
    assert_string_equal(format_member(&arena, "bio.gene.ann@example.org", "bio.gene"), "ann");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_stands_after_its_session_is_gone),
        cmocka_unit_test(sorting_a_tree_keeps_children_under_their_parents),
        cmocka_unit_test(a_filter_applies_to_jobs_before_they_are_batched),
        cmocka_unit_test(a_sort_can_be_cancelled),
        cmocka_unit_test(a_stop_that_was_taken_ahead_is_the_one_that_a_run_to_it_gives),
        cmocka_unit_test(a_bar_shows_any_use_and_never_overflows),
        cmocka_unit_test(figures_are_brief),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
