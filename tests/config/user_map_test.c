#include "tests/config/fixture.h"

#include "core/config/user_map.h"

static const char *read_map(const void *context, const char *path, Arena *arena)
{
    (void)arena;
    if (strcmp(path, "/maps/more.map") == 0)
        return "* ivy included\r\n@include main.map\r\n";
    return strcmp(path, "/maps/main.map") == 0 ? context : NULL;
}

static const UserMaps *maps_of(const char *text, Daemon daemon)
{
    Config *config = config_of("SCHEDD_CLASSAD_USER_MAP_NAMES = m, p, lost, unset\n"
                               "CLASSAD_USER_MAPFILE_m = /maps/main.map\n"
                               "CLASSAD_USER_MAPFILE_lost = /maps/lost.map\n"
                               "CLASSAD_USER_MAP_PREFIX_p = true\n"
                               "CLASSAD_USER_MAPDATA_p @=end\n"
                               "  * ab short\n  * abcd long\n  * /x/ slashes\n"
                               "@end\n");
    const UserMaps *maps = user_maps_create(config, daemon, &(FileSupplier){read_map, text});
    config_release(config);
    return maps;
}

static void assert_maps(const UserMaps *maps, const char *map, const char *user, const char *wanted)
{
    Arena arena = {0};
    const char *value = user_maps_lookup(maps, map, user, &arena);
    assert_string_equal(value ? value : "undefined", wanted);
    arena_free(&arena);
}

// The answers are those of HTCondor 25.7.2.
TEST(the_first_matching_line_wins)
{
    static const char *const answers[][3] = {
        {"m", "alice", "a,b"},      {"m", "bob smith", "x y"},
        {"m", "Dave", "dave"},      {"m", "caarl", "g_aa__r_\\7_caarl"},
        {"m", "erin", "e1,"},       {"m", "anyone", "undefined"},
        {"m", "*", "nobody"},       {"m", "frank", "undefined"},
        {"m", "gina", "undefined"}, {"M.OTHER", "gina", "g"},
        {"m", "a/b", "slash"},      {"m", "u1x2x", "1"},
        {"m", "hal", "undefined"},  {"none", "alice", "undefined"},
        {"p", "abc", "short"},      {"p", "abcde", "long"},
        {"p", "a", "undefined"},    {"p", "/x/1", "slashes"},
    };
    const UserMaps *maps = maps_of("# comment\n* alice a,b\n* alice second\n"
                                   "* \"bob smith\" \"x y\"\n"
                                   "* /^c(a+)(z)?(r)l$/ g_\\1_\\2_\\3_\\7_\\0\n* caarl late\n"
                                   "* /^DAVE$/i dave\n* /(/ broken\n* erin e1, e2\n"
                                   "* \".*\" nobody\n* * nobody\nfrank f\nother gina g\n"
                                   "* /a\\/b/ slash\n* /^u(.+)x/U \\1\n* Hal h\n",
                                   DAEMON_SCHEDD);
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        assert_maps(maps, answers[i][0], answers[i][1], answers[i][2]);
    user_maps_release(maps);
}

TEST(a_pattern_between_slashes_catches_the_rest)
{
    const UserMaps *maps = maps_of("* ann a\n@include more.map\n* /.*/ rest", DAEMON_SCHEDD);
    user_maps_release(user_maps_retain(maps));
    assert_maps(maps, "m", "ann", "a");
    assert_maps(maps, "m", "ivy", "included\r"); // as HTCondor reads CRLF
    assert_maps(maps, "m", "bob", "rest");
    user_maps_release(maps);
}

TEST(what_cannot_work_is_recorded)
{
    const UserMaps *maps = maps_of("* \".*\" all\nann a\n* /(/ x\n* bob a, b\n", DAEMON_SCHEDD);
    static const char *const warnings[] = {
        "/maps/main.map:1: .* matches only that very name",
        "/maps/main.map:2: the line is skipped",
        "/maps/main.map:3: /(/ is not a regular expression",
        "/maps/main.map:4: the value ends at the space",
    };
    const UserMapInfo *info = user_maps_info(maps, 0);
    assert_int_equal(info->warnings.count, COUNT_OF(warnings));
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        assert_memory_equal(info->warnings.at[i], warnings[i], strlen(warnings[i]));
    assert_false(info->missing);
    assert_true(user_maps_info(maps, 2)->missing);
    assert_string_equal(user_maps_info(maps, 2)->path, "/maps/lost.map");
    assert_int_equal(user_maps_info(maps, 3)->warnings.count, 1);
    assert_null(user_maps_info(maps, 4));
    user_maps_release(maps);
}

TEST(each_daemon_has_its_own_maps)
{
    const UserMaps *maps = maps_of("* ann a\n", DAEMON_NEGOTIATOR);
    assert_maps(maps, "m", "ann", "undefined");
    assert_maps(NULL, "m", "ann", "undefined");
    user_maps_release(maps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_matching_line_wins),
        cmocka_unit_test(a_pattern_between_slashes_catches_the_rest),
        cmocka_unit_test(what_cannot_work_is_recorded),
        cmocka_unit_test(each_daemon_has_its_own_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
