// Reads a pool through HTCondor's own tools, which bring the site's authentication with them.
#include "core/source/tool.h"

typedef struct {
    const char *program, *options[2];
} Query;

// It reads from the newest job back, and stops at that many.
static const Query history = {"condor_history", {"-match", "10000"}};
static const Query queries[AD_KIND_COUNT] = {
    [ADS_SLOTS] = {"condor_status", {NULL}},
    [ADS_JOBS] = {"condor_q", {"-allusers"}},
    [ADS_ACCOUNTING] = {"condor_userprio", {"-modular", "-allusers"}},
    [ADS_NEGOTIATOR] = {"condor_status", {"-negotiator"}},
    [ADS_SUBMITTERS] = {"condor_status", {"-submitters"}},
    [ADS_SCHEDDS] = {"condor_status", {"-schedd"}},
};

static const Query *query_for(const AdQuery *query)
{
    return query->finished ? &history : &queries[query->kind];
}

typedef struct {
    const AdQuery *query;
    Answer *answer;
} Listener;

static bool hear_ads(void *context, int descriptor, Error *error)
{
    const Listener *listener = context;
    return answer_read(listener->answer, listener->query, descriptor, error) ||
           fail(error, "what %s printed is not ads: %s", query_for(listener->query)->program,
                error->cause);
}

static bool read_ads(const Link *link, const AdQuery *query, Answer *answer, Error *error)
{
    ToolCommand command = tool_command(query_for(query)->program, link->place);
    const char *const *options = query_for(query)->options;
    if (query->schedd) {
        tool_add(&command, "-name", NULL);
        tool_add_name(&command, query->schedd);
    }
    tool_add(&command, "-long", options[0], options[1], NULL);
    if (query->attributes && *query->attributes)
        tool_add(&command, "-attributes", query->attributes, NULL);
    return tool_stream(&command, link, query->progress, hear_ads, &(Listener){query, answer},
                       error);
}

static bool read_config(const Link *link, DaemonName who, const Progress *progress, Text *text,
                        Error *error)
{
    ToolCommand command = tool_config_val(link->place, who);
    tool_add(&command, "-summary", NULL);
    return tool_run(&command, link, progress, text, error) &&
           (strstr(text_string(text), "$CondorVersion:") ||
            fail(error, "condor_config_val printed no summary"));
}

bool link_open_tools(Link *link, Error *error)
{
    static const LinkType type = {read_ads, read_config, .configs = DAEMON_ALL};
    link->type = &type;
    ToolCommand command = tool_command("condor_config_val", NULL);
    tool_add(&command, "FULL_HOSTNAME", NULL);
    link->local_host = tool_ask(&command, link, &link->arena, NULL);
    return !link->place || tool_check_name(link->place, error);
}
