#include "core/config/platform.h"

#include <time.h>

#include "core/config/condition.h"

// What an idle Linux machine advertises, whatever its config.
static const struct {
    const char *name, *expression;
} fixed_attributes[] = {
    {"MyType", "\"Machine\""},
    {"TargetType", "\"Job\""},
    {"State", "\"Unclaimed\""},
    {"Activity", "\"Idle\""},
    {"Requirements", "Start && (WithinResourceLimits)"},
    {"CurrentRank", "0.0"},
    {"RetirementTimeRemaining", "0"},
    {"AcceptedWhileDraining", "false"},
    {"TimeToLive", "2147483647"},
    {"JobStarts", "0"},
    {"LastBenchmark", "0"},
    {"LoadAvg", "0.0"},
    {"CondorLoadAvg", "0.0"},
    {"TotalLoadAvg", "0.0"},
    {"TotalCondorLoadAvg", "0.0"},
    {"KeyboardIdle", "1200"},
    {"ConsoleIdle", "1200"},
    {"CondorVersion", "\"$CondorVersion: " HTCONDOR_VERSION " 2026-03-16 $\""},
    {"Microarch", "\"x86_64-v3\""},
    {"has_avx", "true"},
    {"has_avx2", "true"},
    {"has_sse4_1", "true"},
    {"has_sse4_2", "true"},
    {"has_ssse3", "true"},
    {"IsLocalStartd", "false"},
    {"HasCommonFilesTransfer", "2"},
    {"HasFileTransfer", "true"},
    {"HasIOProxy", "true"},
    {"HasJobDeferral", "true"},
    {"HasJobNetworking", "true"},
    {"HasOsUser", "true"},
    {"HasPerFileEncryption", "true"},
    {"HasReconnect", "true"},
    {"HasSelfCheckpointTransfers", "true"},
    {"HasTransferInputRemaps", "true"},
    {"HasVM", "false"},
};

static const struct {
    const char *name, *knob;
    bool is_number;
} platform_attributes[] = {
    {"Arch", "ARCH", false},
    {"OpSys", "OPSYS", false},
    {"OpSysAndVer", "OPSYSANDVER", false},
    {"OpSysLegacy", "OPSYSLEGACY", false},
    {"OpSysLongName", "OPSYSLONGNAME", false},
    {"OpSysName", "OPSYSNAME", false},
    {"OpSysShortName", "OPSYSSHORTNAME", false},
    {"OpSysMajorVer", "OPSYSMAJORVER", true},
    {"OpSysVer", "OPSYSVER", true},
    {"UidDomain", "UID_DOMAIN", false},
    {"FileSystemDomain", "FILESYSTEM_DOMAIN", false},
    {"DetectedCpus", "DETECTED_CORES", true},
    {"DetectedMemory", "DETECTED_MEMORY", true},
};

static const char *const time_attributes[] = {
    "DaemonStartTime", "EnteredCurrentState", "EnteredCurrentActivity",
    "MyCurrentTime",   "LastHeardFrom",
};

static void set_from_knobs(const Config *config, AdDraft *draft)
{
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(platform_attributes); i++) {
        Name name = name_of(platform_attributes[i].name);
        const char *text = config_value(config, DAEMON_STARTD, platform_attributes[i].knob, &arena);
        if (text && !platform_attributes[i].is_number)
            ad_draft_set(draft, name, value_string(text));
        else if (text && !ad_draft_parse(draft, name, text, NULL))
            ad_draft_set(draft, name, value_error());
    }
    arena_free(&arena);
}

static void set_times(time_t now, AdDraft *draft)
{
    struct tm clock = {0};
    gmtime_r(&now, &clock);
    for (size_t i = 0; i < COUNT_OF(time_attributes); i++)
        ad_draft_set(draft, name_of(time_attributes[i]), value_integer(now));
    ad_draft_set(draft, NAME_ClockDay, value_integer(clock.tm_wday));
    ad_draft_set(draft, NAME_ClockMin, value_integer(clock.tm_hour * 60 + clock.tm_min));
}

void platform_describe(const StartdSetup *setup, AdDraft *draft)
{
    for (size_t i = 0; i < COUNT_OF(fixed_attributes); i++)
        ad_draft_parse(draft, name_of(fixed_attributes[i].name), fixed_attributes[i].expression,
                       NULL);
    set_from_knobs(setup->config, draft);
    ad_draft_set(draft, NAME_Machine, value_string(setup->host));
    set_times((time_t)setup->now, draft);
}
