// What cannot be recorded from HTCondor: the context, the limits, and results as JSON.
#include "tests/support/test.h"

#include <time.h>

#include "core/classad/eval.h"
#include "core/classad/value_json.h"

static Eval eval;
static Arena arena;

static Value evaluated(const char *source)
{
    const Expr *expr = expr_parse(store_lasting(), source, NULL);
    assert_non_null(expr);
    eval_free(&eval);
    return eval_expr(&eval, expr, NULL, NULL);
}

static void check(const char *source, const char *expected)
{
    Text text = {0};
    value_unparse(evaluated(source), &text);
    assert_string_equal(text_finish(&text, &arena), expected);
}

static const char *repeated(const char *part, int count)
{
    Text text = {0};
    while (count--)
        text_add(&text, part);
    return text_finish(&text, &arena);
}

// An ad in which a0 is `first`, and each later attribute is `before` the previous `after` it again.
static const char *ladder(const char *first, const char *before, const char *after, int steps)
{
    Text text = {0};
    text_format(&text, "[a0 = %s;", first);
    for (int i = 1; i <= steps; i++)
        text_format(&text, "a%d = %s(a%d %s a%d);", i, before, i - 1, after, i - 1);
    text_format(&text, "].a%d", steps);
    return text_finish(&text, &arena);
}

TEST(the_clock_comes_from_the_context)
{
    eval.now = 1700000000;
    check("{time(), CurrentTime, MY.CurrentTime, [CurrentTime = 1].CurrentTime}",
          "{ 1700000000,1700000000,1700000000,1 }");
    check("{currentTime(), absTime() == currentTime(), dayTime(), timeZoneOffset()}",
          "{ absTime(\"2023-11-14T17:13:20-05:00\"),true,relTime(\"17:13:20\"),"
          "relTime(\"-05:00:00\") }");
    check("formatTime()", "\"Tue Nov 14 17:13:20 2023\"");
}

TEST(randomness_comes_from_the_context)
{
    eval.random_state = 7;
    int64_t first = evaluated("random(1000000)").integer;
    assert_true(evaluated("random(1000000)").integer != first);
    eval.random_state = 7;
    assert_int_equal(evaluated("random(1000000)").integer, first);
    check("{random(1), random() < 1, isReal(random(2.5)), random(\"a\")}", "{ 0,true,true,error }");
    check("random(0)", "error");
}

static const char *map_user(const void *maps, const char *map, const char *user, Arena *scratch)
{
    bool is_known = strcmp(map, "groups") == 0 && strcmp(user, "ann") == 0;
    return is_known ? arena_string(scratch, maps) : NULL;
}

TEST(user_maps_come_from_the_context)
{
    eval.map_user = map_user;
    eval.maps = "bio, Chem";
    check("userMap(\"groups\", \"ann\")", "\"bio, Chem\"");
    check("userMap(\"groups\", \"ann\", \"chem\")", "\"Chem\"");
    check("userMap(\"groups\", \"ann\", \"law\", \"guest\")", "\"bio\"");
    check("userMap(\"groups\", \"ann\", undefined)", "\"bio\"");
    check("userMap(\"groups\", \"bob\", \"chem\")", "undefined");
    check("userMap(\"groups\", \"bob\", \"chem\", \"guest\")", "\"guest\"");
}

static bool usage_of(const void *accountant, const char *user, bool of_group, double *usage)
{
    *usage = of_group ? 40 : 2.5;
    return strcmp(user, accountant) == 0;
}

static const Record *slot_named(const void *machine, const char *name)
{
    return strcmp(name, "slot2") == 0 ? machine : NULL;
}

TEST(a_daemons_own_functions_need_its_context)
{
    const char *source = "{ResourcesInUseByUser(\"ann\"), ResourcesInUseByUsersGroup(\"ann\"),"
                         "SlotEval(\"slot2\", Cpus + 1), SlotEval(\"slot3\", 1)}";
    check(source, "{ error,error,error,error }");
    AdDraft draft = {.store = store_lasting()};
    ad_draft_set(&draft, NAME_Cpus, value_integer(4));
    static AdRecord slot;
    slot = record_of_ad(ad_draft_finish(&draft));
    eval.usage_of = usage_of;
    eval.accountant = "ann";
    eval.slot_named = slot_named;
    eval.machine = &slot;
    check(source, "{ 2.5,40.0,5,undefined }");
}

