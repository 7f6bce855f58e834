#include "core/submit/run.h"

#include "core/base/hash.h"

enum { WARNING_LIMIT = 50, SIZE_LIMIT = 512 << 20 };

void submit_begin_proc(SubmitRun *run, int cluster, int proc)
{
    run->cluster = cluster;
    run->proc = proc;
    run->varies = false;
    arena_clear(&run->eval.scratch);
}

bool submit_check_size(SubmitRun *run, Error *error)
{
    return store_size(run->store) - run->stored_size + arena_size(&run->eval.scratch) <=
               SIZE_LIMIT ||
           fail(error, "the jobs take more than the limit of %d MiB", SIZE_LIMIT >> 20);
}

void submit_warn(SubmitRun *run, const char *format, ...)
{
    if (run->warnings->count == WARNING_LIMIT)
        return;
    va_list args;
    va_start(args, format);
    const char *sentence = arena_vformat(&run->eval.scratch, format, args);
    va_end(args);
    vec_each(known, run->warnings)
        if (strcmp(*known, sentence) == 0)
            return;
    vec_push(run->warnings, store_string(run->store, sentence));
}

char *submit_format(SubmitRun *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *string = arena_vformat(&run->eval.scratch, format, args);
    va_end(args);
    return string;
}

const char *submit_watch_macro(SubmitRun *run, const char *raw)
{
    if (raw && strstr(raw, "$RANDOM_"))
        run->varies = true;
    return raw;
}

uint64_t submit_seed(const SubmitRun *run, const char *salt)
{
    return hash_mix(hash_mix(hash_string(salt), (uint64_t)run->cluster), (uint64_t)run->proc);
}

Value submit_evaluate(SubmitRun *run, Value value, const Record *my, const Record *target)
{
    uint64_t before = run->eval.random_state;
    Value result = eval_value(&run->eval, value, my, target);
    run->varies |= run->eval.random_state != before;
    return result;
}

static const char *source_of(SubmitRun *run, Value value)
{
    return value_source(value, &run->eval.scratch);
}

const char *submit_value_text(SubmitRun *run, Value value)
{
    return value.type == VALUE_STRING ? value.string : source_of(run, value);
}

Value submit_reparse(SubmitRun *run, Value value)
{
    if (value.type != VALUE_EXPR && value.type != VALUE_LIST && value.type != VALUE_CLASSAD)
        return value;
    const Expr *expr = expr_parse(run->store, source_of(run, value), NULL);
    return expr ? expr_as_value(expr) : value_error();
}
