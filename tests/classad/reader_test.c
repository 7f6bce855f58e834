#include "tests/support/test.h"

#include <pthread.h>
#include <sys/socket.h>

#include "core/base/file.h"
#include "core/base/hash.h"
#include "tests/classad/ads.h"

static void describe(bool is_read, Ads *ads, Error *error, Text *text)
{
    if (!is_read) {
        char *message = error_describe(error);
        text_add(text, message);
        free(message);
    }
    vec_each(ad, ads)
        write_ad(*ad, text);
    vec_free(ads);
    error_clear(error);
}

// `expected` is the ads as `-long` prints them, or the error.
static void check_bytes(const char *input, size_t size, const char *expected)
{
    Store *store = store_create();
    Ads ads = {0};
    Error error = {0};
    Text text = {0};
    describe(read_bytes(store, input, size, &ads, &error), &ads, &error, &text);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
    store_release(store);
}

typedef struct {
    int descriptor;
    const char *input;
} Drip;

static void *drip(void *argument)
{
    const Drip *source = argument;
    for (const char *at = source->input; *at && send(source->descriptor, at, 1, MSG_NOSIGNAL) == 1;)
        at++;
    close(source->descriptor);
    return NULL;
}

// Whole, and then a byte to each read, as a slow pipe might give it.
static void check(const char *input, const char *expected)
{
    check_bytes(input, strlen(input), expected);
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    pthread_t writer;
    Drip source = {ends[1], input};
    pthread_create(&writer, NULL, drip, &source);
    Ads ads = {0};
    Error error = {0};
    Text text = {0};
    bool is_read = ads_read_descriptor(store_lasting(), ends[0], "input", &ads, &error);
    close(ends[0]);
    pthread_join(writer, NULL);
    describe(is_read, &ads, &error, &text);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

// HTCondor's tools made the others from sample.long.
TEST(every_format_gives_the_same_ads)
{
    static const char *const formats[] = {"long", "new", "json", "jsonl"};
    Arena arena = {0};
    const char *expected = file_read_text(&arena, "tests/classad/sample.long", NULL);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *path = arena_format(&arena, "tests/classad/sample.%s", formats[i]);
        const char *clean = file_read_text(&arena, path, NULL);
        check(clean, expected);
        Text saved = {0};
        text_add(&saved, "\xEF\xBB\xBF\r\n\r\n-- Schedd: ap.example.org : <192.0.2.1:9618?...\r\n");
        for (const char *at = clean; at[strspn(at, "\n")]; at++)
            text_format(&saved, "%s%c", *at == '\n' ? "\r" : "", *at);
        check(text_finish(&saved, &arena), expected);
    }
    arena_free(&arena);
}

