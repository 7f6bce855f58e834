// Words, glyphs, completion and themes.
#include "tests/support/test.h"

#include <locale.h>

#include "tui/complete.h"
#include "tui/glyphs.h"
#include "tui/theme.h"
#include "tui/words.h"
#include "views/format.h"

static Arena arena;

static const char *split(const char *line)
{
    Words words = {.line = line};
    Text text = {0};
    const char *word;
    bool whole;
    while ((whole = words_next(&words, &arena, &word, NULL)) && word)
        text_format(&text, "<%s>", word);
    text_add(&text, whole ? "" : "!");
    return text_finish(&text, &arena);
}

TEST(words_split_as_in_a_shell_with_no_expansion)
{
    assert_string_equal(split("  a\t'b  c' \"d e\"f '' "), "<a><b  c><d ef><>");
    assert_string_equal(split("a\\ b \"\\\"\\n\" '\\' $HOME * ~ #1"),
                        "<a b><\"\\n><\\><$HOME><*><~><#1>");
    assert_string_equal(split("a 'b"), "<a>!");
}

TEST(a_quoted_word_comes_back_whole)
{
    const char *hostile = "it's \"a\" \\ b\n--on";
    assert_string_equal(split(shell_quote(&arena, hostile)), arena_format(&arena, "<%s>", hostile));
}

TEST(controls_marks_and_invalid_bytes_are_replaced)
{
    assert_string_equal(glyphs_clean(&arena, "a\033[2J\177\302\233\342\200\217\377\303"),
                        "a?[2J?????");
    assert_string_equal(glyphs_clean(&arena, "é\t日本"), "é 日本");
}

static const char *text_of(const Line *line)
{
    Text text = {0};
    line_text(line, &text);
    return text_finish(&text, &arena);
}

static const char *fitted(const char *text, int width, bool to_right)
{
    Line line = {.arena = &arena}, out = {.arena = &arena};
    line_add(&line, ROLE_TEXT, text);
    line_append_fitted(&out, &line, width, to_right);
    assert_int_equal(line_width(&out), width);
    return text_of(&out);
}

TEST(text_is_cut_and_padded_by_cells)
{
    assert_string_equal(fitted("日本語", 6, false), "日本語");
    assert_string_equal(fitted("日本語", 5, false), "日本…");
    assert_string_equal(fitted("日本語", 4, false), "日… ");
    assert_string_equal(fitted("e\314\201", 3, true), "  e\314\201");
}

TEST(lines_wrap_at_spaces_or_within_long_words)
{
    Line line = {.arena = &arena};
    Lines lines = {0};
    line_add(&line, ROLE_TEXT, "one two");
    line_add(&line, ROLE_BAD, " abcdefghij");
    line_wrap(&line, 7, &lines);
    assert_int_equal(lines.count, 3);
    assert_string_equal(text_of(&lines.at[0]), "one two");
    assert_string_equal(text_of(&lines.at[1]), "abcdefg");
    assert_int_equal(lines.at[2].at[0].role, ROLE_BAD);
    vec_free(&lines);
}

static const char *completed(const char *line)
{
    static const char *knobs[] = {"RANK", "GROUP_QUOTA_a", "GROUP_QUOTA_b"},
                      *users[] = {"ann@example.org"};
    static const char *machines[] = {"node1"}, *attributes[] = {"RequestCpus"};
    Vocabulary words = {{knobs, 3, 0},
                        .users = {users, 1, 0},
                        .machines = {machines, 1, 0},
                        .attributes = {attributes, 1, 0}};
    Completion completion = complete_line(line, &words, NULL, &arena);
    vec_free(&completion.matches);
    return arena_format(&arena, "%.*s%s", (int)(strlen(line) - completion.length), line,
                        completion.common);
}

TEST(completion_follows_the_placeholders)
{
    assert_string_equal(completed("disc"), "discard ");
    assert_string_equal(completed("set gr"), "set GROUP_QUOTA_");
    assert_string_equal(completed("set --on no"), "set --on node1 ");
    assert_string_equal(completed("set --on node1 RANK = 2*req"),
                        "set --on node1 RANK = 2*RequestCpus");
    assert_string_equal(completed("userprio -setc"), "userprio -setceil ");
    assert_string_equal(completed("userprio -setceil a"), "userprio -setceil ann@example.org ");
    assert_string_equal(completed("step --by su"), "step --by submitter ");
    assert_string_equal(completed("stage tests/scr"), "stage tests/screens/");
    assert_string_equal(completed("nonsense x"), "nonsense x");
}

TEST(the_stock_themes_set_every_role)
{
    static const char *const names[] = {"terminal",      "dark",         "light",
                                        "high-contrast", "colour-blind", "mono"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Theme theme;
        assert_true(theme_load(names[i], &theme, NULL));
        assert_int_equal(theme_has_colour(&theme), strcmp(names[i], "mono") != 0);
        for (const Style *style = theme.styles; style < theme.styles + ROLE_COUNT; style++)
            assert_true(style->effects || style->foreground != COLOUR_UNSET ||
                        style->background != COLOUR_UNSET);
    }
}

static void assert_theme_refused(const char *name, const char *cause)
{
    Error error = {0};
    assert_false(theme_load(name, &(Theme){0}, &error));
    char *message = error_describe(&error);
    if (!strstr(message, cause))
        fail_msg("%s lacks %s", message, cause);
    free(message);
    error_clear(&error);
}

TEST(a_users_theme_is_read_or_refused_with_the_cause)
{
    Theme theme;
    assert_true(theme_load("notepad", &theme, NULL));
    assert_int_equal(theme.styles[ROLE_BAD].foreground, 9);
    assert_int_equal(theme.styles[ROLE_BAD].background, COLOUR_RGB | 0x102030);
    assert_theme_refused("misspelt", "no role warnign; did you mean warning?");
    assert_theme_refused("broken", "broken.json:3");
    assert_theme_refused("newer", "\"version\": 1");
    assert_theme_refused("drak", "did you mean dark?");
}

TEST(colours_reduce_to_what_the_terminal_has)
{
    assert_int_equal(colour_reduce(COLOUR_RGB | 0x87afd7, 256), 110);
    assert_int_equal(colour_reduce(COLOUR_RGB | 0xff0000, 8), 1);
    assert_int_equal(colour_reduce(COLOUR_RGB | 0xffffff, 16), 15);
    assert_int_equal(colour_reduce(12, 8), 4);
    assert_int_equal(colour_reduce(COLOUR_DEFAULT, 8), COLOUR_DEFAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_split_as_in_a_shell_with_no_expansion),
        cmocka_unit_test(a_quoted_word_comes_back_whole),
        cmocka_unit_test(controls_marks_and_invalid_bytes_are_replaced),
        cmocka_unit_test(text_is_cut_and_padded_by_cells),
        cmocka_unit_test(lines_wrap_at_spaces_or_within_long_words),
        cmocka_unit_test(completion_follows_the_placeholders),
        cmocka_unit_test(the_stock_themes_set_every_role),
        cmocka_unit_test(a_users_theme_is_read_or_refused_with_the_cause),
        cmocka_unit_test(colours_reduce_to_what_the_terminal_has),
    };
    char *config = realpath("tests/tui/config", NULL);
    setenv("XDG_CONFIG_HOME", config, true);
    free(config);
    setlocale(LC_CTYPE, "C.UTF-8");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
