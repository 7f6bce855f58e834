// Command lines, journals and saved plans, and snapshots.
#include <stdio.h>

#include "core/source/journal.h"
#include "core/source/saved_plan.h"
#include "tests/fuzz/targets.h"
#include "tui/command.h"
#include "tui/complete.h"
#include "tui/output.h"

// These write nothing and end soon. Other commands are only parsed.
#define HARMLESS \
    "pool slots jobs groups users limits policy plan step decision why lint guards config events " \
    "ad eval set unset nudge stage userprio drain submit recipe guard apply discard undo break " \
    "about help"

static bool is_harmless(const Command *command, const Query *query, Arena *arena)
{
    Strings names = {0}, options = {0};
    string_split(arena, HARMLESS, " ", &names);
    bool harmless = strings_have_nocase(&names, command->name) && !query_option(query, "--cycles");
    command_options(command, arena, &options);
    vec_each(option, &options)
        if (strstr(*option, "=FILE") || strstr(*option, "=DIR"))
            harmless &= !query_option(query, arena_span(arena, *option, strcspn(*option, "=")));
    vec_free(&names);
    vec_free(&options);
    return harmless;
}

static void print(Page *page)
{
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    output_page(out, page, 80);
    fclose(out);
    if (memchr(bytes, '\033', size))
        abort();
    free(bytes);
}

static void run_line(Desk *desk, const Source *source, const char *line, Medium medium)
{
    Error error = {0};
    Query query = {.medium = medium};
    Reply reply;
    reply_start(&reply);
    const Command *command = command_parse((Words){.line = line}, &query, &error);
    if (fuzz_outcome(command, &error) && is_harmless(command, &query, &reply.arena)) {
        if (!desk->session && !(desk->session = session_open(source, NULL, NULL)))
            abort();
        if (fuzz_outcome(command_run(command, desk, &query, &reply, &error), &error) && reply.page)
            print(reply.page);
    }
    reply_free(&reply);
    query_free(&query);
}

// Parsing alone, which is far quicker: as a command, as a guard, and for completion.
void fuzz_line(Arena *arena)
{
    const char *line = fuzz_text(arena, "line");
    Error error = {0};
    Query query = {0};
    fuzz_outcome(command_parse((Words){.line = line}, &query, &error), &error);
    query_free(&query);
    fuzz_outcome(guard_parse(line, &(Guard){0}, &error), &error);
    Completion completion = complete_line(line, &(Vocabulary){0}, NULL, arena);
    vec_free(&completion.matches);
}

static const Source demo = {SOURCE_DEMO, .place = "short-long"};

void fuzz_commands(Arena *arena)
{
    static const Medium media[] = {MEDIUM_TEXT, MEDIUM_JSON, MEDIUM_CSV};
    enum { MOST_LINES = 6 };
    Desk desk = {0};
    char *script = fuzz_text(arena, "script");
    for (int i = 0; script && i < MOST_LINES; i++) {
        const char *line = strsep(&script, "\n");
        run_line(&desk, &demo, line, media[strlen(line) % COUNT_OF(media)]);
    }
    desk_close(&desk);
}

// One file is tried as both kinds.
void fuzz_stored(Arena *arena)
{
    Error error = {0};
    Journal journal = {0};
    setenv("EYRIE_STATE_DIR", fuzz_folder(), true);
    fuzz_outcome(journal_open(&journal, NULL, false, &error), &error);
    journal_close(&journal);
    if (!strstr(fuzz_text(arena, "journal.jsonl"), "eyrie plan"))
        return;
    static Session *session; // kept, since opening one takes far longer than a refusal
    if (!session)
        session = session_open(&demo, NULL, NULL);
    fuzz_outcome(saved_plan_stage(session, "journal.jsonl", NULL, &error), &error);
    session_discard(session);
}

void fuzz_snapshot(Arena *arena)
{
    static const char *const lines[] = {"pool", "slots", "jobs", "users", "plan", "why 1.0"};
    (void)arena;
    Source source = {SOURCE_SNAPSHOT, .place = fuzz_folder()};
    Error error = {0};
    Desk desk = {.session = session_open(&source, NULL, &error)};
    if (fuzz_outcome(desk.session, &error))
        for (size_t i = 0; i < COUNT_OF(lines); i++)
            run_line(&desk, &source, lines[i], MEDIUM_TEXT);
    desk_close(&desk);
}
