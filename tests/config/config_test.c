#include "tests/config/fixture.h"

#include "core/config/knob.h"

#define HOST_FILES "tests/config/data/host/"

// "" stands for a knob that is not set.
static void assert_value(const Config *config, Daemon daemon, const char *name, const char *wanted)
{
    Arena arena = {0};
    const char *value = config_value(config, daemon, name, &arena);
    assert_string_equal(value ? value : "", wanted);
    arena_free(&arena);
}

static void assert_listed(const Config *config, void (*list)(const Config *, Macros *),
                          const char *wanted)
{
    Macros macros = {0};
    Text text = {0};
    list(config, &macros);
    vec_each(macro, &macros)
        text_format(&text, "%s=%s;", (*macro)->name, (*macro)->raw);
    assert_string_equal(text_string(&text), wanted);
    text_free(&text);
    vec_free(&macros);
}

static void assert_omitted(const Config *config, size_t count, const char *part_of_last)
{
    Strings sentences = {0};
    config_omissions(config, &sentences);
    assert_int_equal(sentences.count, count);
    assert_true(sentences.count && strstr(sentences.at[sentences.count - 1], part_of_last));
    vec_free(&sentences);
}

static void assert_refused(const char *text, const char *message)
{
    Config *config = config_create(NULL);
    Error error = {0};
    assert_false(config_read_text(config, text, "site.conf", &error));
    assert_error(&error, message);
    config_release(config);
}

static void assert_check_fails(const char *text, Daemon daemon, const char *message)
{
    Config *config = config_of(text);
    Error error = {0};
    assert_false(knobs_check(config, daemon, &error));
    assert_error(&error, message);
    config_release(config);
}

TEST(layers_leave_their_base_alone)
{
    Config *base = config_of("START = a\nSTARTD.RANK = 1\nRANK = 2\nb = 3\n");
    Config *edited = config_derive(base);
    assert_true(config_set(edited, "start", " $(START) && b ", "edit", NULL));
    config_unset(edited, "RANK");
    assert_listed(base, config_macros, "b=3;RANK=2;START=a;STARTD.RANK=1;");
    config_release(base);
    assert_listed(edited, config_macros, "b=3;start=a && b;");
    assert_listed(edited, config_own_macros, "start=a && b;");
    assert_value(edited, DAEMON_STARTD, "RANK", "");
    config_unset(edited, "START");
    assert_value(edited, DAEMON_STARTD, "START", "True");
    assert_null(config_find(edited, DAEMON_STARTD, "START")->file);
    assert_false(config_set(edited, "two words", "1", "edit", NULL));
    config_release(edited);
}

TEST(an_edit_extends_what_each_daemon_has)
{
    Config *base = config_of("if $(IsStartd)\nSTART = a\nendif\n");
    Config *edited = config_derive(base);
    assert_true(config_set(edited, "START", "$(START) && b", "edit", NULL));
    assert_value(edited, DAEMON_STARTD, "START", "a && b");
    assert_value(edited, DAEMON_SCHEDD, "START", "True && b");
    assert_listed(edited, config_macros, "START=a && b;");
    config_release(edited);
    config_release(base);
}

TEST(detected_facts_yield_to_files)
{
    Config *config = config_of("DETECTED_MEMORY = 1\n");
    config_set_detected(config, "DETECTED_MEMORY", "2");
    config_set_detected(config, "DETECTED_CPUS", "64");
    assert_value(config, DAEMON_STARTD, "DETECTED_MEMORY", "1");
    assert_value(config, DAEMON_STARTD, "NUM_CPUS", "64");
    assert_value(config, DAEMON_SCHEDD, "UID_DOMAIN", "node.example.org");
    assert_value(config, DAEMON_SCHEDD, "HOSTNAME", "node");
    assert_listed(config, config_macros, "DETECTED_MEMORY=1;");
    config_release(config);
}

