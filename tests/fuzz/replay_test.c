// Runs each input that once found a fault: tests/fuzz/found/TARGET-WHAT.
#include "tests/support/test.h"

#include <glob.h>
#include <stdio.h>

#include "tests/fuzz/targets.h"

static void replay(const FuzzTarget *target, const char *path)
{
    Text text = {0};
    FILE *file = fopen(path, "re");
    assert_non_null(file);
    for (int c; (c = getc(file)) != EOF;)
        text_add_char(&text, (char)c);
    fclose(file);
    print_message("# %s\n", path);
    fuzz_run(target, text_string(&text), text.length);
    text_free(&text);
}

TEST(every_found_input_passes_its_target)
{
    glob_t found;
    assert_int_equal(glob("tests/fuzz/found/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const FuzzTarget *target = fuzz_targets;
        while (target->name && !string_has_prefix_nocase(path_base(found.gl_pathv[i]), target->name))
            target++;
        if (!target->name)
            fail_msg("%s names no target", found.gl_pathv[i]);
        replay(target, found.gl_pathv[i]);
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_found_input_passes_its_target)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
