// File transfer, as far as it decides which machines a job can use.
#include <ctype.h>

#include "core/submit/steps.h"

typedef struct {
    const char *word, *meaning;
} Choice;

static const Choice MODES[] = {{"YES", "YES"},
                               {"TRUE", "YES"},
                               {"NO", "NO"},
                               {"FALSE", "NO"},
                               {"IF_NEEDED", "IF_NEEDED"},
                               {0}};
static const Choice MOMENTS[] = {{"ON_EXIT", "ON_EXIT"},
                                 {"ON_EXIT_OR_EVICT", "ON_EXIT_OR_EVICT"},
                                 {"ON_SUCCESS", "ON_SUCCESS"},
                                 {0}};

// The keyword, else what the job has already, in its standard spelling.
static Setting read_choice(Maker *maker, const char *keyword, const char *attribute,
                           const Choice *choices)
{
    Setting setting = maker_keyword(maker, attribute, keyword);
    if (!setting.text)
        setting.text = value_string_or(maker_value(maker, attribute), NULL);
    for (const Choice *choice = choices; choice->word; choice++)
        if (setting_is(setting, choice->word))
            return setting_with(setting, choice->meaning);
    if (setting.text)
        maker_fail(maker, setting, "`%s` is not a value of %s", setting.text, keyword);
    return setting;
}

static const char *default_mode(Maker *maker, Setting moment)
{
    Setting knob = maker_knob(maker, "SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES");
    for (const Choice *choice = MODES; choice->word; choice++)
        if (setting_is(knob, choice->word) && !setting_is(knob, "IF_NEEDED"))
            return choice->meaning;
    return setting_is(moment, "ON_EXIT_OR_EVICT") ? "YES" : "IF_NEEDED";
}

// Returns whether files may be transferred.
static bool set_mode(Maker *maker)
{
    Setting mode = read_choice(maker, "should_transfer_files", "ShouldTransferFiles", MODES);
    Setting moment = read_choice(maker, "when_to_transfer_output", "WhenToTransferOutput", MOMENTS);
    if (!mode.text)
        mode.text = default_mode(maker, moment);
    bool never = setting_is(mode, "NO");
    if ((never && moment.text) ||
        (setting_is(mode, "IF_NEEDED") && setting_is(moment, "ON_EXIT_OR_EVICT")))
        maker_fail(maker, moment,
                   "when_to_transfer_output = %s contradicts should_transfer_files = %s",
                   moment.text, mode.text);
    maker_set_string(maker, "ShouldTransferFiles", mode);
    if (!never)
        maker_set(maker, "WhenToTransferOutput",
                  value_string(moment.text ? moment.text : "ON_EXIT"));
    if (!setting_is(mode, "YES") && !maker_has(maker, "FileSystemDomain"))
        maker_set_string(maker, "FileSystemDomain", maker_knob(maker, "FILESYSTEM_DOMAIN"));
    return !never;
}

static bool is_on_shared_disk(Maker *maker, const char *image)
{
    Setting knob = maker_knob(maker, "CONTAINER_SHARED_FS");
    Strings roots = maker_split(maker, knob.text ? knob.text : "", ",");
    bool shared = false;
    vec_each(root, &roots)
        shared |= strncmp(image, *root, strlen(*root)) == 0;
    vec_free(&roots);
    return shared;
}

// The container's image, if it travels with the job as an input file; else NULL.
static const char *place_image(Maker *maker)
{
    const char *image = maker_keyword(maker, "container_image", "ContainerImage").text;
    if (!maker->kind->container || !image)
        return NULL;
    size_t length = strcspn(image, ":");
    const char *source =
        image[length] ? arena_span(&maker->run->eval.scratch, image, length) : "cedar";
    if (value_number_or(maker_value(maker, "TransferContainer"), 1) == 0 ||
        is_on_shared_disk(maker, image))
        source = "local";
    maker_set(maker, "ContainerImageSource", value_string(source));
    if (strcmp(source, "local") == 0 || strcmp(source, "docker") == 0 ||
        strcmp(source, "oras") == 0)
        return NULL;
    length = strlen(image) - string_has_suffix_nocase(image, "/");
    const char *file = path_base(arena_span(&maker->run->eval.scratch, image, length));
    maker_set(maker, "ContainerImage", value_string(file));
    maker_set(maker, "ContainerImageFullPath", value_string(image));
    return image;
}

