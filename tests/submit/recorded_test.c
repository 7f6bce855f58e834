// Each case in recorded.txt is a submit file, with what a real HTCondor 25.7.2 schedd made of it.
#include <strings.h>

#include "tests/submit/bench.h"

#define CASES_PATH "tests/submit/recorded.txt"

typedef struct {
    const char *name, *config, *submit, *expected;
} Case;

// Left out of the recording: they hold the time, a path or the size of a file.
static bool is_recorded(Name name)
{
    return name != NAME_ClusterId && name != NAME_QDate && name != NAME_EnteredCurrentStatus &&
           name != name_of("Cmd") && !string_has_prefix_nocase(name_text(name), "ExecutableSize");
}

static const char *source_of(const Ad *ad, Name name, Arena *arena)
{
    Text text = {0};
    if (ad_find(ad, name))
        value_unparse(*ad_find(ad, name), &text);
    return text_finish(&text, arena);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(name_text(((const Attribute *)a)->name),
                      name_text(((const Attribute *)b)->name));
}

static void describe_difference(const Ad *before, const Ad *ad, Arena *arena, Text *text)
{
    Attributes all = {0};
    ad_attributes(ad, &all);
    if (before)
        ad_attributes(before, &all);
    vec_sort(&all, compare_names);
    vec_each(attribute, &all) {
        Name name = attribute->name;
        const char *source = source_of(ad, name, arena);
        if (!is_recorded(name) || (attribute > all.at && attribute[-1].name == name) ||
            strcmp(source, source_of(before, name, arena)) == 0)
            continue;
        if (*source)
            text_format(text, "  %s = %s\n", name_text(name), source);
        else
            text_format(text, "  no %s\n", name_text(name));
    }
    vec_free(&all);
}

// Each job is given by how it differs from the one before, and the first from `plain`.
static const char *describe_jobs(Bench *bench, const Ad *plain)
{
    Text text = {0};
    const Ad *before = plain, **job = bench->result.jobs.at;
    for (size_t cluster = 0; cluster < bench->result.cluster_sizes.count; cluster++)
        for (uint32_t proc = 0; proc < bench->result.cluster_sizes.at[cluster]; proc++) {
            text_format(&text, "job %zu.%u\n", cluster + 1, proc);
            describe_difference(before, *job, &bench->arena, &text);
            before = *job++;
        }
    return text_finish(&text, &bench->arena);
}

// Cuts off the text up to the next line that starts with `marker`.
static char *take_until(char **rest, const char *marker, Arena *arena)
{
    char *start = *rest, *end = start;
    while (*end && strncmp(end, marker, strlen(marker)) != 0)
        end = strchr(end, '\n') + 1;
    *rest = *end ? end + strlen(marker) : end;
    return arena_span(arena, start, (size_t)(end - start));
}

static Case read_case(Bench *bench, char *text)
{
    Case read = {.config = "", .submit = "", .expected = "no expectation\n"};
    read.name = string_trim(take_until(&text, "--- ", &bench->arena));
    while (*text) {
        char *body = take_until(&text, "--- ", &bench->arena);
        const char *heading = strsep(&body, "\n");
        if (strcmp(heading, "config") == 0)
            read.config = body;
        else if (strcmp(heading, "submit") == 0)
            read.submit = body;
        else if (strcmp(heading, "expect") == 0)
            read.expected = body;
        else
            folder_write(&bench->folder, heading + strlen("file "), "%s", body);
    }
    return read;
}

// A name's letter case depends on where it was first seen. Our refusals may go on to say more.
static bool agrees(Bench *bench, const Case *recorded, const Ad *plain)
{
    SubmitOutcome outcome = bench_submit(bench, recorded->config, recorded->submit);
    const char *got = outcome == SUBMIT_QUEUED ? describe_jobs(bench, plain)
                      : outcome == SUBMIT_BAD_FILE
                          ? "bad file\n"
                          : arena_format(&bench->arena, "refused: %s\n", bench->error.cause);
    size_t length =
        outcome == SUBMIT_REFUSED ? strlen(recorded->expected) - strlen(".\n") : SIZE_MAX;
    if (strncasecmp(got, recorded->expected, length) == 0)
        return true;
    fprintf(stderr, "=== %s\n%s--- but got\n%s%s\n", recorded->name, recorded->expected, got,
            bench->error.cause ? bench->error.cause : "");
    return false;
}

TEST(agrees_with_the_real_schedd)
{
    Bench bench = bench_open();
    char *rest = file_read_text(&bench.arena, CASES_PATH, NULL);
    assert_non_null(rest);
    take_until(&rest, "=== ", &bench.arena);
    const Ad *plain = NULL;
    int count = 0, wrong = 0;
    for (; *rest; count++) {
        Case recorded = read_case(&bench, take_until(&rest, "=== ", &bench.arena));
        wrong += !agrees(&bench, &recorded, plain);
        if (!plain && bench.result.jobs.count)
            plain = bench.result.jobs.at[0];
    }
    bench_close(&bench);
    assert_true(count > 100);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_real_schedd)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
