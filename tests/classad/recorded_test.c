// Expressions whose values were recorded from HTCondor 25.7.2's own library.
#include "tests/support/test.h"

#include <stdio.h>
#include <time.h>

#include "core/classad/ad_reader.h"
#include "core/classad/eval.h"
#include "core/classad/value_json.h"

// Says about the expression whatever the recorded case says.
static json_t *answer(const json_t *recorded, const Record *my, const Record *target)
{
    Store *store = store_create();
    Eval eval = {0};
    Text unparsed = {0};
    json_t *source = json_object_get(recorded, "expr");
    const Expr *expr = expr_parse(store, json_string_value(source), NULL);
    json_t *ours = expr ? value_to_typed_json(eval_expr(&eval, expr, my, target)) : json_object();
    if (json_object_get(recorded, "unparsed") && expr) {
        if (!json_object_get(recorded, "type"))
            json_object_clear(ours);
        expr_unparse(expr, &unparsed);
        json_object_set_new(ours, "unparsed", json_string(unparsed.bytes));
    }
    json_object_set(ours, "expr", source);
    text_free(&unparsed);
    eval_free(&eval);
    store_release(store);
    return ours;
}

static void print_case(const char *who, const json_t *json)
{
    char *text = json_dumps(json, JSON_SORT_KEYS);
    print_error("%s %s\n", who, text);
    free(text);
}

static void check_cases(const char *command, const Record *my, const Record *target)
{
    FILE *lines = popen(command, "r");
    size_t count = 0, wrong = 0;
    for (json_t *recorded; (recorded = json_loadf(lines, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
        json_t *ours = answer(recorded, my, target);
        if (!json_equal(ours, recorded)) {
            print_case("HTCondor:", recorded);
            print_case("eyrie:   ", ours);
            wrong++;
        }
        json_decref(ours);
        json_decref(recorded);
    }
    assert_true(feof(lines));
    assert_int_equal(pclose(lines), 0);
    assert_true(count > 1000);
    assert_int_equal(wrong, 0);
}

TEST(common_expressions_agree)
{
    check_cases("xz -dc tests/classad/expressions.jsonl.xz", NULL, NULL);
}

// See record.py.
TEST(the_whole_language_agrees)
{
    Store *store = store_create();
    Ads ads = {0};
    assert_true(ads_read_file(store, "tests/classad/my.ads", &ads, NULL));
    assert_true(ads_read_file(store, "tests/classad/target.ads", &ads, NULL));
    AdRecord my = record_of_ad(ads.at[0]), target = record_of_ad(ads.at[1]);
    check_cases("xz -dc tests/classad/language.jsonl.xz", &my.record, &target.record);
    vec_free(&ads);
    store_release(store);
}

int main(void)
{
    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_expressions_agree),
        cmocka_unit_test(the_whole_language_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
