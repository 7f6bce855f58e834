#include "core/base/file_write.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"

static bool refuse(Error *error, const char *verb, const char *path)
{
    return fail(error, "cannot %s %s: %s", verb, path, strerror(errno));
}

// Only then does a rename or a removal outlast a power cut.
static void sync_folder_of(const char *path)
{
    char *folder = mem_format("%.*s.", (int)(path_base(path) - path), path);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
    free(folder);
}

// HTCondor reads a map file again only if its time, in whole seconds, has changed.
static bool take_after(int descriptor, const char *path)
{
    struct stat old, draft;
    if (stat(path, &old) != 0)
        return true;
    if (fstat(descriptor, &draft) != 0)
        return false;
    struct timespec later[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = old.st_mtime + 1}};
    return ((old.st_uid == draft.st_uid && old.st_gid == draft.st_gid) ||
            fchown(descriptor, old.st_uid, old.st_gid) == 0) &&
           fchmod(descriptor, old.st_mode & ALLPERMS) == 0 &&
           (draft.st_mtime > old.st_mtime || futimens(descriptor, later) == 0);
}

static bool write_draft(const char *draft, const char *path, FileWriter *writer,
                        const void *context)
{
    unlink(draft);
    FILE *out = fopen(draft, "wxe");
    if (!out)
        return false;
    writer(context, out);
    bool ok = fflush(out) == 0 && !ferror(out) && take_after(fileno(out), path) &&
              fsync(fileno(out)) == 0;
    int problem = errno;
    fclose(out);
    errno = problem;
    return ok;
}

// The draft is hidden, so that HTCondor passes over it in a config folder.
bool file_replace_with(const char *path, FileWriter *writer, const void *context, Error *error)
{
    char *real = realpath(path, NULL);
    const char *target = real ? real : path, *name = path_base(target);
    char *draft = mem_format("%.*s.%s.draft", (int)(name - target), target, name);
    struct stat status;
    bool ok = stat(target, &status) != 0 || S_ISREG(status.st_mode) ||
              fail(error, "cannot write %s: it is not a plain file", path);
    if (ok && (!write_draft(draft, target, writer, context) || rename(draft, target) != 0)) {
        ok = refuse(error, "write", path);
        unlink(draft);
    }
    if (ok)
        sync_folder_of(target);
    free(draft);
    free(real);
    return ok;
}

static void write_text(const void *text, FILE *out)
{
    fputs(text, out);
}

bool file_replace(const char *path, const char *text, Error *error)
{
    return file_replace_with(path, write_text, text, error);
}

bool file_write_with(const char *path, FileWriter *writer, const void *context, Error *error)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return refuse(error, "write", path);
    writer(context, out);
    bool whole = !ferror(out);
    return (fclose(out) == 0 && whole) || refuse(error, "write", path);
}

bool file_write(const char *path, const char *text, Error *error)
{
    return file_write_with(path, write_text, text, error);
}

bool file_remove(const char *path, Error *error)
{
    if (unlink(path) != 0 && errno != ENOENT)
        return refuse(error, "remove", path);
    sync_folder_of(path);
    return true;
}

bool file_make_folders(const char *path, Error *error)
{
    char *folder = mem_string(path);
    bool ok = true;
    for (char *slash = folder; ok && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        ok = mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST || refuse(error, "make", folder);
        *slash = '/';
    }
    free(folder);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void file_remove_tree(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