TEST(results_outlive_their_scope)
{
    Value list = evaluated("[a = 1; b = {a + 1, [c = a; d = d]}].b");
    assert_string_equal(value_source(list, &arena), "{ 2,[ c = 1; d = error ] }");
    const Nested *nested = evaluated("[a = 1; b = [c = a; d = d]].b").nested;
    assert_int_equal(eval_nested(&eval, nested, name_of("C")).integer, 1);
    assert_int_equal(eval_nested(&eval, nested, name_of("d")).type, VALUE_ERROR);
    assert_int_equal(eval_nested(&eval, nested, NAME_Cpus).type, VALUE_UNDEFINED);
}

TEST(a_whole_ad_is_a_value_and_json_keeps_unevaluated_parts)
{
    AdDraft draft = {.store = store_lasting()};
    ad_draft_set(&draft, NAME_Cpus, value_integer(4));
    assert_true(ad_draft_parse(&draft, NAME_Rank, "{Cpus * 2, [a = Cpus]}", NULL));
    AdRecord my = record_of_ad(ad_draft_finish(&draft));
    Value whole = eval_expr(&eval, expr_parse(store_lasting(), "MY", NULL), &my.record, NULL);
    assert_string_equal(value_source(whole, &arena), "[ Cpus = 4; Rank = { 8,[ a = 4 ] } ]");
    json_t *json = value_to_json(*ad_find(my.ad, NAME_Rank));
    char *text = json_dumps(json, JSON_COMPACT);
    assert_string_equal(text, "[\"/Expr(Cpus * 2)/\",{\"a\":\"/Expr(Cpus)/\"}]");
    free(text);
    json_decref(json);
}

static const Expr *sum_of_ones(int doublings)
{
    return expr_parse(store_lasting(), ladder("1", "", "+", doublings), NULL);
}

TEST(an_expression_just_under_the_work_limit_is_barred_and_others_are_not)
{
    Eval own = {0};
    const Expr *other = expr_parse(store_lasting(), ladder("2", "", "-", 15), NULL);
    int answers = 0;
    for (int i = 0; i < 1000; i++)
        answers += eval_expr(&own, sum_of_ones(17), NULL, NULL).type == VALUE_INTEGER;
    assert_in_range(answers, 5, 40);
    assert_int_equal(own.overruns, 1000 - answers);
    assert_int_equal(eval_expr(&own, other, NULL, NULL).type, VALUE_INTEGER);
    own.now++;
    assert_int_equal(eval_expr(&own, sum_of_ones(17), NULL, NULL).type, VALUE_ERROR);
    assert_int_equal(eval_expr(&own, sum_of_ones(8), NULL, NULL).integer, 1 << 8);
    eval_free(&own);
}

TEST(many_costly_expressions_share_a_few_rations)
{
    Eval own = {0};
    for (int i = 0; i < 200; i++) {
        const char *source =
            arena_format(&arena, "regexp(\"(a+)+$\", \"%sb%d\")", repeated("a", 40), i);
        const Expr *expr = expr_parse(store_lasting(), source, NULL);
        for (int again = 0; again < 2; again++)
            assert_int_equal(eval_expr(&own, expr, NULL, NULL).type, VALUE_ERROR);
        if (!i)
            meter_charge(&own.meter, 0, (int64_t)6 * RATION); // to be quick
    }
    assert_in_range(own.meter.spent, 0, (int64_t)9 * RATION);
    assert_int_equal(eval_expr(&own, sum_of_ones(8), NULL, NULL).integer, 1 << 8);
    eval_free(&own);
}

TEST(rations_start_afresh_when_the_clock_moves)
{
    Eval own = {0};
    for (own.now = 0; own.now < 3; own.now++) {
        meter_turn_to(&own.meter, own.now);
        meter_charge(&own.meter, 0, (int64_t)20 * RATION);
    }
    assert_int_equal(eval_expr(&own, sum_of_ones(15), NULL, NULL).integer, 1 << 15);
    eval_free(&own);
}

TEST(a_series_of_ordinary_evaluations_ends_with_its_credit)
{
    Eval own = {0};
    Credit credit = {.holder = 2, .steps = 100000};
    const Expr *expr = sum_of_ones(8);
    meter_charge(&own.meter, 0, (int64_t)10 * RATION);
    int answers = 0;
    for (int i = 0; i < 1000; i++)
        answers += eval_on_credit(&own, &credit, expr, NULL, NULL).type == VALUE_INTEGER;
    assert_in_range(answers, 20, 200);
    assert_true(credit.is_spent && own.overruns == 1);
    own.now++;
    Credit again = {.holder = 2, .steps = 100000}, anothers = {.holder = 1, .steps = 100000};
    assert_int_equal(eval_on_credit(&own, &again, expr, NULL, NULL).type, VALUE_ERROR);
    assert_int_equal(eval_on_credit(&own, &anothers, expr, NULL, NULL).integer, 1 << 8);
    eval_free(&own);
}

