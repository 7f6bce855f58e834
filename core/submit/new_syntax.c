#include "core/submit/new_syntax.h"

const Expr *new_syntax_expression(Store *store, const char *text, Error *error)
{
    static const char LETTERS[] = "\\'tnr", MEANINGS[] = "\\'\t\n\r";
    Text old = {0};
    for (const char *at = text; *at; at++) {
        const char *letter = at[0] == '\\' && at[1] ? strchr(LETTERS, at[1]) : NULL;
        text_add_span(&old, letter ? &MEANINGS[letter - LETTERS] : at, 1);
        at += letter != NULL;
    }
    const Expr *expr = expr_parse(store, text_string(&old), error);
    text_free(&old);
    return expr;
}

// The `;` or `]` that ends the member of an unparsed ad that starts here.
static char *member_end(char *at)
{
    bool in_string = false;
    for (int depth = 0; *at && (in_string || depth || !strchr(";]", *at)); at++) {
        if (*at == '"')
            in_string = !in_string || at[-1] == '\\';
        else if (!in_string)
            depth += (*at == '[') - (*at == ']');
    }
    return at;
}

static bool read_members(AdDraft *draft, char *source, Error *error)
{
    for (char *member = source + 1; strchr(member, '=');) {
        char *end = member_end(member);
        bool is_last = *end != ';';
        if (is_last && (!*end || end[1]))
            return fail(error, "expected an ad, and nothing after it");
        *end = '\0';
        const char *name = string_trim(strsep(&member, "="));
        if (member && !ad_draft_parse(draft, name_of(name), member, error))
            return false;
        member = end + 1;
    }
    return true;
}

const Ad *new_syntax_ad(Store *store, const char *text, Error *error)
{
    const Expr *expr = new_syntax_expression(store, text, error);
    if (!expr)
        return NULL;
    Text source = {0};
    expr_unparse(expr, &source);
    AdDraft draft = {.store = store};
    bool read = read_members(&draft, source.bytes, error);
    text_free(&source);
    const Ad *ad = ad_draft_finish(&draft);
    return read ? ad : NULL;
}
