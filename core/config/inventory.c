#include "core/config/inventory.h"

#include <math.h>
#include <strings.h>

#include "core/base/file.h"
#include "core/config/scalar.h"

#define RESOURCE_PREFIX "MACHINE_RESOURCE_"
#define INVENTORY_PREFIX RESOURCE_PREFIX "INVENTORY_"

enum { DEVICE_LIMIT = 4096, RESOURCE_LIMIT = 100, PROPERTY_LIMIT = 10000 };

// KiB, for a host whose disk is not known.
static const double ASSUMED_DISK = 100000000;

typedef struct {
    Inventory *inventory;
    Arena *arena;
    const Config *config;
    const FileSupplier *files;
    Error *error;
} Survey;

static const char *startd_value(const Config *config, const char *prefix, const char *name,
                                Arena *arena)
{
    return config_value(config, DAEMON_STARTD, arena_format(arena, "%s%s", prefix, name), arena);
}

static bool detects_gpus(const Config *config, Arena *arena)
{
    const char *options = config_value(config, DAEMON_STARTD, "STARTD_DETECT_GPUS", arena);
    return options && strcasecmp(options, "false") != 0 && strcasecmp(options, "true") != 0 &&
           strcmp(options, "0") != 0 && strcmp(options, "1") != 0;
}

static void add_name(Strings *names, const Strings *allowed, const char *name)
{
    if (*name && names->count <= RESOURCE_LIMIT && !strings_have_nocase(names, name) &&
        (!allowed->count || strings_have_nocase(allowed, name)))
        vec_push(names, name);
}

void custom_resource_names(const Config *config, Arena *arena, Strings *names)
{
    Macros macros = {0};
    Strings allowed = {0};
    config_macros(config, &macros);
    config_list(config, DAEMON_STARTD, RESOURCE_PREFIX "NAMES", arena, &allowed);
    vec_each(macro, &macros) {
        const char *name = (*macro)->name;
        const char *prefix =
            string_has_prefix_nocase(name, INVENTORY_PREFIX) ? INVENTORY_PREFIX : RESOURCE_PREFIX;
        if (string_has_prefix_nocase(name, prefix) &&
            strcasecmp(name, RESOURCE_PREFIX "NAMES") != 0 &&
            config_value(config, DAEMON_STARTD, name, arena))
            add_name(names, &allowed, arena_string(arena, name + strlen(prefix)));
    }
    if (detects_gpus(config, arena))
        add_name(names, &allowed, "GPUs");
    vec_sort(names, string_order_nocase);
    vec_free(&allowed);
    vec_free(&macros);
}

const Property *property_find(const Properties *properties, const char *name)
{
    vec_each(property, properties)
        if (strcasecmp(property->name, name) == 0)
            return property;
    return NULL;
}

static void property_set(Properties *properties, Property property)
{
    Property *old = (Property *)property_find(properties, property.name);
    if (old)
        *old = property;
    else
        vec_push(properties, property);
}

static const char *property_string(const Properties *properties, const char *name)
{
    const Property *property = property_find(properties, name);
    return property ? value_string_or(property->value, NULL) : NULL;
}

const char *device_ad_text(const Device *device, Arena *arena)
{
    Text text = {0};
    text_add(&text, "[ Id = ");
    value_unparse(value_string(device->id), &text);
    vec_each(property, &device->properties) {
        text_format(&text, "; %s = ", property->name);
        value_unparse(property->value, &text);
    }
    text_add(&text, " ]");
    return text_finish(&text, arena);
}

// Reads "NAME = EXPRESSION".
static bool read_property(const Survey *survey, char *text, Properties *properties)
{
    const char *value = string_cut(text, '=');
    const char *name = string_trim(text);
    if (!value || !macro_name_is_valid(name))
        return fail(survey->error, "expected NAME = VALUE");
    if (properties->count == PROPERTY_LIMIT)
        return fail(survey->error, "the inventory has more than %d lines", PROPERTY_LIMIT);
    const Expr *expr = expr_parse(store_lasting(), value, survey->error);
    if (expr)
        property_set(properties, (Property){name, expr_as_value(expr)});
    return expr != NULL;
}

