// libFuzzer's entry. FUZZ_TARGET names the target; without it, this lists them.
#include <stdio.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const FuzzTarget *chosen;

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count, (void)arguments;
    const char *name = getenv("FUZZ_TARGET");
    for (chosen = fuzz_targets; chosen->name; chosen++)
        if (!name)
            puts(chosen->name);
        else if (strcmp(name, chosen->name) == 0)
            return 0;
    if (name)
        fprintf(stderr, "there is no fuzz target %s\n", name);
    exit(name != NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_run(chosen, size ? (const char *)bytes : "", size);
    return 0;
}
