// Reads the command line, then runs its commands or opens the console.
#include "tui/batch.h"
#include "tui/console.h"
#include "tui/glyphs.h"
#include "tui/output.h"
#include "views/format.h"

#define VERSION "0.1.0"

typedef enum {
    OPTION_DEMO = SOURCE_DEMO,
    OPTION_SCENARIO = SOURCE_SCENARIO,
    OPTION_SNAPSHOT = SOURCE_SNAPSHOT,
    OPTION_POOL = SOURCE_POOL,
    OPTION_URL = SOURCE_URL,
    OPTION_CONFIG,
    OPTION_ALLOW_APPLY,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_COMMAND,
    OPTION_SCRIPT,
    OPTION_THEME,
    OPTION_PAUSED,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} OptionId;

static const struct {
    const char *name, *value, *help;
} options[OPTION_COUNT] = {
    [OPTION_DEMO] = {"--demo", "NAME", "a built-in pool; with no source and no HTCondor, campus"},
    [OPTION_SCENARIO] = {"--scenario", "DIR", "a pool simulated from config and submit files"},
    [OPTION_SNAPSHOT] = {"--snapshot", "DIR", "a pool as HTCondor's tools printed it"},
    [OPTION_POOL] = {"--pool", "HOST", "a live pool, through HTCondor's tools; else the local one"},
    [OPTION_URL] = {"--url", "URL", "a live pool, through htcondor-restd"},
    [OPTION_CONFIG] = {"--config", "FILE", "policy alone or, beside a source, the negotiator's"},
    [OPTION_ALLOW_APPLY] = {"--allow-apply", NULL, "lets apply and undo change a live pool"},
    [OPTION_JSON] = {"--json", NULL, "each command prints one line of JSON"},
    [OPTION_CSV] = {"--csv", NULL, "tables print as CSV"},
    [OPTION_COMMAND] = {"-c", "COMMAND", "runs a command; may be repeated"},
    [OPTION_SCRIPT] = {"-f", "SCRIPT", "runs a file of commands; - is standard input"},
    [OPTION_THEME] = {"--theme", "NAME", "the console's colours"},
    [OPTION_PAUSED] = {"--paused", NULL, "the console starts with its clock stopped"},
    [OPTION_HELP] = {"--help", NULL, "prints this"},
    [OPTION_VERSION] = {"--version", NULL, "prints the version"},
};

typedef struct {
    OptionId id;
    const char *value;
} Step;

typedef struct {
    const char *given[OPTION_COUNT];
    Vec(Step) steps; // -c and -f, in order
    Strings words;   // the command that ends the line
} Invocation;

static OptionId find_option(const char *word)
{
    size_t length = strcspn(word, "=");
    OptionId id = 0;
    while (id < OPTION_COUNT &&
           (strlen(options[id].name) != length || strncmp(word, options[id].name, length) != 0))
        id++;
    return strcmp(word, "-h") != 0 ? id : OPTION_HELP;
}

static bool unknown_option(const char *word, Error *error)
{
    Arena arena = {0};
    Strings names = {0};
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        vec_push(&names, options[id].name);
    error_set(error, "there is no option %s%s", word, suggest_nearest(&arena, word, &names));
    vec_free(&names);
    arena_free(&arena);
    return false;
}

// `*next` is the word after the option, and moves past its value.
static bool take_option(Invocation *invocation, OptionId id, const char *word, char ***next,
                        Error *error)
{
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : options[id].value ? *(*next)++ : "";
    if (!value)
        return fail(error, "%s needs its %s", word, options[id].value);
    if (equals && !options[id].value)
        return fail(error, "%s takes no value", options[id].name);
    if (id == OPTION_COMMAND || id == OPTION_SCRIPT)
        vec_push(&invocation->steps, (Step){id, value});
    else if (invocation->given[id] && options[id].value)
        return fail(error, "%s is given twice", options[id].name);
    invocation->given[id] = value;
    return true;
}