// A list of devices, or a number.
static bool read_amount(const Survey *survey, Stock *stock, const char *text, const char *offline)
{
    double offline_amount = 0;
    if (scalar_real(text, &stock->amount)) {
        if (offline)
            scalar_real(offline, &offline_amount);
        stock->amount = fmax(stock->amount - offline_amount, 0);
        return true;
    }
    Strings ids = {0}, offline_ids = {0};
    string_split(survey->arena, text, LIST_SEPARATORS, &ids);
    string_split(survey->arena, offline ? offline : "", LIST_SEPARATORS, &offline_ids);
    bool ok = ids.count <= DEVICE_LIMIT;
    for (size_t i = 0; ok && i < ids.count; i++)
        if (strings_have_nocase(&offline_ids, ids.at[i]))
            vec_push(&stock->offline, ids.at[i]);
        else
            vec_push(&stock->devices, (Device){.id = ids.at[i]});
    stock->amount = (double)stock->devices.count;
    vec_free(&ids);
    vec_free(&offline_ids);
    return ok || fail(survey->error, "%s has more than %d devices", stock->name, DEVICE_LIMIT);
}

// Gives the properties to the devices with that id, or to all if it is NULL.
static bool describe_devices(Stock *stock, const char *id, const Properties *properties)
{
    bool found = !id;
    vec_each(device, &stock->devices) {
        if (id && strcmp(device->id, id) != 0)
            continue;
        found = device->is_described = true;
        vec_each(property, properties)
            if (strcasecmp(property->name, "id") != 0)
                property_set(&device->properties, *property);
    }
    return found || strings_have_nocase(&stock->offline, id);
}

// Whether the line is an ad that describes devices: `Common` for all, or one with a device's id.
static bool take_description(Stock *stock, const Property *line)
{
    Properties properties = {0};
    bool taken = line->value.type == VALUE_EXPR && expr_members(line->value.expr, &properties);
    const char *id = property_string(&properties, "id");
    if (strcasecmp(line->name, "Common") == 0)
        id = NULL;
    else if (!id)
        id = line->name;
    taken = taken && describe_devices(stock, id, &properties);
    vec_free(&properties);
    return taken;
}

static bool read_listing(const Survey *survey, Stock *stock, const Properties *lines,
                         const char *offline)
{
    const char *name = arena_format(survey->arena, "Detected%s", stock->name);
    const char *devices = property_string(lines, name);
    const Property *detected = property_find(lines, name), *common = property_find(lines, "Common");
    const char *listed_offline =
        property_string(lines, arena_format(survey->arena, "Offline%s", stock->name));
    if (detected)
        stock->amount = value_number_or(detected->value, 0);
    if (devices && !read_amount(survey, stock, devices, listed_offline ? listed_offline : offline))
        return false;
    if (common && !take_description(stock, common))
        common = NULL;
    vec_each(line, lines)
        if (line != common && strcasecmp(line->name, stock->name) != 0 &&
            !take_description(stock, line))
            property_set(&survey->inventory->extras, *line);
    return true;
}

static bool read_output(const Survey *survey, char *text, const char *path, Properties *lines)
{
    text += byte_order_mark_length(text);
    for (int number = 1; text; number++) {
        char *line = text;
        text = string_cut(text, '\n');
        line = string_trim(line);
        if (*line && *line != '#' && !read_property(survey, line, lines)) {
            error_locate(survey->error, path, number);
            return false;
        }
    }
    return true;
}

