#include "core/config/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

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
    int count = pcre2_match(code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
    for (int i = 0; groups && i < count; i++) {
        const size_t *span = pcre2_get_ovector_pointer(match) + 2 * (size_t)i;
        vec_push(groups,
                 span[0] < span[1] ? arena_span(arena, subject + span[0], span[1] - span[0]) : "");
    }
    pcre2_match_data_free(match);
    return count > 0;
}

void pattern_free(Pattern *pattern)
{
    pcre2_code_free((pcre2_code *)pattern);
}