TEST(inputs_without_ads_are_empty)
{
    static const char *const inputs[] = {
        "", "\n \n", "\xEF\xBB\xBF", "[\n]\n", "{\n}\n", "All queues are empty\n", "# note"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        check(inputs[i], "");
}

TEST(typed_ads_read_as_printed_ones)
{
    const char *two = "Cpus = 1\nDisk = 2\n\nCpus = 3\n\n";
    check("  Cpus=1\n# note\ndisk\t=  2 \n\n\n \nCPUS = 0\nCpus = 3", two);
    check("Cpus = 1\nDisk = 2\n-- Schedd: b\nCpus = 3\n\nTotal for query: 2 jobs\n", two);
    check("Cpus = 1\nDisk = 2\n*** Offset = 0\nCpus = 3\n*** Offset = 9\n", two);
    check("[ Cpus = 1;\n  'Disk' = 2; ]\n[Cpus=3]", two);
    check("[{\"Cpus\":1,\"Disk\":2}]\n-- Schedd: b\n[{\"Cpus\":3}]", two);
    check("{[Cpus=1],[],[Cpus=1]}", "Cpus = 1\n\n\nCpus = 1\n\n");
    check("{[Cpus=1;Disk=2],[Cpus=1],[Cpus=1],[Disk=2]}",
          "Cpus = 1\nDisk = 2\n\nCpus = 1\n\nCpus = 1\n\nDisk = 2\n\n");
}

TEST(json_expressions_need_not_escape_their_slashes)
{
    check("{\"Rank\": \"/Expr(Cpus+1)/\", \"Name\": \"/Expr(+)/\"}",
          "Name = \"/Expr(+)/\"\nRank = Cpus + 1\n\n");
}

TEST(faults_have_a_line_and_a_cause)
{
    check("Cpus = 1\n\nCpus = 1\nRank = (1 + )\n", "input:4:13: Rank: expected a value, not ')'");
    check("Cpus = 1\nName = \"a\n", "input:2:8: Name: the string has no closing quote");
    check("Cpus = 1 2\n", "input:1:10: Cpus: expected an operator, not '2'");
    check("Cpus =\nDisk = 1\n", "input:1:8: Cpus: expected a value, but the expression ends");
    check("Cpus = 1\nDisk\n= 2\n", "input:2: expected an attribute, as NAME = VALUE");
    check("{\n[Cpus = 1]\n,\n[Cpus = 1;\n Rank = *]}", "input:5: Rank: expected a value, not '*'");
    check("[Cpus = 1)]", "input:1: ')' closes nothing");
    check("[\n{\n\"Cpus\": 1,\n\"Disk\": x\n}]", "input:4: bad JSON: invalid token near 'x'");
    check("{\"Cpus\": 1,\n\"Rank\": \"\\/Expr(1 +)\\/\"}",
          "input:2: Rank: expected a value, but the expression ends");
    check("[{\"Cpus\": 1}, 7]", "input:1: expected an ad, which starts with '{'");
    check("[{\"Cpus\": 1},\n",
          "input:2: the input ends inside a list of ads: it is cut short, or a quote or a "
          "bracket is not closed");
    check("{\"Cpus\": 1,\n\"Name\": \"a}\n",
          "input:2: the input ends inside an ad: it is cut short, or a quote or a bracket is not "
          "closed");
    static const char binary[] = "Name = \"a\0b\"\n";
    check_bytes(binary, sizeof binary - 1,
                "input:1: Name: there is a NUL byte: this is not a text file");
}

TEST(other_formats_get_advice)
{
    check("<?xml version=\"1.0\"?>\n<classads>",
          "input:1: this is XML; convert it with: condor_status -ads:xml FILE -long (for jobs: "
          "condor_q -jobads:xml FILE -long)");
    check("\xFF\xFEZ", "input:1: this is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8 FILE");
}

TEST(unreadable_files_are_named)
{
    Ads ads = {0};
    Error error = {0};
    Text text = {0};
    describe(ads_read_file(store_lasting(), "no/such.ads", &ads, &error), &ads, &error, &text);
    describe(ads_read_file(store_lasting(), "tests", &ads, &error), &ads, &error, &text);
    assert_string_equal(text.bytes,
                        "no/such.ads: No such file or directorytests:1: Is a directory");
    text_free(&text);
}

TEST(size_is_limited)
{
    Text input = {0};
    text_format(&input, "Cpus = 1\nName = \"%*s\"\n", 5 << 20, "");
    check_bytes(input.bytes, input.length, "input:2: an attribute is longer than 4 MiB");
    text_truncate(&input, 0);
    for (int i = 0; i < 22; i++)
        text_format(&input, "Name = \"%*s\"\n", 3 << 20, "");
    check_bytes(input.bytes, input.length, "input:23: an ad is larger than 64 MiB");
    text_truncate(&input, 0);
    for (int i = 0; i <= 100000; i++)
        text_format(&input, "a%d = 1\n", i);
    check_bytes(input.bytes, input.length,
                "input:100001: there are more than 100000 different attribute names");
    text_free(&input);
}

// Each ad changes, drops and regains a few attributes, or now and then many.
static void write_drifting_ads(uint64_t seed, Text *text)
{
    static const char *const values[] = {NULL,        "1",     "2",   "true",  "false",
                                         "undefined", "\"1\"", "1.0", "{ 1 }", "Cpus + 1"};
    const char *columns[150] = {0};
    for (int ad = 0; ad < 1000; ad++) {
        for (uint64_t i = random_next(&seed) % (random_next(&seed) % 10 ? 6 : 300); i; i--)
            columns[random_next(&seed) % COUNT_OF(columns)] =
                values[random_next(&seed) % COUNT_OF(values)];
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            if (columns[i])
                text_format(text, "Column%03zu = %s\n", i, columns[i]);
        text_add(text, "Cpus = 1\n\n");
    }
}

typedef struct {
    Store *store;
    Text written, read;
} Load;

static void *load(void *argument)
{
    Load *job = argument;
    Ads ads = {0};
    Error error = {0};
    bool is_read = read_bytes(job->store, job->written.bytes, job->written.length, &ads, &error);
    describe(is_read, &ads, &error, &job->read);
    return NULL;
}

TEST(differences_lose_nothing_on_two_threads)
{
    Store *store = store_create();
    Load loads[2] = {{.store = store}, {.store = store}};
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++) {
        write_drifting_ads(i << 32, &loads[i].written);
        pthread_create(&threads[i], NULL, load, &loads[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        assert_true(strcmp(text_string(&loads[i].read), text_string(&loads[i].written)) == 0);
        text_free(&loads[i].written);
        text_free(&loads[i].read);
    }
    store_release(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_ads),
        cmocka_unit_test(inputs_without_ads_are_empty),
        cmocka_unit_test(typed_ads_read_as_printed_ones),
        cmocka_unit_test(json_expressions_need_not_escape_their_slashes),
        cmocka_unit_test(faults_have_a_line_and_a_cause),
        cmocka_unit_test(other_formats_get_advice),
        cmocka_unit_test(unreadable_files_are_named),
        cmocka_unit_test(size_is_limited),
        cmocka_unit_test(differences_lose_nothing_on_two_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
