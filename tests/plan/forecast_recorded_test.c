// Forecasts against what real HTCondor daemons went on to do; tools/cases/record-forecast made
// these.
#include "tests/plan/workbench.h"

#include <math.h>

#include "core/base/file.h"
#include "core/source/session_forecast.h"

// Only the pool's total is held to 10% in these; docs/forecast.md says why.
static const char *misses[] = {"arrivals-1", "arrivals-3", "preemption-1", "job-sizes-0",
                               "job-sizes-2"};

static void assert_within_a_tenth(const char *recording, const Figures *figures, double real)
{
    double forecast = figures->of[MEASURE_CORE_HOURS].mean * 3600;
    if (!(fabs(forecast - real) <= real / 10))
        fail_msg("%s: %s used %.0f core-seconds, not %.0f", recording,
                 figures->name ? figures->name : "the pool", real, forecast);
}

static void compare(const char *folder)
{
    Arena *arena = &bench.arena;
    const char *name = path_base(folder);
    open_source(SOURCE_SNAPSHOT, arena_format(arena, "%s/snapshot", folder));
    must(session_stage(bench.session,
                       &(Edit){EDIT_CONFIG, .name = arena_format(arena, "%s/change.conf", folder)},
                       &bench.error));
    json_t *used = json_load_file(arena_format(arena, "%s/used.json", folder), 0, NULL);
    ForecastRequest request = {.seconds = json_integer_value(json_object_get(used, "seconds")),
                               .seeds = 20};
    Forecast *forecast = session_forecast(bench.session, request, NULL, NULL, &bench.error);
    must(forecast);
    assert_int_equal(forecast->edited.parties.count, 2);
    double total = 0;
    vec_each(group, &forecast->edited.parties) {
        double real =
            json_number_value(json_object_get(json_object_get(used, "core_seconds"), group->name));
        if (!strings_have_nocase(&(Strings){misses, COUNT_OF(misses), 0}, name))
            assert_within_a_tenth(name, group, real);
        total += real;
    }
    assert_within_a_tenth(name, &forecast->edited.whole, total);
    forecast_free(forecast);
    json_decref(used);
}

TEST(core_seconds_agree_with_real_pools)
{
    Strings folders = {0};
    folder_list(&bench.arena, case_folder(&bench.arena, "forecasts"), &folders);
    assert_true(folders.count > COUNT_OF(misses));
    vec_each(folder, &folders)
        compare(*folder);
    vec_free(&folders);
}

int main(void)
{
    const struct CMUnitTest tests[] = {BENCH_TEST(core_seconds_agree_with_real_pools)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
