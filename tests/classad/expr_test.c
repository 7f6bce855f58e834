#include "tests/support/test.h"

#include "core/classad/expr.h"

static const Expr *parsed(const char *source)
{
    const Expr *expr = expr_parse(store_lasting(), source, NULL);
    assert_non_null(expr);
    return expr;
}

static void check_fault(const char *source, int column, const char *cause)
{
    Error error = {0};
    assert_null(expr_parse(store_lasting(), source, &error));
    assert_string_equal(error.cause, cause);
    assert_int_equal(error.column, column);
    error_clear(&error);
}

TEST(faults_have_a_column_and_a_cause)
{
    check_fault("", 1, "expected a value, but the expression ends");
    check_fault("Cpus = 1", 6, "expected an operator, not '='");
    check_fault("size(a b)", 8, "expected ',' or ')', not 'b'");
    check_fault("a ? b", 6, "expected ':', but the expression ends");
    check_fault("MY.", 4, "expected an attribute name, but the expression ends");
    check_fault("1 + 010", 5, "an integer cannot start with 0");
    check_fault("a == \xE2\x80\x9Cx", 6, "expected a value, not a curly quote");
    check_fault("a == \xE2\x82\xAC", 6, "expected a value, not the byte 0xE2");
}

TEST(nesting_is_limited)
{
    static const char *const steps[] = {"(", "{", "[a=", "f(", "!", "a?b:", "a?:", "a[", "a."};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        Text source = {0};
        Error error = {0};
        for (int depth = 0; depth < 100000; depth++)
            text_add(&source, steps[i]);
        assert_null(expr_parse(store_lasting(), source.bytes, &error));
        assert_string_equal(error.cause, "the expression nests more than 1000 deep");
        error_clear(&error);
        text_free(&source);
    }
}

TEST(hashes_follow_structure)
{
    Store *store = store_create();
    assert_ptr_equal(parsed("a + 1"), parsed("a + 1"));
    assert_true(expr_hash(parsed("a + f(1)")) == expr_hash(expr_parse(store, "A+F( 1 )", NULL)));
    static const char *const distinct[] = {
        "a + 1", "a - 1", "1 + a", "a + 1.0", "MY.a",    "TARGET.a", "a",      "\"a\"",
        "\"A\"", "-a",    "!a",    "[a = 1]", "[b = 1]", "{1}",      "a && b", "a || b"};
    for (size_t i = 0; i < COUNT_OF(distinct); i++)
        for (size_t j = 0; j < i; j++)
            assert_true(expr_hash(parsed(distinct[i])) != expr_hash(parsed(distinct[j])));
    store_release(store);
}

TEST(conjuncts_pass_through_parentheses)
{
    Exprs conjuncts = {0};
    Text text = {0};
    expr_conjuncts(parsed("((a && true) && (b || c && d)) && e > 1"), &conjuncts);
    vec_each(conjunct, &conjuncts) {
        expr_unparse(*conjunct, &text);
        text_add_char(&text, ';');
    }
    assert_string_equal(text.bytes, "a;true;(b || c && d);e > 1;");
    vec_free(&conjuncts);
    text_free(&text);
}

// After countMatches has looked for a name, HTCondor stays where that search ended.
TEST(conjuncts_are_not_parted_from_a_call_that_strays)
{
    static const struct {
        const char *source;
        size_t count;
    } splits[] = {{"a && (b && countMatches(Need, GPUs) > 0) && c", 1},
                  {"countMatches(TARGET.Need, GPUs) && c", 1},
                  {"(countMatches(MY.Need, TARGET.GPUs) >= Wanted) && c", 2},
                  {"countMatches(MY.Need, TARGET.GPUs) == 0 && c", 1},
                  {"countMatches(MY.Need, TARGET.GPUs) >= 0 && c", 1},
                  {"a && countMatches(Need, GPUs)", 2}};
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        Exprs conjuncts = {0};
        expr_conjuncts(parsed(splits[i].source), &conjuncts);
        assert_int_equal(conjuncts.count, splits[i].count);
        vec_free(&conjuncts);
    }
}

static void check_references(const char *source, const char *expected, unsigned flags)
{
    static const char *const scopes[] = {"", "MY.", "TARGET."};
    References references = {0};
    Text text = {0};
    assert_int_equal(expr_references(parsed(source), &references), flags);
    vec_each(reference, &references)
        text_format(&text, "%s%s ", scopes[reference->scope], name_text(reference->name));
    assert_string_equal(text_string(&text), expected);
    vec_free(&references);
    text_free(&text);
}

TEST(references_cover_what_evaluation_reads)
{
    check_references("Cpus + my.Disk > size(other.Name)", "Cpus MY.Disk TARGET.Name ", 0);
    check_references("GPUs.Cpus", "MY.Cpus TARGET.Cpus GPUs ", 0);
    check_references("{1, MY.GPUs}", "MY.GPUs TARGET.GPUs ", 0);
    check_references("countMatches(MY.Rank, TARGET.GPUs) > Cpus",
                     "MY.Rank TARGET.Rank MY.GPUs TARGET.GPUs MY.Cpus TARGET.Cpus ",
                     EXPR_SHIFTS_SCOPE);
    check_references("TARGET.CurrentTime", "TARGET.CurrentTime ", EXPR_READS_CLOCK);
    check_references("formatTime()", "", EXPR_READS_CLOCK);
    check_references("formatTime(QDate)", "QDate ", 0);
    check_references("random() + time()", "", EXPR_IS_RANDOM | EXPR_READS_CLOCK);
    check_references("TARGET[Name]", "Name ", EXPR_READS_ANY);
    check_references("eval(Name)", "Name ", EXPR_READS_ANY);
    check_references("ResourcesInUseByUser(User)", "User ", EXPR_READS_USAGE);
}

TEST(a_lone_attribute_is_a_reference)
{
    Reference reference;
    assert_true(expr_is_reference(parsed("((MY.Start))"), &reference));
    assert_true(reference.name == NAME_Start && reference.scope == SCOPE_MY);
    assert_false(expr_is_reference(parsed("!Start"), &reference));
    assert_false(expr_is_reference(parsed("GPUs.Name"), &reference));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_have_a_column_and_a_cause),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(hashes_follow_structure),
        cmocka_unit_test(conjuncts_pass_through_parentheses),
        cmocka_unit_test(conjuncts_are_not_parted_from_a_call_that_strays),
        cmocka_unit_test(references_cover_what_evaluation_reads),
        cmocka_unit_test(a_lone_attribute_is_a_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
