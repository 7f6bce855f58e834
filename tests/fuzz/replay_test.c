// Runs each input that once found a fault: tests/fuzz/found/TARGET-WHAT.
#include "tests/support/test.h"

#include <dirent.h>
#include <stdio.h>

#include "tests/fuzz/targets.h"

#define FOUND "tests/fuzz/found/"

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
    DIR *folder = opendir(FOUND);
    assert_non_null(folder);
    Arena arena = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const FuzzTarget *target = fuzz_targets;
        while (target->name && !string_has_prefix_nocase(entry->d_name, target->name))
            target++;
        if (target->name)
            replay(target, arena_format(&arena, FOUND "%s", entry->d_name));
        else if (entry->d_name[0] != '.')
            fail_msg("%s names no target", entry->d_name);
    }
    arena_free(&arena);
    closedir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_found_input_passes_its_target)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
