#include "tests/support/random_pool.h"

#include <stdio.h>

#include "core/base/hash.h"

typedef struct {
    Folder *folder;
    uint64_t state;
    int most_machines, most_jobs; // of one kind
    int clusters;
} Dice;

#define PICK(dice, ...) \
    pick(dice, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

static int roll(Dice *dice, int least, int most)
{
    return least + (int)(random_next(&dice->state) % (uint64_t)(most - least + 1));
}

static const char *pick(Dice *dice, const char *const *choices, size_t count)
{
    return choices[roll(dice, 0, (int)count - 1)];
}

static void add_line(Text *text, const char *line)
{
    text_format(text, "%s\n", line);
}

static const char *preemption_requirements(Dice *dice)
{
    return PICK(dice, "false", "RemoteUserPrio > SubmitterUserPrio * 1.2",
                ("SubmitterGroupResourcesInUse < SubmitterGroupQuota && "
                 "RemoteGroupResourcesInUse > RemoteGroupQuota"),
                "RemoteUserResourcesInUse > SubmitterUserResourcesInUse + RequestCpus", "",
                "RemoteUserResourcesInUse > 2 && TotalJobRunTime > 20",
                "ResourcesInUseByUser(RemoteUser) > 3 || Cpus > ResourcesInUseByUser(TARGET.User)",
                ("RemoteGroup =!= SubmitterGroup && time() - JobStart > 30 || Level > 1 || "
                 "TARGET.Owner == \"cat\""));
}

static const char *start_expression(Dice *dice)
{
    return PICK(dice, "true", "true", "TARGET.Owner != \"bob\"", "Color =!= \"red\" || Cpus > 2",
                "(TARGET.RequestMemory < 1000 || Hall == 1) && KeyboardIdle > 5",
                "eval(\"TARGET.RequestCpus\") < 3", "size(ChildCpus ?: {}) < 4",
                "Level >= TARGET.RequestCpus - 2", "RequestCpus != MY.Level || Hall == 0",
                "(TARGET.Level ?: 0) <= Level && Cpus != 3", "(time() / 60 + Hall) % 3 != 0",
                "TARGET.SubmitterUserPrio =!= undefined || TARGET.RequestCpus > 1",
                "TARGET.JobCurrentStartDate =?= undefined || Hall == 1",
                "RemoteOwner =?= undefined || (Hall == 1 && RemoteOwner != \"ann@example.org\")");
}

static const char *rank_expression(Dice *dice)
{
    return PICK(dice, "", "", "(AcctGroup =?= \"b\") * 10", "TARGET.RequestCpus",
                "Owner == \"ann\"");
}

static void write_negotiator(Dice *dice)
{
    Text text = {0};
    if (roll(dice, 0, 3)) {
        text_format(&text, "GROUP_NAMES = a, a.x, b\nGROUP_QUOTA_a = %d\n",
                    roll(dice, 2, 10 + dice->most_jobs));
        text_format(&text, "GROUP_QUOTA_DYNAMIC_a.x = 0.%d\n", roll(dice, 1, 9));
        text_format(&text, "GROUP_QUOTA_b = %d\n", roll(dice, 2, 10 + dice->most_jobs));
    }
    text_format(&text, "PREEMPTION_REQUIREMENTS = %s\n", preemption_requirements(dice));
    text_format(&text, "LIC_LIMIT = %d\nCONCURRENCY_LIMIT_DEFAULT_hall = 3\n", roll(dice, 1, 6));
    for (int i = 0; i < 3; i++)
        add_line(
            &text,
            PICK(dice, "GROUP_ACCEPT_SURPLUS = true", "GROUP_AUTOREGROUP = true",
                 "ALLOW_PSLOT_PREEMPTION = true", "NEGOTIATOR_DEPTH_FIRST = true",
                 "NEGOTIATOR_CONSIDER_PREEMPTION = false", "GROUP_QUOTA_ROUND_ROBIN_RATE = 2",
                 "PREEMPTION_REQUIREMENTS_STABLE = false", "NEGOTIATOR_USE_SLOT_WEIGHTS = false",
                 "NEGOTIATOR_CONSIDER_EARLY_PREEMPTION = true", "NEGOTIATOR_PRE_JOB_RANK = Hall",
                 "PREEMPTION_RANK = RemoteUserResourcesInUse", "PREEMPTION_RANK_STABLE = false",
                 "NEGOTIATOR_SLOT_CONSTRAINT = Hall != 2",
                 "PREEMPTION_RANK = RemoteGroupQuota - RemoteUserPrio", ""));
    folder_write(dice->folder, "negotiator.conf", "%s", text_string(&text));
    text_free(&text);
}

static void write_machines(Dice *dice, int number)
{
    Text text = {0};
    int cpus = roll(dice, 2, 8);
    text_format(&text, "SCENARIO_MACHINES = %d\n", roll(dice, 1, dice->most_machines));
    text_format(&text, "NUM_CPUS = %d\nMEMORY = %d\n", cpus, cpus * roll(dice, 600, 2000));
    add_line(&text, "Hall = $(SCENARIO_MACHINE) % 3\nSTARTD_ATTRS = Hall, Level");
    // Comparisons with a number are settled for all slots at once, whatever the slots hold.
    add_line(&text,
             PICK(dice, "", "Level = $(SCENARIO_MACHINE)", "Level = -$(SCENARIO_MACHINE).5",
                  "Level = -0.0", "Level = true", "Level = 1", "SLOT1_Level = 2", "Level = \"2\"",
                  "Level = 9007199254740993", "Level = 16777215 + $(SCENARIO_MACHINE)",
                  "Level = 1677721$(SCENARIO_MACHINE)", "Level = 0.1"));
    add_line(&text, PICK(dice, "use FEATURE : StaticSlots", "use FEATURE : PartitionableSlot",
                         "use FEATURE : PartitionableSlot\nCONSUMPTION_POLICY = true",
                         "use FEATURE : PartitionableSlot\nMACHINE_RESOURCE_GPUs = g1, g2, g3",
                         "use FEATURE : PartitionableSlot\nMACHINE_RESOURCE_Tokens = 2",
                         ("use FEATURE : PartitionableSlot\nMACHINE_RESOURCE_Tokens = "
                          "3\nCONSUMPTION_POLICY = true\n"
                          "CONSUMPTION_MEMORY = TARGET.RequestMemory + MY.Memory % "
                          "11\nCONSUMPTION_Tokens = TARGET.RequestTokens + (Hall == 1)"),
                         ("use FEATURE : PartitionableSlot(1)\nuse FEATURE : PartitionableSlot(2)\n"
                          "MACHINE_RESOURCE_GPUs = g1, g2\nSLOT_TYPE_2_BACKFILL = true\n"
                          "SLOT_TYPE_2_PREEMPT = size(ResourceConflict ?: \"\") > 0")));
    text_format(&text, "START = %s\n", start_expression(dice));
    text_format(&text, "RANK = %s\n", rank_expression(dice));
    add_line(&text,
             PICK(dice, "", "", "MAXJOBRETIREMENTTIME = 130\nMachineMaxVacateTime = 10",
                  ("WANT_SUSPEND = true\nSUSPEND = Color =?= \"red\" && time() - "
                   "EnteredCurrentActivity > 70"),
                  "PREEMPT = TotalJobRunTime > 200 && Color =?= \"blue\"", "CLAIM_WORKLIFE = 0"));
    folder_write(dice->folder,
                 arena_format(&dice->folder->arena, "startd/rack%d-.example.org.conf", number),
                 "%s", text_string(&text));
    text_free(&text);
}

static void write_cluster(Dice *dice, const char *stage)
{
    Text text = {0};
    const char *owner = PICK(dice, "ann", "bob", "cat", "dev");
    text_format(&text, "executable = /bin/sleep\nrequest_cpus = %s\n",
                PICK(dice, "1", "1", "2", "3"));
    text_format(&text, "request_memory = %d\nrequest_disk = 1024\n", roll(dice, 1, 15) * 100);
    add_line(&text, PICK(dice, "", "accounting_group = a", "accounting_group = a.x",
                         "accounting_group = b"));
    add_line(&text,
             PICK(dice, "", "", "", "concurrency_limits = lic", "request_gpus = 1",
                  "request_tokens = 1", "concurrency_limits_expr = strcat(\"hall.n\", TARGET.Hall)",
                  "priority = 5"));
    add_line(
        &text,
        PICK(dice, "", "", "requirements = Hall != $(Process) % 2", "rank = TotalMemory",
             "+Color = \"red\"", "+Color = \"blue\"", "requirements = Memory > RequestMemory * 2",
             "requirements = Hall != (NumJobStarts ?: 0)",
             "requirements = SubmitterUserResourcesInUse =!= undefined || Hall == 0",
             "requirements = countMatches(MY.Unset, AvailableGPUs) == 0 && Hall =?= undefined"));
    if (roll(dice, 0, 2) == 0)
        text_format(&text, "+Level = %s\nrequirements = %s %s %s\n",
                    PICK(dice, "0", "2.0", "-1.5", "undefined", "9007199254740992", "16777216",
                         "16777217", "0.10000000001"),
                    PICK(dice, "TARGET.Level", "MY.Level", "Cpus", "1"),
                    PICK(dice, "<", "<=", "==", "!=", ">=", ">"),
                    PICK(dice, "Level", "TARGET.Level", "Hall", "RequestCpus + 1"));
    add_line(&text, PICK(dice, "", "+RunTime = 100 + random(400)", "+VacateDelay = 20"));
    int count = roll(dice, 1, dice->most_jobs);
    if (count % 7 == 0)
        text_format(&text, "%s = 3\n", count % 2 ? "max_idle" : "max_materialize");
    text_format(&text, "queue %d\n", count);
    folder_write(
        dice->folder,
        arena_format(&dice->folder->arena, "%s/%02d-%s.sub", stage, ++dice->clusters, owner), "%s",
        text_string(&text));
    text_free(&text);
}

// Policy that reads devices, sibling slots and a slot's present job, and jobs for it to read.
static void write_indirect_policy(Dice *dice)
{
    folder_write(dice->folder, "gpus.inventory",
                 "DetectedGPUs=\"GPU-a, GPU-b\"\n"
                 "GPU_a=[ id=\"GPU-a\"; Capability=7.5; ]\n"
                 "GPU_b=[ id=\"GPU-b\"; Capability=8.6; ]\n");
    folder_write(
        dice->folder, "startd/rack5-.example.org.conf",
        "SCENARIO_MACHINES = 3\nNUM_CPUS = 4\nMEMORY = 6000\nuse FEATURE : PartitionableSlot\n"
        "MACHINE_RESOURCE_INVENTORY_GPUs = /bin/cat $(LOCAL_DIR)/gpus.inventory\n"
        "STARTD_SLOT_ATTRS = Cpus, State\nSTARTD_JOB_ATTRS = Fit, Color\nSTART = %s\n",
        PICK(dice, "true", "(MY.Fit ?: 0) != 2", "(TARGET.Fit ?: 0) != 4",
             "slot1_Cpus > RequestCpus || slot1_1_State =?= \"Claimed\"",
             "MY.Color =!= TARGET.Color || MY.Color =?= undefined"));
    for (int i = 0; i < 2; i++)
        folder_write(
            dice->folder, i ? "waiting/10-cat.sub" : "running/09-ann.sub",
            "executable = /bin/sleep\nrequest_memory = 100\nrequest_disk = 1024\n"
            "+Fit = Cpus + $(Process) %% 2\nrequest_gpus = 1\nrequire_gpus = %s\nqueue 4\n",
            PICK(dice, "Capability > 7", "Capability > 8", "Capability < Cpus + 5"));
}

static Edit random_edit(Dice *dice)
{
    switch (roll(dice, 0, 6)) {
    case 0:
        return (Edit){EDIT_SET, NULL, "PREEMPTION_REQUIREMENTS",
                      .text = preemption_requirements(dice)};
    case 1:
        return (Edit){EDIT_SET, NULL, "GROUP_QUOTA_b", .text = PICK(dice, "1", "12", "60")};
    case 2:
        return (Edit){EDIT_SET, "rack1*", "RANK", .text = rank_expression(dice)};
    case 3:
        return (Edit){EDIT_SET, NULL, "START", .text = start_expression(dice)};
    case 4:
        return (Edit){EDIT_DRAIN, "rack2-*1.*",
                      .drain = (Drain)roll(dice, DRAIN_GRACEFUL, DRAIN_FAST)};
    case 5:
        return (Edit){EDIT_SET, "rack1-*1.*", "MACHINE_RESOURCE_Tokens", .text = "3"};
    default:
        return (Edit){EDIT_CEILING, NULL, "ann@example.org", .number = roll(dice, 0, 6)};
    }
}

Session *random_pool_open(Folder *folder, uint64_t seed)
{
    // Some are large enough for their sets of slots to take several words.
    int scale = seed % 10 ? 1 : 4;
    Dice dice = {folder, hash_mix(seed, 0), 9 * scale, .most_jobs = 30 * scale};
    write_negotiator(&dice);
    for (int number = 1; number <= 4; number++)
        write_machines(&dice, number);
    for (int i = 0; i < 8; i++)
        write_cluster(&dice, i < 4 ? "running" : "waiting");
    write_indirect_policy(&dice);
    Error error = {0};
    Session *session =
        session_open(&(Source){SOURCE_SCENARIO, .place = folder->path}, NULL, &error);
    for (int i = 0; !error.cause && i < 2; i++) {
        Edit edit = random_edit(&dice);
        session_stage(session, &edit, &error);
    }
    if (error.cause) {
        fprintf(stderr, "seed %llu: %s\n", (unsigned long long)seed, error_describe(&error));
        abort();
    }
    return session;
}
