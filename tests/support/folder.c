#include "tests/support/folder.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file_write.h"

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

void folder_remove(Folder *folder)
{
    file_remove_tree(folder->path);
    arena_free(&folder->arena);
}
