// Expressions whose values were recorded from HTCondor 25.7.2's own library.
#include "tests/support/test.h"

#include <stdio.h>

#include "core/classad/eval.h"
#include "core/classad/value_json.h"

static bool agrees(const json_t *recorded)
{
    Store *store = store_create();
    Eval eval = {0};
    const char *source = json_string_value(json_object_get(recorded, "expr"));
    const Expr *expr = expr_parse(store, source, NULL);
    json_t *answer = expr ? value_to_typed_json(eval_expr(&eval, expr, NULL, NULL)) : json_object();
    json_object_set_new(answer, "expr", json_string(source));
    bool is_same = json_equal(answer, recorded);
    if (!is_same) {
        json_dumpf(json_pack("[OO]", recorded, answer), stderr, 0);
        print_error("\n");
    }
    json_decref(answer);
    eval_free(&eval);
    store_release(store);
    return is_same;
}

TEST(random_expressions_agree)
{
    FILE *lines = popen("xz -dc tests/classad/expressions.jsonl.xz", "r");
    size_t count = 0, wrong = 0;
    for (json_t *recorded; (recorded = json_loadf(lines, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
        wrong += !agrees(recorded);
        json_decref(recorded);
    }
    assert_int_equal(pclose(lines), 0);
    assert_true(count > 1000);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_expressions_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
