// Keeps every input within one temporary folder. The linker's --wrap sends the product's calls
// here; tests/checks.mk finds the names in this file.
#include <glob.h>

#include "core/base/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/folder.h"

#define WRAP(name) \
    __typeof__(name) real_##name __asm__("__real_" #name), confined_##name __asm__("__" \
                                                                                   "wrap_" #name)
#define FORBID(name) \
    void forbidden_##name(void) __asm__("__wrap_" #name); \
    void forbidden_##name(void) \
    { \
        abort(); \
    }

WRAP(file_read_text);
WRAP(file_read_verbatim);
WRAP(file_exists);
WRAP(folder_exists);
WRAP(folder_list);
WRAP(glob);

FORBID(posix_spawn)
FORBID(posix_spawnp)
FORBID(curl_easy_perform)
FORBID(file_replace)
FORBID(file_replace_with)
FORBID(file_write)
FORBID(file_write_with)
FORBID(file_make_folders)

static Folder folder;

static void remove_folder(void)
{
    folder_remove(&folder);
}

const char *fuzz_folder(void)
{
    if (!folder.path) {
        folder = folder_create();
        atexit(remove_folder);
    }
    return folder.path;
}

const char *fuzz_path(Arena *arena, const char *path)
{
    const char *base = path_base(path);
    return arena_format(arena, "%s/%s", fuzz_folder(), strcmp(base, "..") != 0 ? base : ".");
}

static bool is_builtin(const char *path)
{
    return strncmp(path, BUILTIN_PREFIX, strlen(BUILTIN_PREFIX)) == 0;
}

// The only folders are the target's own, and any named as config.d is, which stands for it.
static bool stands_for_folder(const char *path)
{
    return !strcmp(path, fuzz_folder()) || string_has_suffix_nocase(path, ".d");
}

bool confined_file_exists(const char *path)
{
    Arena arena = {0};
    bool exists = real_file_exists(is_builtin(path) ? path : fuzz_path(&arena, path));
    arena_free(&arena);
    return exists;
}

char *confined_file_read_text(Arena *arena, const char *path, Error *error)
{
    return real_file_read_text(arena, is_builtin(path) ? path : fuzz_path(arena, path), error);
}

char *confined_file_read_verbatim(Arena *arena, const char *path, Error *error)
{
    return real_file_read_verbatim(arena, is_builtin(path) ? path : fuzz_path(arena, path), error);
}

bool confined_folder_exists(const char *path)
{
    return is_builtin(path) ? real_folder_exists(path) : stands_for_folder(path);
}

void confined_folder_list(Arena *arena, const char *path, Strings *paths)
{
    if (is_builtin(path) || stands_for_folder(path))
        real_folder_list(arena, is_builtin(path) ? path : fuzz_folder(), paths);
}

int confined_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    Arena arena = {0};
    int result = real_glob(fuzz_path(&arena, pattern), flags, on_error, found);
    arena_free(&arena);
    return result;
}
