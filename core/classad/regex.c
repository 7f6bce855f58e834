#include "core/classad/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <pthread.h>

#include "core/base/hash.h"

enum {
    CACHE_LIMIT = 2048,      // patterns
    HEAP_LIMIT = 16 << 10,   // KiB
    UNMETERED_LIMIT = 10000, // PCRE2's own steps, from each place in the subject
    UNMETERED_COST = 500,    // for each such place
};

// PCRE2's match limit starts afresh at each place in the subject, so callouts meter the whole
// search. They make the code larger, and a pattern that is then too large goes without.
struct Regex {
    pcre2_code *code;
    bool is_metered;
};

typedef struct {
    Map by_text;
    Vec(Regex) regexes;
    pcre2_match_data *match;
    pcre2_match_context *context;
} Cache;

static pthread_key_t cache_key;

static void empty_cache(Cache *cache)
{
    vec_each(regex, &cache->regexes)
        pcre2_code_free(regex->code);
    vec_free(&cache->regexes);
    map_free(&cache->by_text);
}

static void destroy_cache(void *pointer)
{
    Cache *cache = pointer;
    empty_cache(cache);
    pcre2_match_data_free(cache->match);
    pcre2_match_context_free(cache->context);
    free(cache);
}

static void create_key(void)
{
    pthread_key_create(&cache_key, destroy_cache);
}

static void *allocate(size_t size, void *unused)
{
    (void)unused;
    return mem_resize(NULL, size, 1);
}

static void release(void *block, void *unused)
{
    (void)unused;
    free(block);
}

static Cache *thread_cache(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local Cache *cache;
    if (!cache) {
        pcre2_general_context *memory = pcre2_general_context_create(allocate, release, NULL);
        cache = mem_zeroed(1, sizeof *cache);
        cache->match = pcre2_match_data_create(REGEX_GROUPS, memory);
        cache->context = pcre2_match_context_create(memory);
        pcre2_general_context_free(memory);
        pcre2_set_heap_limit(cache->context, HEAP_LIMIT);
        pthread_once(&once, create_key);
        pthread_setspecific(cache_key, cache);
    }
    return cache;
}

static uint32_t flags_of(const char *options)
{
    uint32_t flags = 0;
    for (; *options; options++)
        flags |= *options == 'i'   ? PCRE2_CASELESS
                 : *options == 'm' ? PCRE2_MULTILINE
                 : *options == 's' ? PCRE2_DOTALL
                 : *options == 'x' ? PCRE2_EXTENDED
                                   : 0;
    return flags;
}

static pcre2_code *compile(const char *pattern, uint32_t flags)
{
    int problem;
    size_t offset;
    return pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, flags, &problem, &offset,
                         NULL);
}

const Regex *regex_compile(Run *run, const char *pattern, const char *options)
{
    Cache *cache = thread_cache();
    if (cache->regexes.count == CACHE_LIMIT)
        empty_cache(cache);
    uint32_t flags = flags_of(options);
    // Charged whether it is cached or not, so that a result never depends on what ran before.
    size_t length = strlen(pattern);
    if (!run_spend(run, 50 + length))
        return NULL;
    uint32_t number = map_number(&cache->by_text, hash_mix(hash_bytes(pattern, length), flags));
    if (number == cache->regexes.count) {
        pcre2_code *metered = compile(pattern, flags | PCRE2_AUTO_CALLOUT);
        vec_push(&cache->regexes, (Regex){metered ? metered : compile(pattern, flags), metered});
    }
    return cache->regexes.at[number].code ? &cache->regexes.at[number] : NULL;
}

typedef struct {
    Run *run;
    size_t position;
} Tally;

static int charge(pcre2_callout_block *block, void *data)
{
    Tally *tally = data;
    size_t from = tally->position, to = tally->position = block->current_position;
    // An item that fails, such as a back reference, may have read far without moving.
    size_t bytes = (to > from ? to - from : 0) + block->subject_length / 1024;
    return run_spend_bytes(tally->run, bytes) ? 0 : PCRE2_ERROR_CALLOUT;
}

int regex_search(Run *run, const Regex *regex, Search *search)
{
    static const uint32_t demands[] = {
        [MATCH_NOT_EMPTY] = PCRE2_NOTEMPTY,
        [MATCH_NOT_EMPTY_AT_OFFSET] = PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED,
    };
    Cache *cache = thread_cache();
    if (!run_spend(run, regex->is_metered ? 4 : (search->length + 1) * UNMETERED_COST))
        return REGEX_FAILED;
    Tally tally = {run, search->offset};
    pcre2_set_callout(cache->context, charge, &tally);
    pcre2_set_match_limit(cache->context, regex->is_metered ? UINT32_MAX : UNMETERED_LIMIT);
    int groups = pcre2_match(regex->code, (PCRE2_SPTR)search->subject, search->length,
                             search->offset, demands[search->demand], cache->match, cache->context);
    search->bounds = pcre2_get_ovector_pointer(cache->match);
    if (groups < 0)
        return groups == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_FAILED;
    return groups ? groups : REGEX_GROUPS;
}

Value regex_test(Run *run, const Regex *regex, const char *subject, size_t length)
{
    Search search = {.subject = subject, .length = length};
    int groups = regex ? regex_search(run, regex, &search) : REGEX_FAILED;
    return groups == REGEX_FAILED ? value_error() : value_boolean(groups);
}
