#include "core/source/stored.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/file_write.h"

json_t *stored_create(const char *format, int version)
{
    return json_pack("{ss si}", "format", format, "version", version);
}

bool stored_check(const json_t *document, const char *format, int version, Error *error)
{
    const char *found = json_string_value(json_object_get(document, "format"));
    json_int_t number = json_integer_value(json_object_get(document, "version"));
    if (!found || strcmp(found, format) != 0 || number < 1)
        return fail(error, "this is not an %s", format);
    return number <= version ||
           fail(error, "this %s has version %lld, and this eyrie reads up to version %d", format,
                number, version);
}

json_t *stored_parse(const char *path, size_t flags, Error *error)
{
    Arena arena = {0};
    json_error_t problem;
    const char *text = file_read_text(&arena, path, error);
    json_t *document = text ? json_loads(text, flags, &problem) : NULL;
    if (text && !document) {
        error_set(error, "%s", problem.text);
        error_locate(error, path, problem.line);
    }
    arena_free(&arena);
    return document;
}

json_t *stored_read(const char *path, const char *format, int version, Error *error)
{
    json_t *document = stored_parse(path, JSON_REJECT_DUPLICATES, error);
    if (document && stored_check(document, format, version, error))
        return document;
    if (!document && error && error->line)
        error_prefix(error, "this is not an %s", format);
    error_locate(error, path, 0);
    json_decref(document);
    return NULL;
}

static void write_json(const void *document, FILE *out)
{
    json_dumpf(document, out, JSON_INDENT(2));
    putc('\n', out);
}

bool stored_write(const char *path, json_t *document, Error *error)
{
    bool ok = file_replace_with(path, write_json, document, error);
    json_decref(document);
    return ok;
}

void stored_set_text(json_t *object, const char *key, const char *text)
{
    if (!text)
        return;
    json_t *json = json_string(text);
    if (!json) {
        json = json_array();
        for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
            json_array_append_new(json, json_integer(*byte));
    }
    json_object_set_new(object, key, json);
}

const char *stored_text(const json_t *object, const char *key, Arena *arena)
{
    const json_t *json = json_object_get(object, key);
    if (!json_is_array(json))
        return json_is_string(json) ? arena_string(arena, json_string_value(json)) : NULL;
    char *text = arena_new(arena, char, json_array_size(json) + 1);
    for (size_t i = 0; i < json_array_size(json); i++)
        text[i] = (char)json_integer_value(json_array_get(json, i));
    return text;
}

int stored_choice(const json_t *object, const char *key, const char *const *names, size_t count)
{
    const char *value = json_string_value(json_object_get(object, key));
    for (size_t i = 0; value && i < count; i++)
        if (names[i] && strcmp(names[i], value) == 0)
            return (int)i;
    return -1;
}

const char *stored_folder_begin(const char *folder, Arena *arena, Error *error)
{
    Strings entries = {0};
    folder_list(arena, folder, &entries);
    bool taken = entries.count || file_exists(folder);
    vec_free(&entries);
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    const char *draft = arena_format(arena, "%.*s.draft%d", (int)length, folder, (int)getpid());
    if (taken || !length)
        error_set(error, "%s",
                  length ? arena_format(arena, "%s exists, and is not empty", folder)
                         : "the folder needs a name");
    else if (file_make_folders(arena_format(arena, "%s/", draft), error))
        return draft;
    return NULL;
}

bool stored_folder_finish(const char *draft, const char *folder, bool ok, Error *error)
{
    if (ok && rename(draft, folder) != 0)
        ok = fail(error, "cannot make %s: %s", folder, strerror(errno));
    if (!ok)
        file_remove_tree(draft);
    return ok;
}

bool stored_folder_add(const char *draft, const char *name, const char *text, Error *error)
{
    char *path = mem_format("%s/%s", draft, name);
    bool ok = file_make_folders(path, error) && file_write(path, text, error);
    free(path);
    return ok;
}
