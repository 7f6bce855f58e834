// Fills a Config from files, summaries and single edits.
#include <strings.h>

#include "core/base/file.h"
#include "core/config/condition.h"
#include "core/config/layer.h"
#include "core/config/pattern.h"
#include "core/config/statements.h"

#define AUTO_USE_PREFIX "AUTO_USE_"
#define SUMMARY_ORIGIN_PREFIX "# from "

enum { LOCAL_FILE_LIMIT = 1000 };

typedef struct Reading Reading;

typedef struct {
    bool (*read)(Reading *reading, Error *error);
    const char *text, *file;
    const char *name; // that `text` is the value of, for a single edit
} Input;

// One pass over an input, for one view.
struct Reading {
    Config *config;
    const Input *input;
    size_t view;
    StatementHandler handler;
    bool *depends_on_daemon;
    bool is_summary;
    const char *origin; // the file that this part of a summary is from
    Strings auto_uses;
    size_t tally; // of expansions
    Arena arena;
};

static const char *look_up_for(const Config *config, size_t view, const char *name)
{
    MacroSource source = config_source(config, view_daemon(view));
    return source.lookup(source.context, name);
}

static const char *look_up(const void *context, const char *name)
{
    const Reading *reading = context;
    const char *raw = look_up_for(reading->config, reading->view, name);
    for (size_t view = 0; view < VIEW_COUNT; view++)
        *reading->depends_on_daemon |= look_up_for(reading->config, view, name) != raw;
    return raw;
}

static void omit(void *context, const char *sentence)
{
    layer_omit(((Reading *)context)->config, sentence);
}

static bool assign(void *context, const Statement *statement, Error *error)
{
    Reading *reading = context;
    Macro macro = {.name = statement->name,
                   .raw = statement->text,
                   .file = reading->origin ? reading->origin : statement->file,
                   .line = reading->origin ? 0 : statement->line};
    const char *bare = macro.name;
    *reading->depends_on_daemon |= daemon_prefix(&bare) && strchr(macro.raw, '$');
    if (reading->config->is_foreign && strstr(macro.raw, "$ENV("))
        omit(reading, arena_format(&reading->arena,
                                   "%s: %s uses the daemon's environment, which is taken as empty",
                                   macro.file, macro.name));
    if (!reading->is_summary && string_has_prefix_nocase(macro.name, AUTO_USE_PREFIX))
        vec_push(&reading->auto_uses, arena_string(&reading->arena, macro.name));
    return layer_store(reading->config, reading->view, macro, reading->is_summary, error);
}

static void note_origin(void *context, const char *comment)
{
    if (string_has_prefix_nocase(comment, SUMMARY_ORIGIN_PREFIX))
        ((Reading *)context)->origin = intern(comment + strlen(SUMMARY_ORIGIN_PREFIX));
}

// Its first line gives the version of the tool or of the daemon that was asked.
static bool is_summary(const char *text)
{
    text += strspn(text, WHITE_SPACE);
    return *text == '#' && memmem(text, strcspn(text, "\n"), VERSION_TAG, strlen(VERSION_TAG));
}

static bool read_text(Reading *reading, Error *error)
{
    const Input *input = reading->input;
    const char *text = input->text, *unmarked = text + byte_order_mark_length(text);
    if (is_summary(unmarked)) {
        text = unmarked; // no daemon reads this file
        reading->is_summary = reading->config->is_foreign = true;
        reading->handler.macros.no_environment = true;
        reading->handler.no_includes = true;
        reading->handler.comment = note_origin;
        const char *caveat = version_caveat(text, &reading->arena);
        if (caveat)
            omit(reading, caveat);
    }
    return statements_read_text(&reading->handler, text, input->file, error);
}

static bool read_edit(Reading *reading, Error *error)
{
    const Input *input = reading->input;
    Statement edit = {.name = input->name, .file = intern(input->file ? input->file : "(edit)")};
    if (!macro_name_is_valid(edit.name))
        return fail(error, "'%s' is not a valid name", edit.name);
    const char *raw = string_trim(arena_string(&reading->arena, input->text));
    edit.text = macro_expand_self(&reading->handler.macros, edit.name, raw, &reading->arena, error);
    return edit.text && assign(reading, &edit, error);
}

// The knob's value at this point, or "".
static const char *present_value(Reading *reading, const char *name)
{
    const char *raw = look_up(reading, name);
    const char *value =
        macro_expand(&reading->handler.macros, raw ? raw : "", &reading->arena, NULL);
    return value ? value : "";
}

static bool read_local_file(Reading *reading, const char *path, Error *error)
{
    if (file_exists(path))
        return statements_read_file(&reading->handler, path, error);
    bool is_required = true;
    config_boolean(reading->config, DAEMON_NONE, "REQUIRE_LOCAL_CONFIG_FILE", &is_required, NULL);
    if (is_required)
        omit(reading, arena_format(&reading->arena, "the local config file %s is not here", path));
    return true;
}

static bool read_local_folders(Reading *reading, const char *list, Error *error)
{
    const char *excluded = present_value(reading, "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP");
    Strings folders = {0}, paths = {0};
    string_split(&reading->arena, list, LIST_SEPARATORS, &folders);
    vec_each(folder, &folders) {
        if (!folder_exists(*folder))
            omit(reading,
                 arena_format(&reading->arena, "the config folder %s is not here", *folder));
        folder_list(&reading->arena, *folder, &paths);
    }
    Pattern *pattern = *excluded ? pattern_compile(excluded, "", error) : NULL;
    bool ok = pattern || !*excluded;
    if (!ok)
        error_prefix(error, "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP");
    vec_each(path, &paths)
        if (ok && file_exists(*path) &&
            !(pattern && pattern_match(pattern, path_base(*path), &reading->arena, NULL)))
            ok = read_local_file(reading, *path, error);
    pattern_free(pattern);
    vec_free(&folders);
    vec_free(&paths);
    return ok;
}