TEST(large_honest_expressions_work)
{
    check(arena_format(&arena, "%strue", repeated("\"a\" == \"b\" || ", 20000)), "true");
    check(arena_format(&arena, "%s0", repeated("2 - 1 + ", 20000)), "20000");
    check(arena_format(&arena, "%s1%s", repeated("ifThenElse(false,0,", 998), repeated(")", 998)),
          "1");
    check(ladder("1", "", "?:", 399), "1");
    check(arena_format(&arena, "regexp(\"^(%sz)$\", \"z\")", repeated("node01.example.org|", 600)),
          "true");
    check(arena_format(&arena, "regexp(\"PATH=.*x\", \"%sPATH=x\")", repeated("A=bcdefg;", 20000)),
          "true");
}

TEST(hostile_expressions_are_errors)
{
    check(ladder("1", "", "?:", 400), "error");
    check(ladder("1", "", "+", 60), "error");
    check(ladder("\"ab\"", "strcat", ",", 60), "error");
    check(ladder("1", "[b = 1].b + ", "+", 60), "error");
    check(arena_format(&arena, "[a = %sa%s].a", repeated("debug(", 990), repeated(")", 990)),
          "error");
    check("[a = {a[0] + a[0]}].a[0]", "error");
    check("[a = self; b = self]", "error");
    check("[a = {a, a}; c = a.b].c", "error");
    check("[a = \"eval(a)\"; b = eval(a)].b", "error");
    check("[a = {self, self}; b = countMatches(b, a)].b", "error");
    check(arena_format(&arena, "regexp(\"(a+)+$\", \"%s!\")", repeated("a", 60)), "error");
    check(arena_format(&arena, "regexp(\"a*[bc]\", \"%s\")", repeated("a", 500000)), "error");
}

TEST(extreme_integers_wrap)
{
    check("-9223372036854775808 / -1", "9223372036854775807");
    check("-9223372036854775808 % -1", "0");
    check("quantize(-9223372036854775806, -1)", "-9223372036854775807");
    check("9223372036854775807 + 1", "-9223372036854775808");
}

static void check_json(const char *source, const char *expected)
{
    json_t *json = value_to_typed_json(evaluated(source));
    char *text = json_dumps(json, 0);
    assert_string_equal(text, expected);
    free(text);
    json_decref(json);
}

TEST(every_value_has_json)
{
    check_json("1 + 2", "{\"type\": \"integer\", \"value\": 3}");
    check_json("absTime(\"1970-01-02T00:00:00Z\")", "{\"type\": \"integer\", \"value\": 86400}");
    check_json("relTime(90)", "{\"type\": \"real\", \"value\": 90.0}");
    check_json("error", "{\"type\": \"error\"}");
    check_json("{1.5, undefined, error, [a = {true}]}",
               "{\"type\": \"list\", \"value\": [1.5, null, \"/Expr(error)/\", {\"a\": [true]}]}");
    check_json("real(\"-inf\")", "{\"type\": \"real\", \"value\": \"/Expr(real(\\\"-INF\\\"))/\"}");
    check_json("['\xFF' = \"é\xC3 \xED\xA0\x80\"]",
               "{\"type\": \"classad\", \"value\": {\"\uFFFD\": \"é\uFFFD \uFFFD\uFFFD\uFFFD\"}}");
}

int main(void)
{
    setenv("TZ", "EST5", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_comes_from_the_context),
        cmocka_unit_test(randomness_comes_from_the_context),
        cmocka_unit_test(user_maps_come_from_the_context),
        cmocka_unit_test(a_daemons_own_functions_need_its_context),
        cmocka_unit_test(results_outlive_their_scope),
        cmocka_unit_test(a_whole_ad_is_a_value_and_json_keeps_unevaluated_parts),
        cmocka_unit_test(an_expression_just_under_the_work_limit_is_barred_and_others_are_not),
        cmocka_unit_test(many_costly_expressions_share_a_few_rations),
        cmocka_unit_test(rations_start_afresh_when_the_clock_moves),
        cmocka_unit_test(a_series_of_ordinary_evaluations_ends_with_its_credit),

        cmocka_unit_test(large_honest_expressions_work),
        cmocka_unit_test(hostile_expressions_are_errors),
        cmocka_unit_test(extreme_integers_wrap),
        cmocka_unit_test(every_value_has_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