TEST(macros_know_their_lines)
{
    Config *config = config_of("# one\nA = 1 \\\n 2\nB @=x\n3\n@x\nuse ROLE : Submit\n");
    assert_int_equal(config_find(config, DAEMON_NONE, "A")->line, 2);
    assert_int_equal(config_find(config, DAEMON_NONE, "B")->line, 4);
    assert_int_equal(config_find(config, DAEMON_NONE, "DAEMON_LIST")->line, 7);
    assert_string_equal(config_find(config, DAEMON_NONE, "DAEMON_LIST")->file, "site.conf");
    config_release(config);
}

TEST(line_ends_do_not_matter)
{
    Config *config = config_of("A = 1 \\\r\n 2\r\nB @=x\r\n3\r\n@x\r\n  C = 4  ");
    assert_listed(config, config_macros, "A=1 2;B=3;C=4;");
    config_release(config);
}

TEST(a_root_file_brings_in_the_local_ones)
{
    Config *config = config_create(NULL);
    assert_true(config_read_root(config, HOST_FILES "condor_config", NULL));
    assert_value(config, DAEMON_NONE, "ORDER", "root first included second local");
    assert_omitted(config, 1, "absent.conf is not here");
    assert_true(config_read_file(config, HOST_FILES "condor_config", NULL));
    assert_value(config, DAEMON_NONE, "ORDER", "root");
    config_release(config);
}

TEST(a_summary_takes_nothing_from_this_host)
{
    Config *config = config_create(NULL);
    assert_true(config_read_root(config, HOST_FILES "summary.conf", NULL));
    assert_value(config, DAEMON_NONE, "ORDER", "summary");
    assert_value(config, DAEMON_NONE, "SEARCH", "none");
    assert_value(config, DAEMON_SCHEDD, "JOB_TRANSFORM_A", "SET A 1\nSET B 2");
    assert_omitted(config, 2, "included.conf is on another host");
    const Macro *macro = config_find(config, DAEMON_NONE, "SEARCH");
    assert_string_equal(macro->file, "/etc/condor/config.d/10-site.conf");
    assert_int_equal(macro->line, 0);
    assert_true(knobs_check(config, DAEMON_ALL, NULL));
    config_release(config);
}

TEST(programs_are_never_run)
{
    Config *config = config_of("include command : /bin/echo A = 1\n"
                               "include : /bin/echo A = 2 |\n"
                               "include command into " HOST_FILES "included.conf : /bin/false\n"
                               "include command into absent.conf : /bin/echo A = 3\n");
    assert_value(config, DAEMON_NONE, "A", "");
    assert_value(config, DAEMON_NONE, "INCLUDED", "yes");
    assert_omitted(config, 3, "site.conf:4: the included program was not run: /bin/echo A = 3");
    config_release(config);
}

TEST(templates_that_are_passed_over_say_so)
{
    Config *config = config_of("use SECURITY : Strong\nuse FEATURE : HPC_Annex\n");
    assert_omitted(config, 1, "site.conf:2: warning: FEATURE:HPC_Annex is passed over");
    config_release(config);
}

TEST(errors_have_a_place_and_a_cause)
{
    assert_refused("A = 1\nSTART true\n", "site.conf:2: expected NAME = VALUE");
    assert_refused("\nif true\nA = 1\n", "site.conf:2: this 'if' has no 'endif'");
    assert_refused("\nA @=end\n1\n", "site.conf:2: no line '@end' ends this block");
    assert_refused("if A > 1\nendif\n", "site.conf:1: 'A > 1' is not a valid condition");
    assert_refused("A = x\nerror : no $(A)\n", "site.conf:2: error: no x");
    assert_refused("use POLICY : Preempt_If\n",
                   "site.conf:1: too few arguments: write Preempt_If(");
    assert_refused("use POLICY : Preempt_If(A\n", "site.conf:1: the arguments of Preempt_If lack");
    assert_refused("include : absent.conf\n", "site.conf:1: cannot include absent.conf: No such");
    assert_refused("include : " HOST_FILES "loop.conf\n",
                   HOST_FILES "loop.conf:1: includes and templates nest more than 20 deep");
}

