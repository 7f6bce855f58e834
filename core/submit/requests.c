#include <ctype.h>
#include <math.h>
#include <strings.h>

#include "core/submit/steps.h"

#define REQUEST_PREFIX "request_"

enum { KIB = 1 << 10, MIB = 1 << 20 };

typedef struct {
    int64_t amount; // rounded up
    bool has_unit;
    bool has_more; // a comma follows, and then what to ask for after an eviction
} Size;

// "1.5 GB", counted in `unit` bytes, which a bare number is in already. Three decimals count.
static bool read_size(const char *text, int64_t unit, Size *size)
{
    static const char SUFFIXES[] = "kmgt";
    char *at = NULL;
    double number = (double)strtoll(text, &at, 10), fraction = 0;
    if (*at == '.')
        for (int place = 1; isdigit((unsigned char)*++at); place += place < 4)
            fraction += place < 4 ? (*at - '0') / pow(10, place) : 0;
    if (at == text)
        return false;
    at += strspn(at, " \t");
    const char *suffix = *at ? strchr(SUFFIXES, tolower((unsigned char)*at)) : NULL;
    double scale = suffix ? pow(KIB, (double)(suffix - SUFFIXES + 1)) : (double)unit;
    if (suffix)
        at += tolower((unsigned char)at[1]) == 'b' ? 2 : 1;
    at += strspn(at, " \t");
    double bytes = (number + fraction) * scale + (double)unit - 1;
    if ((*at && *at != ',') || fabs(bytes) >= 0x1p63)
        return false;
    *size = (Size){(int64_t)bytes / unit, suffix != NULL, *at && at[1]};
    return true;
}

// A size with a unit, else an expression.
static void set_size(Maker *maker, const char *attribute, Setting setting, int64_t unit)
{
    Size size;
    if (!setting.text || !read_size(setting.text, unit, &size)) {
        maker_set_expression(maker, attribute, setting);
        return;
    }
    if (!size.has_unit && setting_is(maker_knob(maker, "SUBMIT_REQUEST_MISSING_UNITS"), "error"))
        maker_fail(maker, setting,
                   "SUBMIT_REQUEST_MISSING_UNITS demands K, M, G or T after %s = %s", setting.name,
                   setting.text);
    if (size.has_more)
        submit_warn(maker->run, "%s keeps its first value; retries with more are not modelled.",
                    setting.name);
    maker_set(maker, attribute, value_integer(size.amount));
}

typedef struct {
    const char *keyword, *attribute, *default_knob;
    int64_t unit; // 0 for a count
} Resource;

static const Resource RESOURCES[] = {
    {"request_cpus", "RequestCpus", "JOB_DEFAULT_REQUESTCPUS", 0},
    {"request_disk", "RequestDisk", "JOB_DEFAULT_REQUESTDISK", KIB},
    {"request_gpus", "RequestGPUs", "JOB_DEFAULT_REQUESTGPUS", 0},
    {"request_memory", "RequestMemory", "JOB_DEFAULT_REQUESTMEMORY", MIB},
};

// condor_submit knows these for mistakes, and does not take them for custom resources.
static const char *const MISSPELLINGS[] = {"request_cpu", "request_gpu", "request_gpu_memory",
                                           "request_gpus_memory"};

// Another batch system has its own defaults.
static bool is_batch_job(const Maker *maker)
{
    return maker->kind->foreign &&
           string_has_prefix_nocase(value_string_or(maker_value(maker, "GridResource"), ""),
                                    "batch ");
}

static void set_standard_request(Maker *maker, const Resource *resource)
{
    Setting request = maker_keyword(maker, resource->keyword, resource->attribute);
    if (!request.text && !maker_has(maker, resource->attribute) && !is_batch_job(maker))
        request = maker_knob(maker, resource->default_knob);
    if (setting_is(request, "undefined"))
        return;
    if (resource->unit)
        set_size(maker, resource->attribute, request, resource->unit);
    else
        maker_set_expression(maker, resource->attribute, request);
}

bool is_resource_tag(const char *tag)
{
    return strlen(tag) >= 2 && *tag != '_';
}

static void set_custom_request(Maker *maker, const char *keyword)
{
    for (size_t i = 0; i < COUNT_OF(RESOURCES); i++)
        if (strcasecmp(keyword, RESOURCES[i].keyword) == 0)
            return;
    for (size_t i = 0; i < COUNT_OF(MISSPELLINGS); i++)
        if (strcasecmp(keyword, MISSPELLINGS[i]) == 0) {
            submit_warn(maker->run, "%s is not a submit keyword, and has no effect.", keyword);
            return;
        }
    const char *tag = keyword + strlen(REQUEST_PREFIX);
    if (is_resource_tag(tag))
        maker_force(maker, submit_format(maker->run, "Request%s", tag),
                    maker_keyword(maker, keyword, NULL));
}

// CUDA's numbering: 11.2 is 11020.
static void set_gpu_runtime(Maker *maker)
{
    Setting runtime = maker_keyword(maker, "gpus_minimum_runtime", "GPUsMinRuntime");
    Version version;
    if (!runtime.text || !read_version(runtime.text, &version) || version.minor >= 100)
        maker_set_expression(maker, "GPUsMinRuntime", runtime);
    else if (!version.has_minor && version.major > 1000)
        maker_set(maker, "GPUsMinRuntime", value_integer(version.major));
    else
        maker_set(maker, "GPUsMinRuntime",
                  value_integer(version.major * 1000 + version.minor * 10));
}

