#include "core/source/tool.h"

ToolCommand tool_command(const char *program, const char *pool)
{
    ToolCommand command = {0};
    tool_add(&command, program, NULL);
    if (pool) {
        tool_add(&command, "-pool", NULL);
        tool_add_name(&command, pool);
    }
    return command;
}

void tool_add(ToolCommand *command, ...)
{
    va_list words;
    va_start(words, command);
    for (const char *word; (word = va_arg(words, const char *));)
        vec_push(&command->words, word);
    va_end(words);
}

bool tool_check_name(const char *name, Error *error)
{
    bool safe = *name && *name != '-';
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        safe &= *c > ' ' && *c != 0x7f && *c != '"' && *c != '\\';
    return safe || fail(error, "'%s' is not a name that can be given to HTCondor's tools", name);
}

void tool_add_name(ToolCommand *command, const char *name)
{
    if (!command->unsafe && !tool_check_name(name, NULL))
        command->unsafe = name;
    vec_push(&command->words, name);
}

ToolCommand tool_config_val(const char *pool, DaemonName who)
{
    ToolCommand command = tool_command("condor_config_val", pool);
    tool_add(&command,
             who.daemon == DAEMON_NEGOTIATOR ? "-negotiator"
             : who.daemon == DAEMON_SCHEDD   ? "-schedd"
                                             : "-startd",
             "-name", NULL);
    tool_add_name(&command, who.name);
    return command;
}

static bool is_safe(const ToolCommand *command, Error *error)
{
    return !command->unsafe || tool_check_name(command->unsafe, error);
}

static Process process_of(ToolCommand *command, const Link *link, const Progress *progress)
{
    vec_push(&command->words, NULL);
    return (Process){command->words.at, link->seconds, progress};
}

bool tool_stream(ToolCommand *command, const Link *link, const Progress *progress,
                 OutputReader *reader, void *context, Error *error)
{
    Process process = process_of(command, link, progress);
    bool ok = is_safe(command, error) && process_stream(&process, reader, context, error);
    vec_free(&command->words);
    return ok;
}

bool tool_run(ToolCommand *command, const Link *link, const Progress *progress, Text *output,
              Error *error)
{
    Text unwanted = {0};
    Process process = process_of(command, link, progress);
    bool ok =
        is_safe(command, error) && process_collect(&process, output ? output : &unwanted, error);
    text_free(&unwanted);
    vec_free(&command->words);
    return ok;
}

const char *tool_ask(ToolCommand *command, const Link *link, Arena *arena, Error *error)
{
    Text output = {0};
    bool ok = tool_run(command, link, NULL, &output, error);
    char *answer = string_trim(text_finish(&output, arena));
    return ok ? answer : NULL;
}

const char *tool_describe(ToolCommand *command, Arena *arena, Error *error)
{
    Text line = {0};
    vec_each(word, &command->words)
        text_format(&line, "%s%s", line.length ? " " : "", shell_quote(arena, *word));
    vec_free(&command->words);
    const char *text = text_finish(&line, arena);
    return is_safe(command, error) ? text : NULL;
}
