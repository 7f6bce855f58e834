// HTCondor replaces the first well-formed reference and then reads the text again, so a value can
// complete a reference around it, as in $($(NAME)). To get that result in linear time, the unread
// text is a stack that values are pushed onto, and only what a value could complete is read twice.
#include "core/config/expand.h"

#include <strings.h>

#include "core/base/hash.h"
#include "core/config/expansion.h"

enum {
    SIZE_LIMIT = 1 << 20,
    DEPTH_LIMIT = 200,
    STEP_LIMIT = 16 << 20, // a step is about a byte read or written
    TALLY_LIMIT = 1 << 30,
    WORK_PER_REFERENCE = 64,
    WORK_PER_STEP = 8, // of an evaluation
};

typedef struct {
    const char *dollar, *body, *close;
    const MacroFunctionRow *function; // NULL for $(NAME)
} Call;

typedef enum { PASS_ALL, PASS_DOLLAR, PASS_SELF } PassKind;

typedef struct {
    PassKind kind;
    const char *self, *self_unprefixed;
} Pass;

// Fills its buffer from the end.
typedef struct {
    char *buffer;
    size_t start, capacity;
} Unread;

static bool is_name_char(char c)
{
    return is_identifier_char(c) || c == '.' || c == '/';
}

static bool is_default_char(char c)
{
    return is_name_char(c) || strchr("$ ,\\:", c);
}

static const char *name_end(const char *at)
{
    while (is_name_char(*at))
        at++;
    return at;
}

bool macro_name_is_valid(const char *name)
{
    return *name && !*name_end(name);
}

const char *default_end(const char *at, bool (*is_allowed)(char c))
{
    for (; *at != ')'; at++) {
        if (*at == '(')
            at = strchr(at, ')');
        else if (!*at || (is_allowed && !is_allowed(*at)))
            return NULL;
        if (!at)
            return NULL;
    }
    return at;
}

static const char *call_end(const Call *call)
{
    if (call->function && !call->function->takes_name)
        return strchr(call->body, ')');
    const char *at = name_end(call->body);
    if (*at == ':')
        return default_end(at + 1, is_default_char);
    return *at == ')' ? at : NULL;
}

// The first well-formed reference from `at` on. One that is not may have been read to the end.
static bool next_call(Expansion *expansion, const char *at, Call *call)
{
    while (expansion->work <= STEP_LIMIT && (call->dollar = strchr(at, '$'))) {
        const char *word = call->dollar + 1;
        at = word + (*word == '$');
        while (is_identifier_char(*at))
            at++;
        if (*at != '(')
            continue;
        call->body = at + 1;
        call->function = macro_function_find(word, (size_t)(at - word));
        if (!call->function && at != word)
            continue;
        if ((call->close = call_end(call)))
            return true;
        expansion->work += strlen(at);
    }
    return false;
}

static size_t name_length(const Call *call)
{
    return strcspn(call->body, ":)");
}

static bool call_names(const Call *call, const char *name)
{
    size_t length = name_length(call);
    return name && strncasecmp(call->body, name, length) == 0 && !name[length];
}

static bool pass_takes(const Pass *pass, const Call *call)
{
    const MacroFunctionRow *function = call->function;
    bool is_dollar = !function && strncasecmp(call->body, "DOLLAR)", strlen("DOLLAR)")) == 0;
    if (is_dollar || pass->kind == PASS_DOLLAR)
        return is_dollar && pass->kind == PASS_DOLLAR;
    if (pass->kind == PASS_SELF)
        return (!function || function->call == macro_path_parts) &&
               (call_names(call, pass->self) || call_names(call, pass->self_unprefixed));
    return true;
}

static bool find_call(Expansion *expansion, const Pass *pass, const char *at, Call *call)
{
    for (; next_call(expansion, at, call); at = call->close)
        if (pass_takes(pass, call))
            return true;
    return false;
}

const char *expansion_lookup(const Expansion *expansion, const char *name)
{
    return expansion->source->lookup(expansion->source->context, name);
}

static const char *call_value(Expansion *expansion, const Call *call)
{
    Arena *scratch = &expansion->scratch;
    char *body = arena_span(scratch, call->body, (size_t)(call->close - call->body));
    if (call->function) {
        const char *letters = call->dollar + 2;
        letters = arena_span(scratch, letters, (size_t)(call->body - 1 - letters));
        return call->function->call(expansion, letters, body);
    }
    const char *fallback = string_cut(body, ':');
    const char *raw = expansion_lookup(expansion, body);
    if (raw && *raw)
        return raw;
    return fallback ? fallback : "";
}

static size_t unread_length(const Unread *unread)
{
    return unread->capacity - unread->start;
}

static void unread_push(Unread *unread, const char *text, size_t length)
{
    if (length > unread->start || !unread->buffer) {
        size_t kept = unread_length(unread), capacity = 2 * (kept + length) + 64;
        char *buffer = mem_zeroed(capacity + 1, 1);
        if (unread->buffer)
            memcpy(buffer + capacity - kept, unread->buffer + unread->start, kept);
        free(unread->buffer);
        *unread = (Unread){buffer, capacity - kept, capacity};
    }
    unread->start -= length;
    memcpy(unread->buffer + unread->start, text, length);
}

