#include "core/plan/tool_command.h"

#include <math.h>

#define TOOL_PREFIX "condor_"

static const struct {
    const char *tool, *option;
    EditKind kind;
    Drain drain;
    double least;
} actions[] = {
    {"userprio", "-setfactor", EDIT_FACTOR, DRAIN_NONE, 1},
    {"userprio", "-setprio", EDIT_PRIORITY, DRAIN_NONE, 0},
    {"userprio", "-setfloor", EDIT_FLOOR, DRAIN_NONE, -1},
    {"userprio", "-setceil", EDIT_CEILING, DRAIN_NONE, -1},
    {"userprio", "-setceiling", EDIT_CEILING, DRAIN_NONE, -1},
    {"drain", "-graceful", EDIT_DRAIN, DRAIN_GRACEFUL, 0},
    {"drain", "-quick", EDIT_DRAIN, DRAIN_QUICK, 0},
    {"drain", "-fast", EDIT_DRAIN, DRAIN_FAST, 0},
    {"drain", "-cancel", EDIT_DRAIN, DRAIN_NONE, 0},
};

static bool read_number(const char *word, double least, double *number, Error *error)
{
    char *end;
    *number = strtod(word, &end);
    return (end != word && !*end && isfinite(*number) && *number >= least) ||
           fail(error, "%s is not a number of %g or more", word, least);
}

bool edit_from_tool_command(const char *const *words, size_t count, Edit *edit, Error *error)
{
    const char *tool =
        words[0] + (string_has_prefix_nocase(words[0], TOOL_PREFIX) ? strlen(TOOL_PREFIX) : 0);
    bool drains = strcmp(tool, "drain") == 0;
    const char *option = drains && count == 2 && words[1][0] != '-' ? "-graceful"
                         : count == (drains ? 3 : 4)                ? words[1]
                                                                    : "";
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(tool, actions[i].tool) != 0 || strcmp(option, actions[i].option) != 0)
            continue;
        *edit = (Edit){.kind = actions[i].kind, .drain = actions[i].drain};
        if (drains)
            edit->target = words[count - 1];
        else
            edit->name = words[2];
        return drains || read_number(words[3], actions[i].least, &edit->number, error);
    }
    return fail(error, "expected condor_userprio -setfactor|-setprio|-setfloor|-setceil USER N, or "
                       "condor_drain [-graceful|-quick|-fast|-cancel] MACHINE");
}
