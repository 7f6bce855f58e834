// A libFuzzer target. The input is a map file, then perhaps a NUL and the user to look up.
#include "core/config/user_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *supply(const void *context, const char *path, Arena *arena)
{
    return *path ? arena_string(arena, context) : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_span(&arena, (const char *)data, size);
    const char *user = strlen(text) < size ? text + strlen(text) + 1 : "ann";
    Config *config = config_create(NULL);
    config_read_text(config,
                     "use FEATURE : ScheddUserMapFile(m, a.map), ScheddUserMapFile(p, a.map)\n"
                     "CLASSAD_USER_MAP_PREFIX_p = true\n",
                     "schedd.conf", NULL);
    const UserMaps *maps = user_maps_create(config, DAEMON_SCHEDD, &(FileSupplier){supply, text});
    user_maps_lookup(maps, "m", user, &arena);
    user_maps_lookup(maps, "p", user, &arena);
    user_maps_release(maps);
    config_release(config);
    arena_free(&arena);
    return 0;
}
