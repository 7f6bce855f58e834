// What a recording cannot show: shared ads, the places of errors, warnings and limits.
#include "tests/submit/bench.h"

#define TRANSFORM(lines) "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T @=end\n" lines "\n@end\n"
#define NO_JOB_LIMITS "MAX_JOBS_PER_SUBMISSION = 2000000\nMAX_JOBS_PER_OWNER = 2000000\n"

static size_t distinct_ads(const Bench *bench)
{
    Map ads = {0};
    vec_each(ad, &bench->result.jobs)
        map_insert(&ads, (uintptr_t)*ad, NULL);
    size_t count = ads.count;
    map_free(&ads);
    return count;
}

static void assert_holds(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("`%s` lacks `%s`", text ? text : "", part);
}

static void assert_error(const Error *error, const char *file, int line, const char *cause)
{
    assert_holds(error->cause, cause);
    assert_holds(error->file, file);
    assert_int_equal(error->line, line);
}

static Value first_job(const Bench *bench, const char *attribute)
{
    const Value *value = ad_find(bench->result.jobs.at[0], name_of(attribute));
    return value ? *value : value_undefined();
}

TEST(procs_that_do_not_differ_share_an_ad)
{
    static const struct {
        const char *config, *submit;
        size_t jobs, ads;
    } rows[] = {
        {NO_JOB_LIMITS TRANSFORM("EVALSET A Owner"), "output = $(Process)\nqueue 100000", 100000,
         1},
        {"", "+A = ProcId\nqueue 3\nqueue 2", 5, 1},
        {"", "arguments = $(Process)\nqueue 5", 5, 5},
        {"", "half = $(Process) % 2\n+A = $INT(half)\nqueue 6", 6, 2},
        {"", "queue 3 request_cpus in (1 2 1)", 9, 2},
        {"", "+A = $RANDOM_CHOICE(1, 2)\nqueue 50", 50, 2},
        {TRANSFORM("EVALSET A ProcId % 3"), "queue 9", 9, 3},
        {TRANSFORM("EVALSET B A"), "+A = ProcId > 0\nqueue 4", 4, 2},
        {TRANSFORM("EVALSET A random(2)"), "queue 50", 50, 2},
    };
    Bench bench = bench_open();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(bench_submit(&bench, rows[i].config, rows[i].submit), SUBMIT_QUEUED);
        assert_int_equal(bench.result.jobs.count, rows[i].jobs);
        assert_int_equal(distinct_ads(&bench), rows[i].ads);
    }
    bench_close(&bench);
}

TEST(the_submission_names_the_job)
{
    Bench bench = bench_open();
    bench.submission.owner = "bob@site.org";
    bench.submission.cluster = 42;
    assert_int_equal(bench_submit(&bench, "", "accounting_group = a\n+C = $(Cluster)"),
                     SUBMIT_QUEUED);
    assert_string_equal(first_job(&bench, "Owner").string, "bob");
    assert_string_equal(first_job(&bench, "User").string, "bob@site.org");
    assert_string_equal(first_job(&bench, "AccountingGroup").string, "a.bob");
    assert_int_equal(first_job(&bench, "ClusterId").integer, 42);
    assert_int_equal(first_job(&bench, "C").integer, 42);
    assert_int_equal(first_job(&bench, "QDate").integer, bench.submission.now);
    bench_close(&bench);
}

TEST(a_bad_file_gives_its_line_and_cause)
{
    static const struct {
        const char *submit;
        int line;
        const char *cause;
    } rows[] = {
        {"\nrequest_memory = 4 GiB\nqueue", 3, "request_memory = 4 GiB"},
        {"requirements = Memory >\n\nqueue", 2, "requirements = (Memory >)"},
        {"+Project = two words\nqueue", 2, "two words"},
        {"request_a.b = 1\nqueue", 2, "attribute's name"},
        {"a = $(b)\nb = $(a)\nrank = $(a)\nqueue", 4, "rank"},
        {"universe = vm\nqueue", 2, "not `vm`"},
        {"universe = parallel\nqueue", 3, "machine_count"},
        {"request_cpus 4", 2, "NAME = VALUE"},
        {"use template : Big", 2, "templates"},
        {"queue matching *.dat", 2, "list them with `in`"},
        {"queue from seq 3 |", 2, "program"},
        {"queue from nowhere.txt", 2, "nowhere.txt"},
        {"queue in [::0] (a)", 2, "slice"},
        {"queue in (\na", 2, "closing"},
        {"queue 1000001", 2, "limit of 1000000"},
    };
    Bench bench = bench_open();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(bench_submit(&bench, NO_JOB_LIMITS, rows[i].submit), SUBMIT_BAD_FILE);
        assert_error(&bench.error, "job.sub", rows[i].line, rows[i].cause);
        assert_int_equal(bench.result.jobs.count, 0);
    }
    assert_int_equal(bench_submit(&bench, "\nAPPEND_REQUIREMENTS = a &&", "queue"),
                     SUBMIT_BAD_FILE);
    assert_error(&bench.error, "schedd.conf", 2, "APPEND_REQUIREMENTS");
    bench_close(&bench);
}

