// The manuals name every command, key, column and role that the tables have.
#include "tests/support/test.h"

#include "core/base/file.h"
#include "tui/keys.h"

static void assert_mentions(const char *manual, const char *name)
{
    Arena arena = {0};
    Text plain = {0};
    for (const char *c = file_read_text(&arena, manual, NULL); *c; c++)
        if (*c != '\\') // a table escapes its bars
            text_add_char(&plain, *c);
    if (!strstr(text_string(&plain), arena_format(&arena, "`%s`", name)))
        fail_msg("%s lacks `%s`", manual, name);
    text_free(&plain);
    arena_free(&arena);
}

TEST(every_command_is_documented_with_its_usage)
{
    Arena arena = {0};
    size_t count;
    const Command *commands = command_table(&count);
    for (size_t i = 0; i < count; i++)
        assert_mentions("docs/commands.md", command_usage(&commands[i], &arena));
    arena_free(&arena);
}

static void assert_columns_documented(Desk *desk, const char *line)
{
    Query query = {.medium = MEDIUM_JSON};
    assert_non_null(command_parse((Words){.line = line}, &query, NULL));
    Page *page = page_build(desk, &query, NULL);
    assert_non_null(page);
    vec_each(part, &page->parts)
        if ((*part)->key || &(*part)->table == page->table)
            vec_each(shown, &(*part)->table.shown)
                assert_mentions("docs/commands.md", shown->column.key);
    page_free(page);
    query_free(&query);
}

TEST(every_json_key_is_documented)
{
    static const char *const lines[] = {"pool",           "slots",           "jobs",   "groups",
                                        "users",          "limits",          "config", "plan",
                                        "step",           "decision 4",      "events", "ad 1.0",
                                        "pool --history", "pool --machines", "staged"};
    Desk desk = {.session = session_open(&(Source){SOURCE_SCENARIO, .place = "tests/screens/pool"},
                                         NULL, NULL)};
    assert_non_null(desk.session);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_columns_documented(&desk, lines[i]);
    desk_close(&desk);
}

TEST(every_key_is_documented)
{
    size_t count;
    const Binding *bindings = key_table(&count);
    for (size_t i = 0; i < count; i++)
        if (bindings[i].label)
            assert_mentions("docs/console.md", bindings[i].label);
}

TEST(every_role_is_documented)
{
#define ASSERT_ROLE(constant, name) assert_mentions("docs/themes.md", name);
    ROLES(ASSERT_ROLE)
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_is_documented_with_its_usage),
        cmocka_unit_test(every_json_key_is_documented),
        cmocka_unit_test(every_key_is_documented),
        cmocka_unit_test(every_role_is_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