// Where the text starts that the call's value could make part of another reference.
static const char *unsettled_start(const char *unread, const Call *call)
{
    const char *close = memrchr(unread, ')', (size_t)(call->dollar - unread));
    return strchr(close ? close : unread, '$');
}

// Puts `value` in the call's place, and moves the settled text before it to `done`.
static void replace_call(Expansion *expansion, Unread *unread, const Call *call, const char *value,
                         Text *done)
{
    const char *start = unread->buffer + unread->start;
    const char *unsettled = unsettled_start(start, call);
    size_t again = (size_t)(call->dollar - unsettled), length = strlen(value);
    text_add_span(done, start, (size_t)(unsettled - start));
    unsettled = arena_span(&expansion->scratch, unsettled, again);
    unread->start = (size_t)(call->close + 1 - unread->buffer);
    unread_push(unread, value, length);
    unread_push(unread, unsettled, again);
    expansion->work += WORK_PER_REFERENCE + again + length;
}

// `open` holds, for each macro whose value is being read, how much text follows that value.
static bool enter_call(Expansion *expansion, const Unread *unread, const Call *call, Ids *open)
{
    size_t following = (size_t)(unread->buffer + unread->capacity - call->close);
    for (; open->count && open->at[open->count - 1] > following; open->count--)
        expansion->depth--;
    vec_push(open, (uint32_t)following);
    return ++expansion->depth <= DEPTH_LIMIT ||
           fail(expansion->error, "%.*s refers back to itself, or nests more than %d macros deep",
                (int)(call->close + 1 - call->dollar), call->dollar, DEPTH_LIMIT);
}

static bool within_limits(const Expansion *expansion, size_t length)
{
    if (length > SIZE_LIMIT)
        return fail(expansion->error, "the value is longer than the limit of %d MiB",
                    SIZE_LIMIT >> 20);
    const size_t *tally = expansion->source->tally;
    if (tally && *tally > TALLY_LIMIT)
        return fail(expansion->error, "the file's macros take too many steps to expand");
    return expansion->work <= STEP_LIMIT ||
           fail(expansion->error, "the value takes too many steps to expand");
}

static bool replace_calls(Expansion *expansion, const Pass *pass, Unread *unread, Text *done)
{
    Ids open = {0};
    bool ok;
    for (;;) {
        Call call = {0};
        bool is_found = find_call(expansion, pass, unread->buffer + unread->start, &call);
        ok = within_limits(expansion, done->length + unread_length(unread));
        if (!ok || !is_found)
            break;
        const char *value = NULL;
        if (enter_call(expansion, unread, &call, &open))
            value = pass->kind == PASS_DOLLAR ? "$" : call_value(expansion, &call);
        ok = value != NULL;
        if (!ok)
            break;
        replace_call(expansion, unread, &call, value, done);
    }
    expansion->depth -= (int)open.count;
    vec_free(&open);
    return ok;
}

static char *run_pass(Expansion *expansion, const Pass *pass, const char *raw)
{
    size_t length = strlen(raw);
    expansion->work += length;
    if (!strchr(raw, '$'))
        return arena_span(&expansion->scratch, raw, length);
    Unread unread = {0};
    Text done = {0};
    unread_push(&unread, raw, length);
    bool ok = replace_calls(expansion, pass, &unread, &done);
    text_add(&done, unread.buffer + unread.start);
    free(unread.buffer);
    char *result = text_finish(&done, &expansion->scratch);
    return ok ? result : NULL;
}

char *expansion_run(Expansion *expansion, const char *raw)
{
    char *text = run_pass(expansion, &(Pass){.kind = PASS_ALL}, raw);
    return text ? run_pass(expansion, &(Pass){.kind = PASS_DOLLAR}, text) : NULL;
}

char *expansion_argument(Expansion *expansion, const char *argument)
{
    const char *raw = expansion_lookup(expansion, argument);
    return expansion_run(expansion, raw ? raw : argument);
}

static const char *expand(const MacroSource *source, const Pass *pass, const char *raw,
                          Arena *arena, Error *error)
{
    if (!strchr(raw, '$'))
        return arena_string(arena, raw);
    Expansion expansion = {
        .source = source, .error = error, .random_state = hash_mix(source->seed, hash_string(raw))};
    const char *text = pass ? run_pass(&expansion, pass, raw) : expansion_run(&expansion, raw);
    if (text)
        text = arena_string(arena, text);
    const WorkMeter *meter = &expansion.eval.meter;
    if (source->tally)
        *source->tally +=
            expansion.work + (size_t)(meter->spent + meter->ordinary_steps) * WORK_PER_STEP;
    eval_free(&expansion.eval);
    arena_free(&expansion.scratch);
    return text;
}

const char *macro_expand(const MacroSource *source, const char *raw, Arena *arena, Error *error)
{
    return expand(source, NULL, raw, arena, error);
}

const char *macro_expand_self(const MacroSource *source, const char *name, const char *raw,
                              Arena *arena, Error *error)
{
    Pass pass = {.kind = PASS_SELF, .self = name};
    if (source->daemon && string_has_prefix_nocase(name, source->daemon) &&
        name[strlen(source->daemon)] == '.')
        pass.self_unprefixed = name + strlen(source->daemon) + 1;
    return expand(source, &pass, raw, arena, error);
}