static bool read_arguments(Invocation *invocation, char **next, Error *error)
{
    Strings *words = &invocation->words;
    bool verbatim = false;
    while (*next) {
        const char *word = *next++;
        OptionId id = verbatim ? OPTION_COUNT : find_option(word);
        if (id != OPTION_COUNT) {
            if (!take_option(invocation, id, word, &next, error))
                return false;
        } else if (!words->count && *word == '-') {
            return unknown_option(word, error);
        } else {
            const Command *command = words->count ? NULL : command_find(word, NULL);
            verbatim |= command && command_is_verbatim(command);
            vec_push(words, word);
        }
    }
    const char **given = invocation->given;
    int sources = 0;
    for (OptionId id = OPTION_DEMO; id <= OPTION_URL; id++)
        sources += given[id] != NULL;
    if (sources > 1)
        return fail(error, "give only one of --demo, --scenario, --snapshot, --pool and --url");
    return !given[OPTION_JSON] || !given[OPTION_CSV] ||
           fail(error, "give only one of --json and --csv");
}

static Source source_of(const Invocation *invocation)
{
    const char *config = invocation->given[OPTION_CONFIG];
    Source source = config ? (Source){.kind = SOURCE_CONFIG} : source_default();
    for (OptionId id = OPTION_DEMO; id <= OPTION_URL; id++)
        if (invocation->given[id])
            source = (Source){(SourceKind)id, .place = invocation->given[id]};
    source.config = config;
    source.allow_apply = invocation->given[OPTION_ALLOW_APPLY];
    return source;
}

static void print_help(void)
{
    Arena arena = {0};
    Strings demos = {0};
    puts("usage: eyrie [SOURCE] [--json | --csv] [-c COMMAND]... [-f SCRIPT] [COMMAND ARG...]\n\n"
         "Shows an HTCondor pool, and previews what a change of policy would do to it.\n"
         "With no command, it opens the console.\n\nOptions:");
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        printf("  %-16s %s\n",
               arena_format(&arena, "%s %s", options[id].name,
                            options[id].value ? options[id].value : ""),
               options[id].help);
    fputs("\nDemos:", stdout);
    source_demo_names(&arena, &demos);
    vec_each(demo, &demos)
        printf(" %s", *demo);
    puts("\n\nCommands (views also take --where EXPR, --search TEXT, --sort and --columns):");
    size_t count;
    const Command *commands = command_table(&count);
    for (const Command *command = commands; command < commands + count; command++)
        if (command->view || command->run)
            printf("  %s\n        %s\n", command_usage(command, &arena), command->help);
    puts("\nExit status: 0 done, 1 bad input, 2 wrong usage.");
    vec_free(&demos);
    arena_free(&arena);
}

static ExitStatus run_console(const Invocation *invocation)
{
    const char *const *given = invocation->given;
    Error error = {0};
    ExitStatus status = EXIT_DONE;
    if (given[OPTION_JSON] || given[OPTION_CSV]) {
        error_set(&error, "--json and --csv need a command, such as pool");
        status = EXIT_USAGE;
    } else if (!console_run(&(ConsoleOptions){source_of(invocation), given[OPTION_THEME],
                                              given[OPTION_PAUSED]},
                            &error)) {
        status = EXIT_BAD_INPUT;
    }
    if (status)
        output_error(&error);
    error_clear(&error);
    return status;
}

static ExitStatus run(const Invocation *invocation)
{
    const char *const *given = invocation->given;
    Batch batch = {.source = source_of(invocation)};
    batch.medium = given[OPTION_JSON] ? MEDIUM_JSON : given[OPTION_CSV] ? MEDIUM_CSV : MEDIUM_TEXT;
    if (given[OPTION_HELP]) {
        print_help();
    } else if (given[OPTION_VERSION]) {
        puts("eyrie " VERSION);
    } else if (invocation->steps.count || invocation->words.count) {
        vec_each(step, &invocation->steps) {
            if (step->id == OPTION_SCRIPT)
                batch_run_script(&batch, step->value);
            else
                batch_run(&batch, (Words){.line = step->value});
        }
        if (invocation->words.count)
            batch_run(&batch,
                      (Words){.list = invocation->words.at, .count = invocation->words.count});
    } else {
        return run_console(invocation);
    }
    return batch_finish(&batch);
}

int main(int argc, char **argv)
{
    Invocation invocation = {0};
    Error error = {0};
    glyphs_start();
    ExitStatus status =
        read_arguments(&invocation, argv + (argc > 0), &error) ? run(&invocation) : EXIT_USAGE;
    if (error.cause)
        output_error(&error);
    error_clear(&error);
    vec_free(&invocation.steps);
    vec_free(&invocation.words);
    return (int)status;
}