static bool read_program(const Survey *survey, Stock *stock, const char *command,
                         const char *offline)
{
    const char *space = strrchr(command, ' '), *path = space ? space + 1 : command;
    const FileSupplier *files = survey->files;
    const char *text =
        files && files->read ? files->read(files->context, path, survey->arena) : NULL;
    if (!text)
        return fail(survey->error,
                    "the inventory program is never run; save what it prints in a file, and "
                    "write " INVENTORY_PREFIX "%s = /bin/cat FILE",
                    stock->name);
    Properties lines = {0};
    bool ok = read_output(survey, arena_string(survey->arena, text), path, &lines) &&
              read_listing(survey, stock, &lines, offline);
    vec_free(&lines);
    return ok;
}

static bool is_reserved(const char *name)
{
    static const char *const reserved[] = {"cpu", "cpus", "disk", "swap", "mem", "memory", "ram"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcasecmp(name, reserved[i]) == 0)
            return true;
    return false;
}

static bool read_custom(const Survey *survey, Stock *stock)
{
    const Config *config = survey->config;
    const char *command = startd_value(config, INVENTORY_PREFIX, stock->name, survey->arena);
    const char *amount = startd_value(config, RESOURCE_PREFIX, stock->name, survey->arena);
    const char *offline =
        startd_value(config, "OFFLINE_" RESOURCE_PREFIX, stock->name, survey->arena);
    bool ok = !is_reserved(stock->name) ||
              fail(survey->error, "%s is the name of a standard resource", stock->name);
    if (ok && command)
        ok = read_program(survey, stock, command, offline);
    else if (ok && amount)
        ok = read_amount(survey, stock, amount, offline);
    const char *knob = arena_format(survey->arena, "%s%s",
                                    command ? INVENTORY_PREFIX : RESOURCE_PREFIX, stock->name);
    return ok || config_blame(config, DAEMON_STARTD, knob, survey->error);
}

static bool read_standard(const Survey *survey)
{
    enum { CPUS, MEMORY, DETECTED_MEMORY, RESERVED_MEMORY, DISK, RESERVED_DISK, KNOB_COUNT };
    static const char *const knobs[KNOB_COUNT] = {"NUM_CPUS",        "MEMORY", "DETECTED_MEMORY",
                                                  "RESERVED_MEMORY", "DISK",   "RESERVED_DISK"};
    double values[KNOB_COUNT] = {[DISK] = -1};
    for (size_t i = 0; i < KNOB_COUNT; i++)
        if (!config_number(survey->config, DAEMON_STARTD, knobs[i], &values[i], survey->error))
            return false;
    double memory = values[values[MEMORY] > 0 ? MEMORY : DETECTED_MEMORY];
    const Stock stocks[FIRST_CUSTOM_STOCK] = {
        {"Cpus", .amount = values[CPUS]},
        {"Memory", .amount = memory - values[RESERVED_MEMORY]},
        {"Disk",
         .amount = values[DISK] < 0 ? ASSUMED_DISK - values[RESERVED_DISK] * 1024 : values[DISK]},
        {"Swap", .amount = memory * 1024},
    };
    for (size_t i = 0; i < FIRST_CUSTOM_STOCK; i++)
        vec_push(&survey->inventory->stocks, stocks[i]);
    return true;
}

bool inventory_read(Inventory *inventory, const Config *config, const FileSupplier *files,
                    Error *error)
{
    Survey survey = {inventory, &inventory->arena, config, files, error};
    Strings names = {0};
    custom_resource_names(config, survey.arena, &names);
    bool ok = read_standard(&survey) &&
              (names.count <= RESOURCE_LIMIT ||
               fail(error, "a machine may have at most %d custom resources", RESOURCE_LIMIT));
    for (size_t i = 0; ok && i < names.count; i++) {
        Stock stock = {.name = names.at[i]};
        ok = read_custom(&survey, &stock);
        vec_push(&inventory->stocks, stock);
    }
    vec_free(&names);
    return ok;
}

void inventory_free(Inventory *inventory)
{
    vec_each(stock, &inventory->stocks) {
        vec_each(device, &stock->devices)
            vec_free(&device->properties);
        vec_free(&stock->devices);
        vec_free(&stock->offline);
    }
    vec_free(&inventory->stocks);
    vec_free(&inventory->extras);
    arena_free(&inventory->arena);
}
