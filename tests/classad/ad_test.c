#include "tests/support/test.h"

#include "core/classad/eval.h"
#include "tests/classad/ads.h"

static void check_ad(const Ad *ad, const char *expected)
{
    Text text = {0};
    write_ad(ad, &text);
    assert_string_equal(text.bytes, expected);
    text_free(&text);
}

static const Ad *changed(const Ad *parent, Name name, const char *expression)
{
    AdDraft draft = {.store = store_lasting(), .parent = parent};
    if (expression)
        assert_true(ad_draft_parse(&draft, name, expression, NULL));
    else
        ad_draft_delete(&draft, name);
    return ad_draft_finish(&draft);
}

TEST(a_child_overrides_and_drops_without_touching_its_parent)
{
    const Ad *parent = changed(changed(NULL, NAME_Cpus, "8"), NAME_Disk, "undefined");
    const Ad *child = changed(changed(parent, NAME_Cpus, "1"), NAME_Disk, NULL);
    check_ad(child, "Cpus = 1\n\n");
    check_ad(parent, "Cpus = 8\nDisk = undefined\n\n");
    assert_null(ad_find(child, NAME_Disk));
    assert_null(ad_find(NULL, NAME_Disk));
    check_ad(changed(child, NAME_Disk, "5"), "Cpus = 1\nDisk = 5\n\n");
}

TEST(a_long_line_of_drafts_keeps_every_change)
{
    const Ad *ad = changed(changed(NULL, NAME_Disk, "1"), NAME_Rank, "2");
    for (int i = 0; i < 1000; i++)
        ad = i == 300   ? changed(ad, NAME_Disk, NULL)
             : i == 400 ? changed(ad, NAME_Memory, "3")
                        : changed(ad, NAME_Cpus, i % 2 ? "4" : "5");
    check_ad(ad, "Cpus = 4\nMemory = 3\nRank = 2\n\n");
}

TEST(a_draft_copies_strings_and_can_be_evaluated)
{
    char name[] = "slot1";
    AdDraft draft = {.store = store_create(), .parent = changed(NULL, NAME_Rank, "size(Name)")};
    ad_draft_set(&draft, NAME_Name, value_string(name));
    name[1] = '\0';
    Eval eval = {0};
    DraftRecord record = record_of_draft(&draft);
    assert_int_equal(eval_attribute(&eval, NAME_Rank, &record.record, NULL).integer, 5);
    ad_draft_delete(&draft, NAME_Rank);
    assert_null(ad_draft_find(&draft, NAME_Rank));
    ad_draft_discard(&draft);
    store_release(draft.store);
    eval_free(&eval);
}

static size_t count_new(const Ad *ad, Map *seen)
{
    Attributes attributes = {0};
    ad_new_expressions(ad, seen, &attributes);
    size_t count = attributes.count;
    vec_free(&attributes);
    return count;
}

TEST(each_expression_is_new_once)
{
    const Ad *parent = changed(changed(NULL, NAME_Start, "Cpus > 1"), NAME_Disk, "{1, [a = 2]}");
    Map seen = {0};
    assert_int_equal(count_new(changed(parent, NAME_Start, "true"), &seen), 0);
    assert_int_equal(count_new(parent, &seen), 1);
    assert_int_equal(count_new(changed(NULL, NAME_Start, "cpus>1"), &seen), 0);
    assert_int_equal(count_new(changed(parent, NAME_Rank, "Cpus > 1"), &seen), 1);
    assert_int_equal(count_new(changed(parent, NAME_GPUs, "{GPUs_a}"), &seen), 1);
    map_free(&seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_overrides_and_drops_without_touching_its_parent),
        cmocka_unit_test(a_long_line_of_drafts_keeps_every_change),
        cmocka_unit_test(a_draft_copies_strings_and_can_be_evaluated),
        cmocka_unit_test(each_expression_is_new_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
