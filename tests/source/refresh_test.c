// Projection, back-off, and captures of the recorded cases.
#include "tests/support/test.h"

#include "core/source/capture.h"
#include "core/source/http.h"
#include "core/source/projection.h"
#include "core/source/refresh.h"
#include "tests/support/cases.h"
#include "tests/support/folder.h"

TEST(a_slow_or_failing_pool_is_asked_less_often)
{
    assert_int_equal(refresh_delay(10, 0, 0), 10);
    assert_int_equal(refresh_delay(10, 20, 0), 180);
    assert_int_equal(refresh_delay(10, 0, 1), 20);
    assert_int_equal(refresh_delay(10, 0, 3), 80);
    assert_int_equal(refresh_delay(10, 0, 1000), 300);
    assert_int_equal(refresh_delay(10, 60, 2), 540);
}

// It only looks at the URL, and connects to nothing.
static bool accepts_token_for(const char *url)
{
    Link link = {.place = url};
    setenv("EYRIE_TOKEN", "secret", 1);
    bool accepted = http_prepare(&link, NULL);
    arena_free(&link.arena);
    return accepted;
}

TEST(a_token_never_travels_in_the_clear)
{
    assert_true(accepts_token_for("https://cm.example"));
    assert_true(accepts_token_for("http://127.0.0.1:9680"));
    assert_false(accepts_token_for("http://cm.example"));
}

static void project(Survey *survey, const Map *names)
{
    Attributes attributes = {0};
    for (AdKind kind = ADS_SLOTS; kind <= ADS_JOBS; kind++) {
        vec_each(ad, &survey->ads[kind]) {
            AdDraft draft = {.store = survey->store};
            attributes.count = 0;
            ad_attributes(*ad, &attributes);
            vec_each(attribute, &attributes)
                if (map_find(names, attribute->name))
                    ad_draft_set(&draft, attribute->name, attribute->value);
            *ad = ad_draft_finish(&draft);
        }
    }
    vec_free(&attributes);
}

static const char *describe_plan(const Pool *pool, const Edits *edits, Arena *arena)
{
    assert_non_null(pool);
    Plan *plan = plan_create(pool, edits, PLAN_DEFAULT_CYCLES, NULL, NULL);
    assert_non_null(plan);
    Text text = {0};
    vec_each(cycle, &plan->edited.cycles) {
        vec_each(event, &cycle->started)
            text_format(&text, "+%d.%d ", event->job.cluster, event->job.proc);
        vec_each(event, &cycle->evicted)
            text_format(&text, "-%d.%d ", event->job.cluster, event->job.proc);
        text_add(&text, "\n");
    }
    plan_free(plan);
    return text_finish(&text, arena);
}

// Without edits, since those are planned on whole ads.
static void check_projection(Session *session, Arena *arena)
{
    Map names = {0};
    if (projection_close(session->survey, session->pool, &names))
        project(session->survey, &names);
    Pool *pool = survey_to_pool(session->survey, NULL, NULL);
    assert_string_equal(describe_plan(pool, &(Edits){0}, arena),
                        describe_plan(session->pool, &(Edits){0}, arena));
    pool_free(pool);
    map_free(&names);
}

static void check_capture(Session *session, Arena *arena)
{
    Folder folder = folder_create();
    CaptureReport report = {0};
    assert_true(capture_write(session, folder.path, false, NULL, &report, NULL));
    Session *copy = session_open(&(Source){SOURCE_SNAPSHOT, .place = folder.path}, NULL, NULL);
    assert_non_null(copy);
    assert_string_equal(describe_plan(copy->pool, &session->staged, arena),
                        describe_plan(session->pool, &session->staged, arena));
    session_close(copy);
    vec_free(&report.left_out);
    folder_remove(&folder);
}

// It checks its own plan, and refuses where it cannot tell that the plan is the same.
static bool can_anonymize(Session *session)
{
    Folder folder = folder_create();
    CaptureReport report = {0};
    bool written = capture_write(session, folder.path, true, NULL, &report, NULL);
    vec_free(&report.left_out);
    folder_remove(&folder);
    return written;
}

TEST(projected_and_captured_pools_plan_as_the_whole_ones_do)
{
    Arena arena = {0};
    Strings folders = {0};
    cases_list(&arena, &folders);
    assert_true(folders.count > 0);
    vec_each(folder, &folders) {
        Session *session = case_open(&arena, *folder, SOURCE_SNAPSHOT, NULL);
        assert_non_null(session);
        check_capture(session, &arena);
        if (!can_anonymize(session))
            fail_msg("%s cannot be anonymized", *folder);
        check_projection(session, &arena);
        session_close(session);
    }
    vec_free(&folders);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_or_failing_pool_is_asked_less_often),
        cmocka_unit_test(a_token_never_travels_in_the_clear),
        cmocka_unit_test(projected_and_captured_pools_plan_as_the_whole_ones_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
