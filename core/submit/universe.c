#include "core/submit/steps.h"

static const struct {
    const char *name, *number;
    JobKind kind;
} UNIVERSES[] = {
    {"vanilla", "5", {.universe = UNIVERSE_VANILLA}},
    {"container", "5", {.universe = UNIVERSE_VANILLA, .container = true}},
    {"docker", "5", {.universe = UNIVERSE_VANILLA, .docker = true}},
    {"scheduler", "7", {.universe = UNIVERSE_SCHEDULER}},
    {"grid", "9", {.universe = UNIVERSE_GRID}},
    {"java", "10", {.universe = UNIVERSE_JAVA}},
    {"parallel", "11", {.universe = UNIVERSE_PARALLEL}},
    {"local", "12", {.universe = UNIVERSE_LOCAL}},
};

static JobKind read_universe(Maker *maker)
{
    Setting name = setting_or(maker_keyword(maker, "universe", "JobUniverse"),
                              maker_knob(maker, "DEFAULT_UNIVERSE"));
    for (size_t i = 0; i < COUNT_OF(UNIVERSES); i++)
        if (setting_is(name, UNIVERSES[i].name) || setting_is(name, UNIVERSES[i].number))
            return UNIVERSES[i].kind;
    if (name.text)
        maker_fail(maker, name,
                   "the universe must be vanilla, container, docker, scheduler, local, parallel, "
                   "java or grid, not `%s`",
                   name.text);
    return UNIVERSES[0].kind;
}

// Naming an image is enough to make a container job.
static void infer_container(Maker *maker)
{
    Setting container = maker_keyword(maker, "container_image", "ContainerImage");
    Setting docker = maker_keyword(maker, "docker_image", "DockerImage");
    if (container.text && (docker.text || maker->kind->docker))
        maker_fail(maker, container, "container_image cannot be used with docker_image");
    if (maker->kind->docker) {
        maker_set(maker, "WantDocker", value_boolean(true));
        return;
    }
    maker->kind->container |= container.text || docker.text;
    if (maker->kind->container)
        maker_set(maker, "WantContainer", value_boolean(true));
    if (docker.text)
        maker_set(maker, "WantDockerImage", value_boolean(true));
}

static void set_grid_resource(Maker *maker)
{
    Setting resource = maker_keyword(maker, "grid_resource", "GridResource");
    maker_set_string(maker, "GridResource", resource);
    const char *text = value_string_or(maker_value(maker, "GridResource"), NULL);
    if (text)
        maker->kind->foreign = !string_has_prefix_nocase(text, "condor ");
    else
        maker_fail(maker, resource, "a grid job needs a grid_resource");
}

void make_universe(Maker *maker)
{
    JobKind *kind = maker->kind;
    if (maker->run->proc == 0) {
        *kind = read_universe(maker);
        maker_set(maker, "JobUniverse", value_integer(kind->universe));
        if (kind->universe == UNIVERSE_VANILLA || kind->universe == UNIVERSE_LOCAL)
            infer_container(maker);
        if (maker_boolean(maker, maker_keyword(maker, "WantParallelScheduling", NULL), false))
            maker_set(maker, "WantParallelScheduling", value_boolean(true));
    }
    if (kind->universe == UNIVERSE_GRID)
        set_grid_resource(maker);
}

bool maker_runs_on_startd(const Maker *maker)
{
    Universe universe = maker->kind->universe;
    return universe == UNIVERSE_VANILLA || universe == UNIVERSE_JAVA ||
           universe == UNIVERSE_PARALLEL;
}

typedef struct {
    const char *wish, *support;
} ImageFormat;

static ImageFormat image_format(const char *image)
{
    if (strncmp(image, "docker:", strlen("docker:")) == 0)
        return (ImageFormat){"WantDockerImage", "DockerURL"};
    const char *extension = strrchr(image, '.');
    if (extension && strcmp(extension, ".sif") == 0)
        return (ImageFormat){"WantSIF", "SIF"};
    return (ImageFormat){"WantSandboxImage", "SandboxImage"};
}

const char *image_support(const char *image)
{
    return image_format(image).support;
}

static void set_image(Maker *maker)
{
    Setting docker = maker_keyword(maker, "docker_image", "DockerImage");
    Setting container = maker_keyword(maker, "container_image", "ContainerImage");
    if (docker.text)
        maker_set(maker, "DockerImage", value_string(maker_unquoted(maker, docker.text)));
    if (container.text && maker->kind->container) {
        const char *image = maker_unquoted(maker, container.text);
        maker_set(maker, "ContainerImage", value_string(image));
        maker_set(maker, image_format(image).wish, value_boolean(true));
    }
    if (!maker_has(maker, "DockerImage") && !maker_has(maker, "ContainerImage"))
        maker_fail(maker, maker_keyword(maker, "universe", NULL), "this universe needs a %s_image",
                   maker->kind->docker ? "docker" : "container");
}

void make_executable(Maker *maker)
{
    bool has_image = maker->kind->docker || maker->kind->container;
    if (has_image)
        set_image(maker);
    bool shell = maker_keyword(maker, "shell", NULL).text;
    Setting command = maker_keyword(maker, "executable", "Cmd");
    if (shell)
        command.text = "/bin/sh";
    if (!command.text && !has_image && !maker_has(maker, "Cmd"))
        maker_fail(maker, command, "no executable is given");
    maker_set_string(maker, "Cmd", command);
    maker_set_default(maker, "Cmd", value_string(""));

    Setting transfer = maker_keyword(maker, "transfer_executable", "TransferExecutable");
    if (shell || maker->kind->universe == UNIVERSE_JAVA || (has_image && !command.text) ||
        (transfer.text && string_has_prefix_nocase(transfer.text, "f")))
        maker_set(maker, "TransferExecutable", value_boolean(false));
}

void make_machine_count(Maker *maker)
{
    bool parallel = maker->kind->universe == UNIVERSE_PARALLEL;
    if (!parallel && !value_is_true(maker_value(maker, "WantParallelScheduling")))
        return;
    Setting count = setting_or(maker_keyword(maker, "machine_count", "MachineCount"),
                               maker_keyword(maker, "node_count", "NodeCount"));
    if (count.text) {
        Value hosts = value_integer(maker_integer(maker, count));
        maker_set(maker, "MinHosts", hosts);
        maker_set(maker, "MaxHosts", hosts);
    } else if (!maker_has(maker, "MaxHosts")) {
        maker_fail(maker, count, "a parallel job needs a machine_count");
    }
    maker_set(maker, "RequestCpus", value_integer(1));
    if (parallel) {
        maker_set(maker, "WantIOProxy", value_boolean(true));
        maker_set(maker, "JobRequiresSandbox", value_boolean(true));
    }
}
