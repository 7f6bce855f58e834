// Requirements: the user's, the site's, then a clause for each need that those do not mention.
#include <strings.h>

#include "core/submit/steps.h"

typedef struct {
    Maker *maker;
    Strings clauses;
    References mentioned; // in any scope: condor_submit takes MY.Arch for a mention too
} Builder;

static void add(Builder *builder, const char *clause)
{
    vec_push(&builder->clauses, clause);
}

static bool mentions(const Builder *builder, const char *attribute)
{
    vec_each(reference, &builder->mentioned)
        if (strcasecmp(name_text(reference->name), attribute) == 0)
            return true;
    return false;
}

static bool job_wants(const Maker *maker, const char *attribute)
{
    return value_is_true(maker_value(maker, attribute));
}

static void add_written(Builder *builder, Setting setting)
{
    if (!setting.text)
        return;
    Maker *maker = builder->maker;
    const char *clause = submit_format(maker->run, "(%s)", setting.text);
    const Expr *expr = maker_parse(maker, setting_with(setting, clause));
    if (expr)
        expr_references(expr, &builder->mentioned);
    if (mentions(builder, "Requirements"))
        maker_fail(maker, setting, "%s refers to itself; $(requirements) is its earlier value",
                   setting.name);
    add(builder, clause);
}

static void add_platform_clause(Builder *builder, const char *attribute, const char *knob)
{
    Maker *maker = builder->maker;
    const char *value = maker_knob(maker, knob).text;
    add(builder, submit_format(maker->run, "(TARGET.%s == \"%s\")", attribute, value ? value : ""));
}

static void add_docker(Builder *builder)
{
    const char *network = value_string_or(maker_value(builder->maker, "DockerNetworkType"), "");
    add(builder, "TARGET.HasDocker");
    if (*network && strcmp(network, "host") != 0 && strcmp(network, "none") != 0 &&
        strcmp(network, "nat") != 0)
        add(builder, "StringListMember(My.DockerNetworkType, TARGET.DockerNetworks)");
}

static void add_container(Builder *builder)
{
    Maker *maker = builder->maker;
    const char *image = value_string_or(maker_value(maker, "ContainerImage"), "");
    add(builder, "TARGET.HasContainer");
    add(builder, submit_format(maker->run, "TARGET.Has%s",
                               image_support(maker_has(maker, "DockerImage") ? "docker:" : image)));
}

