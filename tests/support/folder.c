#include "tests/support/folder.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

Folder folder_create(void)
{
    Folder folder = {0};
    const char *parent = getenv("TMPDIR");
    folder.path = mkdtemp(arena_format(&folder.arena, "%s/eyrie-XXXXXX", parent ? parent : "/tmp"));
    if (!folder.path)
        abort();
    return folder;
}

const char *folder_write(Folder *folder, const char *name, const char *format, ...)
{
    char *path = arena_format(&folder->arena, "%s/%s", folder->path, name);
    for (char *slash = path + strlen(folder->path); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    if (!file)
        abort();
    va_list args;
    va_start(args, format);
    vfprintf(file, format, args);
    va_end(args);
    fclose(file);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void folder_remove(Folder *folder)
{
    nftw(folder->path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(&folder->arena);
}
