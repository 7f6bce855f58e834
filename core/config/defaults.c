// The built-in defaults: those of the knobs, and those of the macros that policies are built from.
#include <pthread.h>

#include "core/config/knob.h"
#include "core/config/layer.h"

static const struct {
    const char *name, *raw;
} helpers[] = {
    {"MINUTE", "60"},
    {"HOUR", "3600"},
    {"StateTimer", "(time() - EnteredCurrentState)"},
    {"ActivityTimer", "(time() - EnteredCurrentActivity)"},
    {"BenchmarkTimer", "(time() - LastBenchmark)"},
    {"StartIdleTime", "15 * $(MINUTE)"},
    {"ContinueIdleTime", "5 * $(MINUTE)"},
    {"MaxSuspendTime", "10 * $(MINUTE)"},
    {"MaxVacateTime", "10 * $(MINUTE)"},
    {"BackgroundLoad", "0.3"},
    {"HighLoad", "0.5"},
    {"STANDARD", "1"},
    {"VANILLA", "5"},
    {"MPI", "8"},
    {"VM", "13"},
    {"IsStandard", "(TARGET.JobUniverse == $(STANDARD))"},
    {"IsVanilla", "(TARGET.JobUniverse == $(VANILLA))"},
    {"IsMPI", "(TARGET.JobUniverse == $(MPI))"},
    {"IsVM", "(TARGET.JobUniverse == $(VM))"},
    {"SmallJob", "(TARGET.ImageSize <  (15 * 1024))"},
    {"MediumJob", "(TARGET.ImageSize >= (15 * 1024) && TARGET.ImageSize < (50 * 1024))"},
    {"BigJob", "(TARGET.ImageSize >= (50 * 1024))"},
    {"UPDATE_INTERVAL", "300"},
    {"ALIVE_INTERVAL", "300"},
    {"NEGOTIATOR_UPDATE_INTERVAL", "300"},
    {"COLLECTOR_PORT", "9618"},
    {"COLLECTOR_HOST", "$(CONDOR_HOST)"},
    {"COLLECTOR_HOST_STRING", "\"$(COLLECTOR_HOST)\""},
    {"DAEMON_LIST", "MASTER"},

    // Who is reading.
    {"SUBSYSTEM", "TOOL"},
    {"NEGOTIATOR.SUBSYSTEM", "NEGOTIATOR"},
    {"SCHEDD.SUBSYSTEM", "SCHEDD"},
    {"STARTD.SUBSYSTEM", "STARTD"},
    {"LOCALNAME", "$(SUBSYSTEM)"},
    {"IsNegotiator", "false"},
    {"NEGOTIATOR.IsNegotiator", "true"},
    {"IsSchedd", "false"},
    {"SCHEDD.IsSchedd", "true"},
    {"IsStartd", "false"},
    {"STARTD.IsStartd", "true"},
    {"IsTool", "true"},
    {"NEGOTIATOR.IsTool", "false"},
    {"SCHEDD.IsTool", "false"},
    {"STARTD.IsTool", "false"},
    {"IsMaster", "false"},
    {"IsCollector", "false"},
    {"IsShadow", "false"},
    {"IsStarter", "false"},
    {"IsSubmit", "false"},

    // Where things are.
    {"RELEASE_DIR", "/usr"},
    {"BIN", "$(RELEASE_DIR)/bin"},
    {"SBIN", "$(RELEASE_DIR)/sbin"},
    {"LIB", "$(RELEASE_DIR)/lib"},
    {"LIBEXEC", "$(RELEASE_DIR)/libexec"},
    {"GPU_MONITOR", "$(LIBEXEC)/condor_gpu_utilization"},
    {"LOCAL_DIR", "$(TILDE)"},
    {"LOG", "$(LOCAL_DIR)/log"},
    {"SPOOL", "$(LOCAL_DIR)/spool"},
    {"EXECUTE", "$(LOCAL_DIR)/execute"},
    {"REQUIRE_LOCAL_CONFIG_FILE", "true"},
    {"LOCAL_CONFIG_DIR_EXCLUDE_REGEXP",
     "^((\\..*)|(.*\\.pl)|(.*\\.py)|(.*\\.sh)|(.*~)|(#.*)|(.*\\.rpmsave)|(.*\\.rpmnew)|"
     "(.*\\.dpkg-old)|(.*\\.dpkg-dist)|(.*\\.cfsaved))$"},

    // HTCondor detects these. They describe the host that stands in for one that is not known.
    {"FULL_HOSTNAME", "$(NETWORK_HOSTNAME:localhost)"},
    {"HOSTNAME", "localhost"},
    {"DETECTED_CPUS", "8"},
    {"DETECTED_CORES", "$(DETECTED_CPUS)"},
    {"DETECTED_PHYSICAL_CPUS", "$(DETECTED_CPUS)"},
    {"DETECTED_CPUS_LIMIT", "$(DETECTED_CPUS)"},
    {"DETECTED_MEMORY", "16384"},
    {"ARCH", "X86_64"},
    {"OPSYS", "LINUX"},
    {"OPSYSLEGACY", "LINUX"},
    {"OPSYSNAME", "AlmaLinux"},
    {"OPSYSSHORTNAME", "AlmaLinux"},
    {"OPSYSLONGNAME", "AlmaLinux release 9"},
    {"OPSYSANDVER", "AlmaLinux9"},
    {"OPSYSMAJORVER", "9"},
    {"OPSYSVER", "900"},
    {"IsWindows", "false"},
    {"CondorIsAdmin", "true"},
};

typedef struct {
    Macro macro;
    bool is_private;
} Default;

static Map defaults;
static Arena arena;

static void add_default(const char *name, const char *raw, bool is_private)
{
    Default *row = arena_new(&arena, Default, 1);
    *row = (Default){{.name = name, .raw = raw}, is_private};
    map_insert(&defaults, macro_key(DAEMON_NONE, name), NULL)->pointer = row;
}

static void index_defaults(void)
{
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        add_default(helpers[i].name, helpers[i].raw, false);
    size_t count;
    const Knob *knobs = knob_table(&count);
    for (size_t i = 0; i < count; i++)
        if (knobs[i].fallback)
            add_default(knobs[i].name, knobs[i].fallback, knobs[i].flags & KNOB_PRIVATE_DEFAULT);
}

const Macro *default_find(uint64_t key, bool private_too)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_defaults);
    const Default *row = map_get(&defaults, key);
    return row && (private_too || !row->is_private) ? &row->macro : NULL;
}