// Sets `next` to the first file of LOCAL_CONFIG_FILE that has not been read, or to NULL.
static bool next_local_file(Reading *reading, const Strings *done, const char **next, Error *error)
{
    const char *list = present_value(reading, "LOCAL_CONFIG_FILE");
    Strings paths = {0};
    if (strchr(list, '|'))
        omit(reading, arena_format(&reading->arena, "the config program was not run: %s", list));
    else
        string_split(&reading->arena, list, LIST_SEPARATORS, &paths);
    *next = NULL;
    bool ok = paths.count <= LOCAL_FILE_LIMIT && done->count <= LOCAL_FILE_LIMIT;
    vec_each(path, &paths)
        if (ok && !*next && !strings_have_nocase(done, *path))
            *next = *path;
    vec_free(&paths);
    if (!ok)
        error_set(error, "it names more than %d files", LOCAL_FILE_LIMIT);
    return ok || config_blame(reading->config, DAEMON_NONE, "LOCAL_CONFIG_FILE", error);
}

// Each file may change the list.
static bool read_local_files(Reading *reading, Error *error)
{
    Strings done = {0};
    const char *path;
    bool ok;
    while ((ok = next_local_file(reading, &done, &path, error)) && path &&
           (ok = read_local_file(reading, path, error)))
        vec_push(&done, path);
    vec_free(&done);
    return ok;
}

static bool read_root(Reading *reading, Error *error)
{
    if (!read_text(reading, error))
        return false;
    if (reading->is_summary)
        return true;
    const char *folders = present_value(reading, "LOCAL_CONFIG_DIR");
    bool ok = read_local_folders(reading, folders, error) && read_local_files(reading, error);
    const char *new_folders = present_value(reading, "LOCAL_CONFIG_DIR");
    return ok &&
           (strcmp(folders, new_folders) == 0 || read_local_folders(reading, new_folders, error));
}

// AUTO_USE_CATEGORY_NAME = CONDITION uses that template once everything else has been read.
static bool auto_use(Reading *reading, const char *name, Error *error)
{
    const Macro *macro = config_find(reading->config, view_daemon(reading->view), name);
    const char *condition = present_value(reading, name);
    char *category = arena_string(&reading->arena, name + strlen(AUTO_USE_PREFIX));
    const char *template = string_cut(category, '_');
    bool holds = false;
    if (!template || !*condition ||
        !condition_test(&reading->handler.macros, condition, &holds, NULL) || !holds)
        return true;
    const char *line = arena_format(&reading->arena, "use %s : %s", category, template);
    return statements_read_line(&reading->handler, line, macro->file, macro->line, error);
}

static bool read_view(Config *config, size_t view, const Input *input, bool *depends_on_daemon,
                      Error *error)
{
    Reading reading = {
        .config = config, .input = input, .view = view, .depends_on_daemon = depends_on_daemon};
    reading.handler = (StatementHandler){.macros = config_source(config, view_daemon(view)),
                                         .context = &reading,
                                         .assign = assign,
                                         .omit = omit};
    reading.handler.macros.lookup = look_up;
    reading.handler.macros.context = &reading;
    reading.handler.macros.tally = &reading.tally;
    bool ok = input->read(&reading, error);
    vec_sort(&reading.auto_uses, string_order_nocase);
    for (size_t i = 0, count = reading.auto_uses.count; ok && i < count; i++)
        if (!i || strcasecmp(reading.auto_uses.at[i - 1], reading.auto_uses.at[i]) != 0)
            ok = auto_use(&reading, reading.auto_uses.at[i], error);
    vec_free(&reading.auto_uses);
    arena_free(&reading.arena);
    return ok;
}

// Reads the input once, and again for each daemon only if that could give another result.
static bool read_views(Config *config, const Input *input, Error *error)
{
    Map before = map_copy(&config->entries[0]);
    bool depends_on_daemon = false;
    bool ok = read_view(config, 0, input, &depends_on_daemon, error);
    if (depends_on_daemon && !config->is_split) {
        for (size_t view = 1; view < VIEW_COUNT; view++)
            config->entries[view] = map_copy(&before);
        config->is_split = true;
    }
    map_free(&before);
    for (size_t view = 1; ok && config->is_split && view < VIEW_COUNT; view++)
        ok = read_view(config, view, input, &depends_on_daemon, error);
    return ok;
}

static bool read_file(Config *config, Input input, Error *error)
{
    Arena arena = {0};
    input.text = file_read_verbatim(&arena, input.file, error);
    bool ok = input.text && read_views(config, &input, error);
    arena_free(&arena);
    return ok;
}

bool config_read_file(Config *config, const char *path, Error *error)
{
    return read_file(config, (Input){.read = read_text, .file = path}, error);
}

bool config_read_root(Config *config, const char *path, Error *error)
{
    int length = (int)(path_base(path) - path);
    config_set_detected(config, "CONFIG_ROOT",
                        length ? arena_format(&config->arena, "%.*s", length - 1, path) : ".");
    return read_file(config, (Input){.read = read_root, .file = path}, error);
}

bool config_read_text(Config *config, const char *text, const char *file, Error *error)
{
    return read_views(config, &(Input){.read = read_text, .text = text, .file = file}, error);
}

bool config_set(Config *config, const char *name, const char *raw, const char *file, Error *error)
{
    return read_views(config, &(Input){read_edit, raw, file, name}, error);
}
