// Reads the command line, then runs its commands or opens the console.
#include "tui/batch.h"
#include "tui/console.h"
#include "tui/glyphs.h"
#include "tui/manual.h"
#include "tui/options.h"
#include "tui/output.h"
#include "tui/shell.h"
#include "views/format.h"

typedef struct {
    OptionId id;
    const char *value;
} Step;

typedef struct {
    const char *given[OPTION_COUNT];
    Vec(Step) steps; // -c and -f, in order
    Strings words;   // the command that ends the line
} Invocation;

static bool unknown_option(const char *word, Error *error)
{
    Arena arena = {0};
    Strings names = {0};
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        vec_push(&names, program_options[id].name);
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
    const char *value = equals ? equals + 1 : program_options[id].value ? *(*next)++ : "";
    if (!value)
        return fail(error, "%s needs its %s", word, program_options[id].value);
    if (equals && !program_options[id].value)
        return fail(error, "%s takes no value", program_options[id].name);
    if (id == OPTION_COMMAND || id == OPTION_SCRIPT)
        vec_push(&invocation->steps, (Step){id, value});
    else if (invocation->given[id] && program_options[id].value)
        return fail(error, "%s is given twice", program_options[id].name);
    invocation->given[id] = value;
    return true;
}

static bool read_arguments(Invocation *invocation, char **next, Error *error)
{
    Strings *words = &invocation->words;
    bool verbatim = false;
    while (*next) {
        const char *word = *next++;
        OptionId id = verbatim ? OPTION_COUNT : option_find(word);
        if (id != OPTION_COUNT) {
            if (!take_option(invocation, id, word, &next, error))
                return false;
        } else if (!words->count && *word == '-') {
            return unknown_option(word, error);
        } else {
            const Command *command = words->count ? NULL : command_find(word, NULL);
            verbatim |= (command && command_is_verbatim(command)) || !strcmp(word, "--");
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
    if (given[OPTION_HELP] && invocation->words.count) {
        batch_run(&batch,
                  (Words){.list = (const char *[]){"help", invocation->words.at[0]}, .count = 2});
    } else if (given[OPTION_HELP]) {
        manual_print_help();
    } else if (given[OPTION_VERSION]) {
        puts("eyrie " EYRIE_VERSION);
    } else if (given[OPTION_MAN]) {
        manual_print_page();
    } else if (given[OPTION_COMPLETE]) {
        shell_complete(given[OPTION_COMPLETE]);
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
    mem_keep_freed();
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
