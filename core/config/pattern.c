#include "core/config/pattern.h"

#include <ctype.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { STEP_LIMIT = 10000000, FEWEST_STEPS = 100, HEAP_LIMIT_KIB = 16 << 10 };

Pattern *pattern_compile(const char *source, const char *options, Error *error)
{
    uint32_t flags =
        (strchr(options, 'i') ? PCRE2_CASELESS : 0) | (strchr(options, 'U') ? PCRE2_UNGREEDY : 0);
    int problem;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, flags, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(problem, message, sizeof message);
        error_set(error, "/%s/ is not a regular expression: %s", source, (const char *)message);
    }
    return (Pattern *)code;
}

bool pattern_match(const Pattern *pattern, const char *subject, Arena *arena, Strings *groups)
{
    const pcre2_code *code = (const pcre2_code *)pattern;
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(code, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    // PCRE2 counts afresh from each place in the subject.
    size_t length = strlen(subject);
    pcre2_set_match_limit(limits, FEWEST_STEPS + (uint32_t)(STEP_LIMIT / (length + 1)));
    pcre2_set_heap_limit(limits, HEAP_LIMIT_KIB);
    int count = pcre2_match(code, (PCRE2_SPTR)subject, length, 0, 0, match, limits);
    pcre2_match_context_free(limits);
    for (int i = 0; groups && i < count; i++) {
        const size_t *span = pcre2_get_ovector_pointer(match) + 2 * (size_t)i;
        vec_push(groups,
                 span[0] < span[1] ? arena_span(arena, subject + span[0], span[1] - span[0]) : "");
    }
    pcre2_match_data_free(match);
    return count > 0;
}

const char *pattern_substitute(const char *value, const Strings *groups, Arena *arena)
{
    Text result = {0};
    for (const char *at = value; *at; at++) {
        bool is_escape = *at == '\\' && at[1];
        size_t group =
            is_escape && isdigit((unsigned char)at[1]) ? (size_t)(at[1] - '0') : SIZE_MAX;
        if (groups->at && group < groups->count)
            text_add(&result, groups->at[group]);
        else
            text_add_span(&result, at, 1 + is_escape);
        at += is_escape;
    }
    return text_finish(&result, arena);
}

void pattern_free(Pattern *pattern)
{
    pcre2_code_free((pcre2_code *)pattern);
}
