// Expressions, and ads in each format.
#include <fcntl.h>
#include <stdio.h>

#include "core/classad/eval.h"
#include "core/classad/value_json.h"
#include "tests/classad/ads.h"
#include "tests/fuzz/targets.h"

// The expression is an attribute of both ads, so that it can refer to itself.
static void evaluate(Store *store, const Expr *expr, Text *text)
{
    AdDraft draft = {.store = store};
    ad_draft_set(&draft, NAME_Rank, expr_as_value(expr));
    ad_draft_set(&draft, NAME_Cpus, value_integer(4));
    AdRecord record = record_of_ad(ad_draft_finish(&draft));
    Eval eval = {0};
    Value value = eval_expr(&eval, expr, &record.record, &record.record);
    value_unparse(value, text);
    json_decref(value_to_typed_json(value));
    eval_free(&eval);
}

void fuzz_expression(Arena *arena)
{
    Store *store = store_create();
    Text text = {0};
    Error error = {0};
    References references = {0};
    const Expr *expr = expr_parse(store, fuzz_text(arena, "expression"), &error);
    if (fuzz_outcome(expr, &error)) {
        expr_unparse(expr, &text);
        fuzz_outcome(expr_parse(store, text_string(&text), &error), &error);
        expr_references(expr, &references);
        evaluate(store, expr, &text);
    }
    vec_free(&references);
    text_free(&text);
    store_release(store);
}

typedef enum { FORMAT_LONG, FORMAT_BRACKETED, FORMAT_JSON } AdFormat;

// Roughly: it only keeps a run from straying into another target's format.
static AdFormat format_of(const char *path)
{
    char first = 0, second = 0;
    FILE *file = fopen(path, "re");
    if (!file)
        abort();
    bool has_two = fscanf(file, " %c %c", &first, &second) == 2;
    fclose(file);
    if (!has_two || (first != '[' && first != '{'))
        return FORMAT_LONG;
    return second == '{' || second == '"' ? FORMAT_JSON : FORMAT_BRACKETED;
}

// As a live pool is read. It must take all that the strict reader takes, and find no bad ad there.
static void sift(Store *store, const char *path, bool is_sound, Ads *ads)
{
    size_t strict_count = ads->count;
    BadAds bad = {0};
    Error error = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = ads_read_sifting(store, descriptor, path, ads, &bad, &error);
    if (is_sound && (!ok || bad.count || ads->count != 2 * strict_count))
        abort();
    vec_each(each, &bad)
        vec_push(ads, each->ad);
    close(descriptor);
    error_clear(&error);
    vec_free(&bad);
}

static void read_ads(Arena *arena, AdFormat format)
{
    const char *path = fuzz_path(arena, "ads");
    if (format_of(path) != format)
        return;
    Store *store = store_create();
    Ads ads = {0};
    Error error = {0};
    Text text = {0};
    bool ok = ads_read_file(store, path, &ads, &error);
    if (!ok && error.line < 1)
        abort();
    sift(store, path, fuzz_outcome(ok, &error), &ads);
    vec_each(ad, &ads)
        write_ad(*ad, &text);
    text_free(&text);
    vec_free(&ads);
    store_release(store);
}

void fuzz_long_ads(Arena *arena)
{
    read_ads(arena, FORMAT_LONG);
}

void fuzz_bracketed_ads(Arena *arena)
{
    read_ads(arena, FORMAT_BRACKETED);
}

void fuzz_json_ads(Arena *arena)
{
    read_ads(arena, FORMAT_JSON);
}