TEST(runaway_expansions_are_refused)
{
    assert_check_fails("A = $(B)\nB = x $(A)\nSTART = $(A)\n", DAEMON_STARTD,
                       "site.conf:3: START: $(A) refers back to itself");
    assert_check_fails("A = $INT(A)\nSTART = $(A)\n", DAEMON_STARTD,
                       "site.conf:2: START: $INT(A) refers back to itself");
    Text doubling = {0}, fanning = {0};
    text_add(&doubling, "A = x\n");
    text_add(&fanning, "START = $(A0)\n");
    for (int i = 0; i < 40; i++) {
        text_add(&doubling, "A = $(A)$(A)\n");
        text_format(&fanning, "A%d = $(A%d)$(A%d)\n", i, i + 1, i + 1);
    }
    assert_refused(doubling.bytes, "site.conf:22: the value is longer than the limit of 1 MiB");
    assert_check_fails(fanning.bytes, DAEMON_STARTD,
                       "site.conf:1: START: the value takes too many");
    text_free(&doubling);
    text_free(&fanning);
}

TEST(formats_are_checked_before_use)
{
    assert_check_fails("START = $INT(1,%d%n)", DAEMON_STARTD, "site.conf:1: START: '%d%n' is not");
    assert_check_fails("START = $STRING(1,%*s)", DAEMON_STARTD, "site.conf:1: START: '%*s' is not");
    assert_check_fails("START = $CHOICE(2,a,b)", DAEMON_STARTD,
                       "site.conf:1: START: $CHOICE(): the");
}

TEST(random_macros_repeat)
{
    Config *config = config_of("A = $RANDOM_INTEGER(10, 1000, 10)\n");
    double first = 0, second = 0;
    assert_true(config_number(config, DAEMON_NONE, "A", &first, NULL));
    assert_true(config_number(config, DAEMON_NONE, "A", &second, NULL));
    assert_true(first == second && first >= 10 && first <= 1000 && (int)first % 10 == 0);
    config_release(config);
}

TEST(typed_values_may_be_expressions_or_empty)
{
    Config *config = config_of("NEGOTIATOR_INTERVAL = 2.5 * 3\nPRIORITY_HALFLIFE =\n"
                               "GROUP_AUTOREGROUP = 2 > 1\nGROUP_QUOTA_a = 1 / 4.0\n");
    double number = -1;
    bool flag = false;
    assert_true(config_number(config, DAEMON_NEGOTIATOR, "GROUP_QUOTA_b", &number, NULL));
    assert_true(number == -1);
    assert_true(config_number(config, DAEMON_NEGOTIATOR, "GROUP_QUOTA_a", &number, NULL));
    assert_true(number == 0.25);
    assert_true(config_number(config, DAEMON_NEGOTIATOR, "NEGOTIATOR_INTERVAL", &number, NULL));
    assert_true(number == 7);
    assert_true(config_number(config, DAEMON_NEGOTIATOR, "PRIORITY_HALFLIFE", &number, NULL));
    assert_true(number == 86400);
    assert_true(config_boolean(config, DAEMON_NEGOTIATOR, "GROUP_AUTOREGROUP", &flag, NULL));
    assert_true(flag);
    assert_true(config_boolean(config, DAEMON_NEGOTIATOR, "ALLOW_PSLOT_PREEMPTION", &flag, NULL));
    assert_false(flag);
    config_release(config);
}

