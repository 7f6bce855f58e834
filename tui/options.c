#include "tui/options.h"

#include <string.h>

const ProgramOption program_options[OPTION_COUNT] = {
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
    [OPTION_HELP] = {"--help", NULL, "lists the options, demos and commands"},
    [OPTION_VERSION] = {"--version", NULL, "prints the version"},
    [OPTION_MAN] = {"--man", NULL, "prints the man page, as roff"},
    [OPTION_COMPLETE] = {"--complete", "LINE", "prints what may end a command line, for shells"},
};

OptionId option_find(const char *word)
{
    size_t length = strcspn(word, "=");
    OptionId id = 0;
    while (id < OPTION_COUNT && (strlen(program_options[id].name) != length ||
                                 strncmp(word, program_options[id].name, length) != 0))
        id++;
    return strcmp(word, "-h") != 0 ? id : OPTION_HELP;
}