bool read_version(const char *text, Version *version)
{
    char *end = NULL;
    *version = (Version){.major = strtol(text, &end, 10)};
    version->has_minor = end[0] == '.' && isdigit((unsigned char)end[1]);
    if (version->has_minor)
        version->minor = strtol(end + 1, &end, 10);
    return isdigit((unsigned char)*text) && !*end && version->major <= INT32_MAX;
}

static void set_gpu_limits(Maker *maker)
{
    maker_set_expression(maker, "RequireGPUs", maker_keyword(maker, "require_gpus", "RequireGPUs"));
    maker_set_expression(maker, "GPUsMinCapability",
                         maker_keyword(maker, "gpus_minimum_capability", "GPUsMinCapability"));
    maker_set_expression(maker, "GPUsMaxCapability",
                         maker_keyword(maker, "gpus_maximum_capability", "GPUsMaxCapability"));
    set_size(maker, "GPUsMinMemory", maker_keyword(maker, "gpus_minimum_memory", "GPUsMinMemory"),
             MIB);
    set_gpu_runtime(maker);
}

void make_requests(Maker *maker)
{
    for (size_t i = 0; i < COUNT_OF(RESOURCES); i++)
        set_standard_request(maker, &RESOURCES[i]);
    vec_each(macro, &maker->keywords->macros)
        if (string_has_prefix_nocase(macro->name, REQUEST_PREFIX))
            set_custom_request(maker, macro->name);
    if (maker_has(maker, "RequestGPUs"))
        set_gpu_limits(maker);
}

// In KiB; 0 if the keyword is not set.
static int64_t stated_size(Maker *maker, const char *keyword, const char *attribute)
{
    Setting setting = maker_keyword(maker, keyword, attribute);
    Size size = {0};
    if (setting.text && (!read_size(setting.text, KIB, &size) || size.amount < 1))
        maker_fail(maker, setting, "%s must be a size above 0, not `%s`", setting.name,
                   setting.text);
    return size.amount;
}

// No file is measured: the executable and the input together count as 1 KiB.
void make_sizes(Maker *maker)
{
    int64_t image = stated_size(maker, "image_size", "ImageSize");
    int64_t disk = stated_size(maker, "disk_usage", "DiskUsage");
    maker_set(maker, "ExecutableSize", value_integer(1));
    maker_set_default(maker, "ImageSize", value_integer(1));
    if (image)
        maker_set(maker, "ImageSize", value_integer(image));
    maker_set(maker, "DiskUsage", value_integer(disk ? disk : 1));
    if (disk)
        return;
    maker_set(maker, "TransferInputSizeMB", value_integer(1));
    if (maker_has(maker, "TransferInput") &&
        !maker_keyword(maker, "request_disk", "RequestDisk").text)
        submit_warn(maker->run,
                    "Input files are not measured, so the default request_disk may be low.");
}

static const struct {
    const char *limit, *property, *comparison;
} GPU_LIMITS[] = {
    {"GPUsMinCapability", "Capability", ">="},
    {"GPUsMaxCapability", "Capability", "<="},
    {"GPUsMinMemory", "GlobalMemoryMb", ">="},
    {"GPUsMinRuntime", "MaxSupportedVersion", ">="},
};

static bool names_property(const Value *required, const char *property)
{
    References references = {0};
    if (required && required->type == VALUE_EXPR)
        expr_references(required->expr, &references);
    bool named = false;
    vec_each(reference, &references)
        named |= reference->name == name_of(property) && reference->scope != SCOPE_TARGET;
    vec_free(&references);
    return named;
}

// The value's source, in parentheses if `&&` would otherwise bind to just a part of it.
static const char *as_conjunct(Maker *maker, Value value)
{
    const char *source = submit_value_text(maker->run, value);
    const Expr *trial =
        expr_parse(maker->run->store, submit_format(maker->run, "%s && a", source), NULL);
    Exprs conjuncts = {0};
    if (trial)
        expr_conjuncts(trial, &conjuncts);
    bool binds = conjuncts.count > 1;
    vec_free(&conjuncts);
    return binds ? source : submit_format(maker->run, "(%s)", source);
}

void make_gpu_requirements(Maker *maker)
{
    if (!maker_has(maker, "RequestGPUs"))
        return;
    const Value *required = ad_draft_find(&maker->ad.draft, name_of("RequireGPUs"));
    Strings clauses = {0};
    for (size_t i = 0; i < COUNT_OF(GPU_LIMITS); i++) {
        if (!maker_has(maker, GPU_LIMITS[i].limit) ||
            names_property(required, GPU_LIMITS[i].property))
            continue;
        if (required && !clauses.count)
            vec_push(&clauses, as_conjunct(maker, *required));
        vec_push(&clauses, submit_format(maker->run, "%s %s %s", GPU_LIMITS[i].property,
                                         GPU_LIMITS[i].comparison, GPU_LIMITS[i].limit));
    }
    if (clauses.count)
        maker_set_expression(
            maker, "RequireGPUs",
            (Setting){.name = "require_gpus", .text = maker_join(maker, &clauses, " && ")});
}