TEST(wrong_values_are_blamed_on_their_lines)
{
    assert_check_fails("\nGROUP_AUTOREGROUP = yes\n", DAEMON_NEGOTIATOR,
                       "site.conf:2: GROUP_AUTOREGROUP: 'yes' is neither true nor false");
    assert_check_fails("GROUP_QUOTA_a = many\n", DAEMON_ALL,
                       "site.conf:1: GROUP_QUOTA_a: 'many' is not a number");
    assert_check_fails("GROUP_QUOTA_DYNAMIC_a = 1.5\n", DAEMON_NEGOTIATOR,
                       "site.conf:1: GROUP_QUOTA_DYNAMIC_a: 1.5 is too high");
    assert_check_fails("STARTD.SLOT_TYPE_1_START = (a\n", DAEMON_STARTD,
                       "site.conf:1: STARTD.SLOT_TYPE_1_START: ");
    Config *config = config_of("START = (a\nCGROUP_MEMORY_LIMIT = hard\n");
    assert_true(knobs_check(config, DAEMON_NEGOTIATOR, NULL));
    config_release(config);
}

TEST(names_find_their_most_specific_row)
{
    static const char *const pairs[][2] = {
        {"group_quota_a.b", "GROUP_QUOTA_*"},
        {"GROUP_QUOTA_DYNAMIC_a", "GROUP_QUOTA_DYNAMIC_*"},
        {"GROUP_QUOTA_ROUND_ROBIN_RATE", "GROUP_QUOTA_ROUND_ROBIN_RATE"},
        {"NEGOTIATOR.matlab.x_LIMIT", "*_LIMIT"},
        {"SLOT_TYPE_12", "SLOT_TYPE_*"},
        {"SLOT_TYPE_1_BACKFILL", "SLOT_TYPE_*_BACKFILL"},
        {"SLOT_TYPE_1_START", "START"},
        {"SLOT2_RANK", "RANK"},
        {"SYSTEM_PERIODIC_HOLD_NAMES", "SYSTEM_PERIODIC_*_NAMES"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(knob_find(pairs[i][0])->name, pairs[i][1]);
    assert_null(knob_find("GROUP_QUOTA_"));
    assert_null(knob_find("SLOT_TYPE_1_Team"));
    assert_int_equal(knob_readers("SLOT_TYPE_1_Team"), DAEMON_STARTD);
    assert_int_equal(knob_readers("SLOT_WEIGHT"), DAEMON_ALL);
    assert_int_equal(knob_readers("schedd.SLOT_WEIGHT"), DAEMON_SCHEDD);
    assert_int_equal(knob_readers("Team"), DAEMON_NONE);
}

TEST(every_row_stands_once_and_its_default_fits_its_type)
{
    size_t count;
    const Knob *knobs = knob_table(&count);
    Config *config = config_of("");
    for (const Knob *knob = knobs; knob < knobs + count; knob++) {
        assert_ptr_equal(knob_find(knob->name), knob);
        if (knob->fallback)
            assert_true(config_set(config, knob->name, knob->fallback, "defaults", NULL));
    }
    assert_true(knobs_check(config, DAEMON_ALL, NULL));
    config_release(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_leave_their_base_alone),
        cmocka_unit_test(an_edit_extends_what_each_daemon_has),
        cmocka_unit_test(detected_facts_yield_to_files),
        cmocka_unit_test(macros_know_their_lines),
        cmocka_unit_test(line_ends_do_not_matter),
        cmocka_unit_test(a_root_file_brings_in_the_local_ones),
        cmocka_unit_test(a_summary_takes_nothing_from_this_host),
        cmocka_unit_test(programs_are_never_run),
        cmocka_unit_test(templates_that_are_passed_over_say_so),
        cmocka_unit_test(errors_have_a_place_and_a_cause),
        cmocka_unit_test(runaway_expansions_are_refused),
        cmocka_unit_test(formats_are_checked_before_use),
        cmocka_unit_test(random_macros_repeat),
        cmocka_unit_test(typed_values_may_be_expressions_or_empty),
        cmocka_unit_test(wrong_values_are_blamed_on_their_lines),
        cmocka_unit_test(names_find_their_most_specific_row),
        cmocka_unit_test(every_row_stands_once_and_its_default_fits_its_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