static bool mentions_system(const Builder *builder)
{
    static const char *const NAMES[] = {"OpSys",         "OpSysAndVer", "OpSysLegacy",
                                        "OpSysLongName", "OpSysName",   "OpSysShortName"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (mentions(builder, NAMES[i]))
            return true;
    return false;
}

static void add_platform(Builder *builder)
{
    const JobKind *kind = builder->maker->kind;
    if (kind->universe == UNIVERSE_JAVA) {
        add(builder, "TARGET.HasJava");
        return;
    }
    if (!mentions(builder, "Arch"))
        add_platform_clause(builder, "Arch", "ARCH");
    if (kind->docker)
        add_docker(builder);
    else if (kind->container)
        add_container(builder);
    else if (!mentions_system(builder))
        add_platform_clause(builder, "OpSys", "OPSYS");
}

static bool may_exceed(const Maker *maker, const char *request, double least)
{
    double amount = 0;
    return maker_has(maker, request) &&
           (!maker_literal_number(maker, request, &amount) || amount > least);
}

// Mentioning Disk or Memory does not take away their clauses.
static void add_standard_resources(Builder *builder)
{
    Maker *maker = builder->maker;
    bool has_disk = maker_has(maker, "RequestDisk"), disk_mentioned = mentions(builder, "Disk");
    if (disk_mentioned ? has_disk : may_exceed(maker, "RequestDisk", 0))
        add(builder, "(TARGET.Disk >= RequestDisk)");
    else if (!disk_mentioned && !has_disk)
        add(builder, "(TARGET.Disk >= DiskUsage)");
    if (may_exceed(maker, "RequestMemory", 1))
        add(builder, "(TARGET.Memory >= RequestMemory)");
    if (maker->kind->universe != UNIVERSE_GRID && !mentions(builder, "Cpus") &&
        may_exceed(maker, "RequestCpus", 1))
        add(builder, "(TARGET.Cpus >= RequestCpus)");
}

static void add_custom_resource(Builder *builder, const char *request)
{
    Maker *maker = builder->maker;
    const char *tag = request + strlen("Request");
    if (!is_resource_tag(tag) || !maker_has(maker, request) || mentions(builder, tag))
        return;
    Value amount = maker_value(maker, request);
    if (*value_string_or(amount, ""))
        add(builder, submit_format(maker->run, "regexp(%s, TARGET.%s)", request, tag));
    if (amount.type == VALUE_BOOLEAN ||
        value_number_or(amount, amount.type == VALUE_UNDEFINED) <= 0)
        return;
    if (maker_has(maker, submit_format(maker->run, "Require%s", tag)))
        add(builder,
            submit_format(maker->run, "(countMatches(MY.Require%s, TARGET.Available%s) >= %s)", tag,
                          tag, request));
    else
        add(builder, submit_format(maker->run, "(TARGET.%s >= %s)", tag, request));
}

static void add_custom_resources(Builder *builder)
{
    Maker *maker = builder->maker;
    bool all = maker_boolean(
        maker, maker_knob(maker, "SUBMIT_GENERATE_CUSTOM_RESOURCE_REQUIREMENTS"), true);
    Strings requests = {0};
    vec_each(name, maker->requests)
        if (all ? *name != NAME_RequestCpus && *name != NAME_RequestDisk &&
                      *name != NAME_RequestMemory
                : *name == name_of("RequestGPUs"))
            vec_push(&requests, name_text(*name));
    vec_sort(&requests, string_order_nocase);
    vec_each(request, &requests)
        add_custom_resource(builder, *request);
    vec_free(&requests);
}

static bool job_says(const Maker *maker, const char *attribute, const char *word)
{
    return strcasecmp(value_string_or(maker_value(maker, attribute), ""), word) == 0;
}

static void add_plugins(Builder *builder)
{
    Maker *maker = builder->maker;
    Strings methods = transfer_methods(maker);
    if (!mentions(builder, "HasFileTransferPluginMethods"))
        vec_each(method, &methods)
            add(builder,
                submit_format(maker->run,
                              "stringListIMember(\"%s\", TARGET.HasFileTransferPluginMethods)",
                              *method));
    if (methods.count)
        maker_set(maker, "WantTransferPluginMethods",
                  value_string(maker_join(maker, &methods, ",")));
}

// What a machine needs in order to take the job's files.
static const char *transfer_condition(const Builder *outer)
{
    Maker *maker = outer->maker;
    Builder builder = {.maker = maker, .mentioned = outer->mentioned};
    add(&builder, job_says(maker, "TransferPlugins", "") ? "TARGET.HasFileTransfer"
                                                         : "TARGET.HasJobTransferPlugins");
    if (!mentions(outer, "HasPerFileEncryption") &&
        (maker_has(maker, "EncryptInputFiles") || maker_has(maker, "EncryptOutputFiles") ||
         maker_has(maker, "DontEncryptInputFiles") || maker_has(maker, "DontEncryptOutputFiles")))
        add(&builder, "TARGET.HasPerFileEncryption");
    if (maker_has(maker, "TransferCheckpoint") || job_wants(maker, "PreserveRelativePaths") ||
        job_says(maker, "WhenToTransferOutput", "ON_SUCCESS"))
        add(&builder, "versioncmp(split(TARGET.CondorVersion)[1], \"8.9.7\") >= 0");
    if (job_wants(maker, "RequireCommonFilesTransfer"))
        add(&builder, "TARGET.HasCommonFilesTransfer >= 2");
    add_plugins(&builder);
    return maker_join(maker, &builder.clauses, " && ");
}

static void add_file_access(Builder *builder)
{
    static const char SAME_DISK[] = "(TARGET.FileSystemDomain == MY.FileSystemDomain)";
    Maker *maker = builder->maker;
    bool may_share =
        !mentions(builder, "FileSystemDomain") && !job_says(maker, "ShouldTransferFiles", "YES");
    if (job_says(maker, "ShouldTransferFiles", "NO")) {
        if (may_share)
            add(builder, SAME_DISK);
    } else if (!mentions(builder, "HasFileTransfer") &&
               !mentions(builder, "HasJobTransferPlugins")) {
        const char *transfer = submit_format(maker->run, "(%s)", transfer_condition(builder));
        add(builder,
            may_share ? submit_format(maker->run, "(%s || %s)", SAME_DISK, transfer) : transfer);
    }
}

static void add_deferral(Builder *builder)
{
    if (builder->maker->kind->universe != UNIVERSE_LOCAL)
        add(builder, "TARGET.HasJobDeferral");
    add(builder, "(((time() + ScheddInterval) >= (DeferralTime - DeferralPrepTime)) && "
                 "(time() < (DeferralTime + DeferralWindow)))");
}

static void add_cuda_version(Builder *builder)
{
    Maker *maker = builder->maker;
    const char *text = value_string_or(maker_value(maker, "CUDAVersion"), NULL);
    Version version;
    if (!text)
        return;
    if (!read_version(text, &version)) {
        maker_fail(maker, maker_keyword(maker, "cuda_version", NULL),
                   "cuda_version must be like 12 or 11.2, not `%s`", text);
        return;
    }
    bool is_scaled = !version.has_minor && version.major >= 1000;
    maker_set(
        maker, "CUDAVersion",
        value_integer(is_scaled ? version.major : version.major * 1000 + version.minor % 100));
    add(builder, "CUDAVersion <= TARGET.CUDAMaxSupportedVersion");
}

static void add_implied(Builder *builder)
{
    Maker *maker = builder->maker;
    add_platform(builder);
    add_standard_resources(builder);
    add_custom_resources(builder);
    if (job_wants(maker, "EncryptExecuteDirectory") &&
        !mentions(builder, "EncryptExecuteDirectory"))
        add(builder, "TARGET.HasEncryptExecuteDirectory");
    if (maker_runs_on_startd(maker))
        add_file_access(builder);
    if (maker_is_deferred(maker))
        add_deferral(builder);
    if (job_wants(maker, "WantFTOnCheckpoint") && !mentions(builder, "HasSelfCheckpointTransfers"))
        add(builder, "TARGET.HasSelfCheckpointTransfers");
    add_cuda_version(builder);
    if (job_wants(maker, "OCUWanted"))
        add(builder, "TARGET.OCU =?= true");
}

void make_requirements(Maker *maker)
{
    if (maker_keyword(maker, "MY.Requirements", NULL).text)
        return;
    Builder builder = {.maker = maker};
    Setting written = maker_keyword(maker, "requirements", NULL);
    add_written(&builder, written);
    add_written(&builder, maker_universe_knob(maker, "APPEND_REQ_VANILLA", "APPEND_REQUIREMENTS"));
    if (!maker->kind->foreign)
        add_implied(&builder);
    if (!builder.clauses.count)
        add(&builder, "true");
    maker_set_expression(maker, "Requirements",
                         setting_with(written, maker_join(maker, &builder.clauses, " && ")));
    vec_free(&builder.mentioned);
}