static Strings listed_files(Maker *maker, Setting list)
{
    return maker_split(maker, list.text ? maker_unquoted(maker, list.text) : "", ",");
}

// Frees `files`.
static void set_files(Maker *maker, const char *attribute, Setting list, Strings *files,
                      bool allowed)
{
    if (!allowed)
        maker_fail(maker, list, "there are files to transfer, but should_transfer_files is NO");
    maker_set(maker, attribute, value_string(maker_join(maker, files, ",")));
}

void make_transfer(Maker *maker)
{
    bool allowed = set_mode(maker);
    Universe universe = maker->kind->universe;
    Setting executable = maker_keyword(maker, "transfer_executable", "TransferExecutable");
    if (!allowed && universe != UNIVERSE_GRID && universe != UNIVERSE_JAVA &&
        maker_boolean(maker, executable, false))
        maker_fail(maker, executable,
                   "transfer_executable is true, but should_transfer_files is NO");

    Setting input = maker_keyword(maker, "transfer_input_files", "TransferInputFiles");
    Strings files = listed_files(maker, input);
    const char *image = place_image(maker);
    if (image)
        vec_push(&files, image);
    if (files.count)
        set_files(maker, "TransferInput", input, &files, allowed);

    // An empty list, `""`, is not the same as none, which brings back every new file.
    Setting output = maker_keyword(maker, "transfer_output_files", "TransferOutputFiles");
    files = listed_files(maker, output);
    if (output.text)
        set_files(maker, "TransferOutput", output, &files, allowed);
}

// The method that a URL needs, which is "box" for "mine+box://a"; NULL for a plain file.
static const char *url_method(Maker *maker, const char *file)
{
    const char *start = file, *end = file;
    for (; isalnum((unsigned char)*end) || (*end && strchr("+-.", *end)); end++)
        if (!isalnum((unsigned char)*end))
            start = end + 1;
    bool is_url = isalpha((unsigned char)*file) && strncmp(end, "://", 3) == 0 && end[3];
    return is_url ? arena_span(&maker->run->eval.scratch, start, (size_t)(end - start)) : NULL;
}

static Strings attribute_items(Maker *maker, const char *attribute, const char *separators)
{
    return maker_split(maker, value_string_or(maker_value(maker, attribute), ""), separators);
}

// The methods that the job brings plugins for: "a,b = one.py; c = two.py".
static Strings own_methods(Maker *maker)
{
    Arena *scratch = &maker->run->eval.scratch;
    Strings plugins = attribute_items(maker, "TransferPlugins", ";"), methods = {0};
    vec_each(plugin, &plugins)
        if (strchr(*plugin, '='))
            string_split(scratch, arena_span(scratch, *plugin, strcspn(*plugin, "=")),
                         LIST_SEPARATORS, &methods);
    vec_free(&plugins);
    return methods;
}

static Strings transferred_files(Maker *maker)
{
    Strings files = attribute_items(maker, "TransferInput", ",");
    vec_push(&files, value_string_or(maker_value(maker, "OutputDestination"), ""));
    Strings remaps = attribute_items(maker, "TransferOutputRemaps", ";");
    vec_each(remap, &remaps) {
        const char *equals = strchr(*remap, '=');
        if (equals)
            vec_push(&files, equals + 1 + strspn(equals + 1, " \t"));
    }
    vec_free(&remaps);
    return files;
}

Strings transfer_methods(Maker *maker)
{
    Strings own = own_methods(maker), files = transferred_files(maker), methods = {0};
    vec_each(file, &files) {
        const char *method = url_method(maker, *file);
        if (method && !strings_have_nocase(&own, method) && !strings_have_nocase(&methods, method))
            vec_push(&methods, method);
    }
    vec_sort(&methods, string_order_nocase);
    vec_free(&own);
    vec_free(&files);
    return methods;
}
