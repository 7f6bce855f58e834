#include "core/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *builtin_path(const char *path)
{
    size_t length = strlen(BUILTIN_PREFIX);
    return strncmp(path, BUILTIN_PREFIX, length) == 0 ? path + length : NULL;
}

static const BuiltinFile *find_builtin(const char *path)
{
    const char *wanted = builtin_path(path);
    for (const BuiltinFile *file = builtin_files; wanted && file->path; file++)
        if (strcmp(file->path, wanted) == 0)
            return file;
    return NULL;
}

// The part of a builtin file's path that lies below `folder`, or NULL.
static const char *below(const BuiltinFile *file, const char *folder)
{
    size_t length = strlen(folder);
    bool inside = strncmp(file->path, folder, length) == 0 && file->path[length] == '/';
    return inside ? file->path + length + 1 : NULL;
}

bool file_check_line_ends(const char *text, Error *error)
{
    const char *next = text + strcspn(text, "\r\n");
    next += strspn(next, "\r");
    return !*next || *next == '\n' ||
           fail(error, "its lines end in a bare CR, which HTCondor does not take for a line end; "
                       "save it with LF or CRLF");
}

bool file_read_descriptor(int descriptor, Text *text, Error *error)
{
    char chunk[1 << 14];
    for (ssize_t length; (length = read(descriptor, chunk, sizeof chunk));) {
        if (length < 0 && errno != EINTR)
            return fail(error, "%s", strerror(errno));
        text_add_span(text, chunk, length > 0 ? (size_t)length : 0);
        if (text->length > TEXT_FILE_LIMIT)
            return fail(error, "the text is larger than the limit of %d MiB",
                        TEXT_FILE_LIMIT >> 20);
    }
    return true;
}

static bool read_disk(const char *path, Text *text, Error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(error, "%s", strerror(errno));
    bool is_read = file_read_descriptor(descriptor, text, error);
    close(descriptor);
    if (!is_read)
        return false;
    if (strlen(text_string(text)) != text->length)
        return fail(error, "holds NUL bytes; if it is UTF-16 text, save it as UTF-8");
    return file_check_line_ends(text_string(text), error);
}

char *file_read_verbatim(Arena *arena, const char *path, Error *error)
{
    const BuiltinFile *builtin = find_builtin(path);
    if (builtin)
        return arena_span(arena, builtin->bytes, builtin->size);
    Text text = {0};
    if (!read_disk(path, &text, error)) {
        error_locate(error, path, 0);
        text_free(&text);
        return NULL;
    }
    return text_finish(&text, arena);
}

size_t byte_order_mark_length(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

char *file_read_text(Arena *arena, const char *path, Error *error)
{
    char *text = file_read_verbatim(arena, path, error);
    return text ? text + byte_order_mark_length(text) : NULL;
}

bool file_exists(const char *path)
{
    struct stat status;
    return find_builtin(path) || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
}

bool folder_exists(const char *path)
{
    const char *folder = builtin_path(path);
    for (const BuiltinFile *file = builtin_files; folder && file->path; file++)
        if (below(file, folder))
            return true;
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void list_builtin(Arena *arena, const char *path, Strings *paths)
{
    const char *last = "";
    for (const BuiltinFile *file = builtin_files; file->path; file++) {
        const char *rest = below(file, builtin_path(path));
        if (!rest)
            continue;
        const char *entry = arena_format(arena, "%s/%.*s", path, (int)strcspn(rest, "/"), rest);
        if (strcmp(entry, last) != 0)
            vec_push(paths, entry);
        last = entry;
    }
}

static void list_disk(Arena *arena, const char *path, Strings *paths)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            vec_push(paths, arena_format(arena, "%s/%s", path, entry->d_name));
    closedir(folder);
}

void folder_list(Arena *arena, const char *path, Strings *paths)
{
    size_t first = paths->count;
    (builtin_path(path) ? list_builtin : list_disk)(arena, path, paths);
    if (paths->count > first)
        qsort(paths->at + first, paths->count - first, sizeof *paths->at, string_order);
}
