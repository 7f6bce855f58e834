// Pages outlive the session's changes, and their trees, charts and figures are right.
#include "tests/support/test.h"

#include "views/chart.h"
#include "views/format.h"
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
        cmocka_unit_test(a_bar_shows_any_use_and_never_overflows),
        cmocka_unit_test(figures_are_brief),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
