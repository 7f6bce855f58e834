// Compares with what real HTCondor gave for the cases in tests/config/data.
#include "tests/support/test.h"

#include "core/base/file.h"
#include "core/config/knob.h"
#include "core/config/slot_layout.h"

#define DATA "tests/config/data/"
#define HOST "node.example.org"

typedef struct {
    const char *title, *text;
    Strings answers;
    Arena *arena;
} Case;

// An answer has the form "[WHO ]NAME = VALUE" or "[WHO ]NAME WORD".
typedef struct {
    const char *who, *name, *outcome;
} Answer;

static Answer split_answer(const Case *recorded, const char *line)
{
    const char *outcome = strstr(line, " =");
    if (!outcome)
        outcome = strrchr(line, ' ');
    const char *space = memchr(line, ' ', (size_t)(outcome - line));
    const char *name = space ? space + 1 : line;
    return (Answer){arena_span(recorded->arena, line, space ? (size_t)(space - line) : 0),
                    arena_span(recorded->arena, name, (size_t)(outcome - name)), outcome + 1};
}

static void expect(const Case *recorded, Answer answer, const char *outcome)
{
    if (strcmp(answer.outcome, outcome) != 0)
        fail_msg("%s: %s %s\n  HTCondor %s\n  eyrie    %s", recorded->title, answer.who,
                 answer.name, answer.outcome, outcome);
}

// Returns how many cases there were.
static size_t check_file(const char *path, void (*check)(const Case *recorded))
{
    Arena arena = {0};
    char *next = strstr(file_read_text(&arena, path, NULL), "\n== ");
    size_t count = 0;
    for (; next; count++) {
        char *rest = next + strlen("\n== ");
        next = strstr(rest, "\n== ");
        if (next)
            *next = '\0';
        char *answers = strstr(rest, "\n-> ");
        Case recorded = {arena_span(&arena, rest, strcspn(rest, "\n")), .arena = &arena};
        rest += strlen(recorded.title);
        recorded.text = arena_format(&arena, "%.*s\n", (int)(answers - rest), rest);
        string_split(&arena, answers, "\n", &recorded.answers);
        vec_each(answer, &recorded.answers)
            *answer += strlen("-> ");
        check(&recorded);
        vec_free(&recorded.answers);
    }
    arena_free(&arena);
    return count;
}

static const char *value_outcome(const Config *config, Answer answer, Arena *arena)
{
    Daemon daemon = knob_readers(arena_format(arena, "%s.", answer.who));
    const char *value;
    if (!config_string(config, daemon, answer.name, arena, &value, NULL))
        return "fails";
    Text outcome = {0};
    text_add(&outcome, value ? "= " : "=");
    for (; value && *value; value++)
        text_format(&outcome, "%.*s", *value == '\n' ? 2 : 1, *value == '\n' ? "\\n" : value);
    return text_finish(&outcome, arena);
}

static void check_values(const Case *recorded)
{
    Config *config = config_create(HOST);
    Error error = {0};
    bool refused = !config_read_text(config, recorded->text, "case.conf", &error);
    if (refused != (strcmp(recorded->answers.at[0], "refused") == 0))
        fail_msg("%s: %s", recorded->title, error_describe(&error));
    assert_true(!refused || (error.file && error.line));
    for (size_t i = 0; !refused && i < recorded->answers.count; i++) {
        Answer answer = split_answer(recorded, recorded->answers.at[i]);
        expect(recorded, answer, value_outcome(config, answer, recorded->arena));
    }
    error_clear(&error);
    config_release(config);
}

static const char *read_data(const void *context, const char *path, Arena *arena)
{
    (void)context;
    return file_read_text(arena, arena_format(arena, DATA "%s", path), NULL);
}

static const char *slot_outcome(const Ads *ads, Answer answer, Arena *arena)
{
    if (!*answer.who)
        return arena_format(arena, "= %zu", ads->count);
    const Value *value = ad_find(ads->at[strtol(answer.who, NULL, 10) - 1], name_of(answer.name));
    if (!value)
        return "absent";
    Text outcome = {0};
    text_add(&outcome, "= ");
    value_unparse(*value, &outcome);
    return text_finish(&outcome, arena);
}

static void check_layout(const Case *recorded)
{
    const char *host =
        "NUM_CPUS = 8\nMEMORY = 16000\nDISK = 100000000\nSTARTD_DETECT_GPUS = false\n"
        "UID_DOMAIN = example.org\nFILESYSTEM_DOMAIN = example.org\n";
    Config *config = config_create(HOST);
    StartdSetup setup = {config, HOST, .files = &(FileSupplier){.read = read_data}};
    Store *store = store_create();
    Ads ads = {0};
    Error error = {0};
    if (!config_read_text(config, host, "host.conf", &error) ||
        !config_read_text(config, recorded->text, "case.conf", &error) ||
        !slot_layout_ads(&setup, store, &ads, &error))
        fail_msg("%s: %s", recorded->title, error_describe(&error));
    vec_each(line, &recorded->answers) {
        Answer answer = split_answer(recorded, *line);
        expect(recorded, answer, slot_outcome(&ads, answer, recorded->arena));
    }
    vec_free(&ads);
    store_release(store);
    config_release(config);
}

TEST(the_language_agrees_with_htcondor)
{
    assert_true(check_file(DATA "language.txt", check_values) >= 60);
}

TEST(templates_set_what_htcondor_sets)
{
    assert_true(check_file(DATA "templates.txt", check_values) >= 50);
}

TEST(slots_are_those_of_a_real_startd)
{
    assert_true(check_file(DATA "layouts.txt", check_layout) >= 17);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_language_agrees_with_htcondor),
        cmocka_unit_test(templates_set_what_htcondor_sets),
        cmocka_unit_test(slots_are_those_of_a_real_startd),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
