// A libFuzzer target. The input is a startd's config, then perhaps a NUL and a device inventory.
#include "core/config/knob.h"
#include "core/config/slot_layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *supply(const void *context, const char *path, Arena *arena)
{
    (void)path;
    (void)arena;
    return context;
}

static void use_config(const Config *config, const char *inventory, Arena *arena)
{
    Macros macros = {0};
    config_macros(config, &macros);
    vec_each(macro, &macros)
        config_value(config, DAEMON_STARTD, (*macro)->name, arena);
    vec_free(&macros);
    knobs_check(config, DAEMON_ALL, NULL);
    StartdSetup setup = {config, "node.example.org", .files = &(FileSupplier){supply, inventory}};
    Store *store = store_create();
    Ads ads = {0};
    Error error = {0};
    if (slot_layout_ads(&setup, store, &ads, &error) != !error.cause)
        abort();
    error_clear(&error);
    vec_free(&ads);
    store_release(store);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_span(&arena, (const char *)data, size);
    Config *config = config_create("node.example.org");
    Error error = {0};
    // Input that could name a file outside the test is left to the unit tests.
    if (!strcasestr(text, "include") && config_read_text(config, text, "site.conf", &error))
        use_config(config, strlen(text) < size ? text + strlen(text) + 1 : NULL, &arena);
    if (error.cause && !error.line)
        abort();
    error_clear(&error);
    config_release(config);
    arena_free(&arena);
    return 0;
}