TEST(a_bad_policy_gives_its_line_and_cause)
{
    static const char *const rows[][2] = {
        {TRANSFORM("REQUIREMENTS a &&"), "JOB_TRANSFORM_T: REQUIREMENTS a &&"},
        {TRANSFORM("REQUIREMENTS RequestCpus > $(N)"), "expands no macros"},
        {TRANSFORM("[ set_A = 1"), "JOB_TRANSFORM_T"},
        {"SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = a b", "SUBMIT_REQUIREMENT_R"},
        {"\nSCHEDD_ROUND_ATTR_RequestMemory = half", "percentage"},
        {"\nEXTENDED_SUBMIT_COMMANDS = LongJob", "NAME = EXAMPLE"},
    };
    Bench bench = bench_open();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_null(bench_policy(&bench, rows[i][0]));
        assert_error(&bench.error, "schedd.conf", 2, rows[i][1]);
    }
    assert_int_equal(bench_submit(&bench, TRANSFORM("PUT A 1"), "queue"), SUBMIT_REFUSED);
    assert_error(&bench.error, "schedd.conf", 2,
                 "JOB_TRANSFORM_T: `PUT` is not a transform command");
    bench_close(&bench);
}

TEST(what_is_passed_over_gives_one_warning)
{
    static const char *const rows[][3] = {
        {"SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = false\n"
         "SUBMIT_REQUIREMENT_R_IS_WARNING = true\nSUBMIT_REQUIREMENT_R_REASON = \"think again\"",
         "arguments = $(Process)\nqueue 3", "think again"},
        {"SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = (TotalIdleJobs ?: 0) < 9", "queue",
         "schedd's TotalIdleJobs"},
        {"JOB_TRANSFORM_NAMES = Gone", "queue", "JOB_TRANSFORM_Gone is listed but not set"},
        {TRANSFORM("SET A 1 +"), "queue", "`SET A 1 +` is skipped"},
        {TRANSFORM("DELETE /(/"), "queue", "pattern is malformed"},
        {TRANSFORM("include : rules.txt"), "queue", "not included"},
        {TRANSFORM("EVALSET Home Iwd"), "queue", "job's Iwd"},
        {"", "include command : date\nqueue", "not run"},
        {"", "request_memory = 1G, 2G\nqueue", "first value"},
        {"", "request_gpu = 1\nqueue", "not a submit keyword"},
        {"", "cron_hour = 3\nqueue", "cron_hour is not modelled"},
        {"", "transfer_input_files = big.tar\nqueue", "not measured"},
        {"", "queue 0", "queues one job"},
        {"MAX_JOBS_PER_SUBMISSION = 2", "max_idle = 1\ncron_hour = 3\nqueue 3", "cron_hour"},
    };
    Bench bench = bench_open();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_int_equal(bench_submit(&bench, rows[i][0], rows[i][1]), SUBMIT_QUEUED);
        assert_int_equal(bench.result.warnings.count, 1);
        assert_holds(bench.result.warnings.at[0], rows[i][2]);
    }
    assert_int_equal(bench_submit(&bench, "", "log = a.log\nnotification = never\nqueue 2"),
                     SUBMIT_QUEUED);
    assert_int_equal(bench.result.warnings.count, 0);
    bench_close(&bench);
}

TEST(job_limits_count_what_is_queued_already)
{
    Bench bench = bench_open();
    assert_int_equal(bench_submit(&bench, "", "queue 20001"), SUBMIT_REFUSED);
    assert_holds(bench.error.cause, "MAX_JOBS_PER_SUBMISSION");
    bench.submission.queued_jobs = 8;
    bench.submission.owner_jobs = 4;
    assert_int_equal(bench_submit(&bench, "MAX_JOBS_PER_OWNER = 5", "queue"), SUBMIT_QUEUED);
    assert_int_equal(bench_submit(&bench, "MAX_JOBS_PER_OWNER = 5", "queue 2"), SUBMIT_REFUSED);
    assert_int_equal(bench_submit(&bench, "MAX_JOBS_SUBMITTED = 9", "queue 2"), SUBMIT_REFUSED);
    assert_holds(bench.error.cause, "MAX_JOBS_SUBMITTED");
    bench_close(&bench);
}

TEST(files_from_windows_read_alike)
{
    Bench bench = bench_open();
    folder_write(&bench.folder, "items.txt", "%s",
                 "\xef\xbb\xbf"
                 "2 1G\r\n4 3G");
    const char *submit =
        "\r\nREQUEST_CPUS=$(N)\r\nRequest_Memory = $(m) \r\nQUEUE n,M FROM items.txt\r\n";
    assert_int_equal(bench_submit(&bench, "", submit), SUBMIT_QUEUED);
    assert_int_equal(bench.result.jobs.count, 2);
    assert_int_equal(first_job(&bench, "RequestCpus").integer, 2);
    assert_int_equal(ad_find(bench.result.jobs.at[1], NAME_RequestMemory)->integer, 3072);
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(procs_that_do_not_differ_share_an_ad),
        cmocka_unit_test(the_submission_names_the_job),
        cmocka_unit_test(a_bad_file_gives_its_line_and_cause),
        cmocka_unit_test(a_bad_policy_gives_its_line_and_cause),
        cmocka_unit_test(what_is_passed_over_gives_one_warning),
        cmocka_unit_test(job_limits_count_what_is_queued_already),
        cmocka_unit_test(files_from_windows_read_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
