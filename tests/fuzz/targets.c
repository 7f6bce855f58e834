#include "tests/fuzz/targets.h"

#include <stdio.h>

#include "core/base/file.h"

#define DIVIDER "\n%%\n"

const FuzzTarget fuzz_targets[] = {
    {"expression", fuzz_expression, "expression"},
    {"long", fuzz_long_ads, "ads"},
    {"bracketed", fuzz_bracketed_ads, "ads"},
    {"json", fuzz_json_ads, "ads"},
    {"config", fuzz_config, "site.conf other"},
    {"map", fuzz_map, "a.map user other"},
    {"submit", fuzz_submit, "job.sub schedd.conf other"},
    {"line", fuzz_line, "line"},
    {"commands", fuzz_commands, "script other"},
    {"stored", fuzz_stored, "journal.jsonl"},
    {"snapshot", fuzz_snapshot, "slots.ads jobs.ads accounting.ads negotiator.conf capture.json"},
    {0},
};

static void write_part(const char *path, const char *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

void fuzz_run(const FuzzTarget *target, const char *bytes, size_t size)
{
    Arena arena = {0};
    Strings names = {0};
    string_split(&arena, target->files, " ", &names);
    const char *end = bytes + size;
    for (size_t i = 0; bytes && i < names.count; i++) {
        const char *divider = memmem(bytes, (size_t)(end - bytes), DIVIDER, strlen(DIVIDER));
        write_part(fuzz_path(&arena, names.at[i]), bytes,
                   (size_t)((divider ? divider : end) - bytes));
        bytes = divider ? divider + strlen(DIVIDER) : NULL;
    }
    target->run(&arena);
    vec_each(name, &names)
        remove(fuzz_path(&arena, *name));
    vec_free(&names);
    arena_free(&arena);
}

char *fuzz_text(Arena *arena, const char *name)
{
    char *text = file_read_text(arena, name, NULL);
    return text ? text : arena_string(arena, "");
}

bool fuzz_outcome(bool ok, Error *error)
{
    if (ok != !error->cause) {
        fprintf(stderr, "%s\n", ok ? error->cause : "a failure has no message");
        abort();
    }
    error_clear(error);
    return ok;
}
