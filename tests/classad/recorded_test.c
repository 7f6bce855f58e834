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

typedef bool Check(const json_t *recorded, const Ad *my, const Ad *target);

static bool has_recorded_value(const json_t *recorded, const Ad *my, const Ad *target)
{
    AdRecord mine = record_of_ad(my), theirs = record_of_ad(target);
    json_t *ours = answer(recorded, &mine.record, target ? &theirs.record : NULL);
    bool is_same = json_equal(ours, recorded);
    if (!is_same) {
        print_case("HTCondor:", recorded);
        print_case("eyrie:   ", ours);
    }
    json_decref(ours);
    return is_same;
}

// An ad that notes when it is asked for an attribute that no reference led to.
typedef struct Watched Watched;
struct Watched {
    Record record;
    const Ad *ad;
    Watched *other;
    Map foreseen;
    unsigned *surprises;
};

static bool find_watched(const Record *record, Name name, Arena *scratch, Value *value)
{
    const Watched *side = (const Watched *)record;
    bool is_scope = name == NAME_MY || name == NAME_TARGET || name == name_of("other") ||
                    name == name_of("self") || name == name_of("parent") || name == name_of("root");
    *side->surprises += !is_scope && !map_find(&side->foreseen, name);
    AdRecord inner = record_of_ad(side->ad);
    return inner.record.find(&inner.record, name, scratch, value);
}

// Follows references through both ads, as a cache of results must. Returns EXPR_ flags.
static unsigned foresee(Watched *home, const Expr *expr, bool is_shifted)
{
    References references = {0};
    unsigned flags = expr_references(expr, &references);
    vec_each(reference, &references) {
        for (Scope scope = SCOPE_MY; scope <= SCOPE_TARGET; scope++) {
            Watched *side = scope == SCOPE_MY ? home : home->other;
            bool is_new = false;
            if (is_shifted || reference->scope == SCOPE_EITHER || reference->scope == scope)
                map_insert(&side->foreseen, reference->name, &is_new);
            const Value *value = is_new ? ad_find(side->ad, reference->name) : NULL;
            if (value && value->type == VALUE_EXPR)
                flags |= foresee(side, value->expr, is_shifted);
        }
    }
    vec_free(&references);
    return flags;
}

static bool reads_only_its_references(const json_t *recorded, const Ad *my, const Ad *target)
{
    const char *source = json_string_value(json_object_get(recorded, "expr"));
    const Expr *expr = expr_parse(store_lasting(), source, NULL);
    if (!expr)
        return true;
    unsigned surprises = 0;
    Watched theirs, mine = {{find_watched}, my, &theirs, .surprises = &surprises};
    theirs = (Watched){{find_watched}, target, &mine, .surprises = &surprises};
    unsigned flags = foresee(&mine, expr, false);
    if (flags & EXPR_SHIFTS_SCOPE) {
        map_free(&mine.foreseen);
        map_free(&theirs.foreseen);
        flags |= foresee(&mine, expr, true);
    }
    Eval eval = {0};
    if (!(flags & EXPR_READS_ANY))
        eval_expr(&eval, expr, &mine.record, &theirs.record);
    if (surprises)
        print_error("reads more than its references: %s\n", source);
    eval_free(&eval);
    map_free(&mine.foreseen);
    map_free(&theirs.foreseen);
    return !surprises;
}

static void check_cases(const char *command, Check *agrees, const Ad *my, const Ad *target)
{
    FILE *lines = popen(command, "r");
    size_t count = 0, wrong = 0;
    for (json_t *recorded; (recorded = json_loadf(lines, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
        wrong += !agrees(recorded, my, target);
        json_decref(recorded);
    }
    assert_true(feof(lines));
    assert_int_equal(pclose(lines), 0);
    assert_true(count > 1000);
    assert_int_equal(wrong, 0);
}

TEST(common_expressions_agree)
{
    check_cases("xz -dc tests/classad/expressions.jsonl.xz", has_recorded_value, NULL, NULL);
}

// See record.py.
static void check_language(Check *agrees)
{
    Store *store = store_create();
    Ads ads = {0};
    assert_true(ads_read_file(store, "tests/classad/my.ads", &ads, NULL));
    assert_true(ads_read_file(store, "tests/classad/target.ads", &ads, NULL));

    check_cases("xz -dc tests/classad/language.jsonl.xz", agrees, ads.at[0], ads.at[1]);
    vec_free(&ads);
    store_release(store);
}

TEST(the_whole_language_agrees)
{
    check_language(has_recorded_value);
}

TEST(references_foresee_every_lookup)
{
    check_language(reads_only_its_references);
}

int main(void)
{
    setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", 1);
    tzset();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(common_expressions_agree),
        cmocka_unit_test(the_whole_language_agrees),
        cmocka_unit_test(references_foresee_every_lookup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
