#include "tui/batch.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/source/live.h"
#include "tui/output.h"

static int output_width(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void print_warnings(Batch *batch, const Strings *warnings)
{
    vec_each(warning, warnings) {
        if (strings_have_nocase(&batch->warned, *warning))
            continue;
        vec_push(&batch->warned, intern(*warning));
        output_error(&(Error){.cause = (char *)*warning});
    }
}

static void print_reply(Batch *batch, const Reply *reply)
{
    print_warnings(batch, &reply->notes);
    if (reply->page)
        print_warnings(batch, &reply->page->doubts);
    if (reply->page)
        output_page(stdout, reply->page, output_width());
    else if (batch->medium == MEDIUM_JSON)
        output_json(stdout, reply->json);
    else if (reply->summary.count) // a CSV stream holds tables alone
        output_line(batch->medium == MEDIUM_CSV ? stderr : stdout, &reply->summary);
}

// A script has no banner, so what is wrong with a live pool's data goes to standard error.
static bool open_session(Batch *batch, Error *error)
{
    Arena arena = {0};
    Strings warnings = {0};
    batch->desk.session = session_open(&batch->source, NULL, error);
    if (batch->desk.session)
        live_warnings(batch->desk.session, &arena, &warnings);
    print_warnings(batch, &warnings);
    vec_free(&warnings);
    arena_free(&arena);
    return batch->desk.session != NULL;
}

static bool execute(Batch *batch, const Command *command, const Query *query, ExitStatus *failure,
                    Error *error)
{
    Desk *desk = &batch->desk;
    bool standalone = command->view ? command->view->standalone : command->standalone;
    if (!standalone && !desk->session && !open_session(batch, error))
        return false;
    Reply reply;
    reply_start(&reply);
    bool done = command->view ? (reply.page = page_build(desk, query, error)) != NULL
                              : command_run(command, desk, query, &reply, error);
    if (done || reply.forbidden)
        print_reply(batch, &reply);
    if (reply.forbidden || (done && reply.page && reply.page->failed_check))
        batch->status = EXIT_FAILED_CHECK;
    *failure = reply.forbidden ? EXIT_FAILED_CHECK : EXIT_BAD_INPUT;
    batch->over = reply.quit;
    reply_free(&reply);
    return done;
}

static void stop(Batch *batch, ExitStatus status, Error *error)
{
    output_error(error);
    error_clear(error);
    batch->status = status;
    batch->over = true;
}

static void run_at(Batch *batch, Words words, const char *file, int line)
{
    if (batch->over)
        return;
    Error error = {0};
    Query query = {.medium = batch->medium};
    const Command *command = command_parse(words, &query, &error);
    if (command && !command->view && !command->run)
        error_set(&error, "%s works only in the console", command->name);
    bool misused = !command || (!command->view && !command->run);
    ExitStatus failure = misused ? EXIT_USAGE : EXIT_BAD_INPUT;
    if (misused || !execute(batch, command, &query, &failure, &error)) {
        error_locate(&error, file, line);
        stop(batch, failure, &error);
    }
    query_free(&query);
}

void batch_run(Batch *batch, Words words)
{
    run_at(batch, words, NULL, 0);
}

void batch_run_script(Batch *batch, const char *path)
{
    if (batch->over)
        return;
    Arena arena = {0};
    Error error = {0};
    char *text = file_read_text(&arena, strcmp(path, "-") != 0 ? path : "/dev/stdin", &error);
    if (!text)
        stop(batch, EXIT_BAD_INPUT, &error);
    for (int number = 1; text; number++) {
        const char *line = string_trim(strsep(&text, "\n"));
        if (*line && *line != '#')
            run_at(batch, (Words){.line = line}, path, number);
    }
    arena_free(&arena);
}

ExitStatus batch_finish(Batch *batch)
{
    Error error = {0};
    desk_close(&batch->desk);
    vec_free(&batch->warned);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !batch->status) {
        error_set(&error, "cannot write the output: %s", strerror(errno));
        stop(batch, EXIT_BAD_INPUT, &error);
    }
    return batch->status;
}
