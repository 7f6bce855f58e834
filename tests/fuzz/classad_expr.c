// libFuzzer target: parses, inspects and evaluates an expression. See docs/classads.md.
#include "core/classad/eval.h"
#include "core/classad/value_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// The expression is an attribute of both ads, so that it can refer to itself.
static void evaluate(Store *store, const Expr *expr)
{
    AdDraft draft = {.store = store};
    ad_draft_set(&draft, NAME_Rank, expr_as_value(expr));
    ad_draft_set(&draft, NAME_Cpus, value_integer(4));
    AdRecord record = record_of_ad(ad_draft_finish(&draft));
    Eval eval = {0};
    json_decref(value_to_typed_json(eval_expr(&eval, expr, &record.record, &record.record)));
    eval_free(&eval);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Store *store = store_create();
    Text text = {0};
    Error error = {0};
    References references = {0};
    text_add_span(&text, (const char *)bytes, size);
    const Expr *expr = expr_parse(store, text.bytes, &error);
    if (expr) {
        expr_unparse(expr, &text);
        expr_references(expr, &references);
        evaluate(store, expr);
    }
    vec_free(&references);
    error_clear(&error);
    text_free(&text);
    store_release(store);
    return 0;
}
