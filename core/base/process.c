#include "core/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"

enum { TICK_MILLISECONDS = 50, MOST_COMPLAINT = 300 };
enum { READ_END, WRITE_END };

typedef struct {
    const Process *process;
    pid_t pid;
    int output[2], errors[2], finished[2];
    Text complaint;
    bool timed_out;
} Child;

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static void hear_complaint(Child *child)
{
    char chunk[1 << 12];
    ssize_t length = read(child->errors[READ_END], chunk, sizeof chunk);
    if (length <= 0)
        close_end(&child->errors[READ_END]);
    else if (child->complaint.length < MOST_COMPLAINT)
        text_add_span(&child->complaint, chunk, (size_t)length);
}

// Kills the whole group, since a wrapper script's children hold the pipes open too.
static void *watch(void *context)
{
    Child *child = context;
    int64_t deadline = milliseconds_now() + (int64_t)child->process->seconds * 1000;
    for (;;) {
        struct pollfd ends[] = {{child->errors[READ_END], POLLIN, 0},
                                {child->finished[READ_END], POLLIN, 0}};
        poll(ends, COUNT_OF(ends), TICK_MILLISECONDS);
        if (ends[0].revents)
            hear_complaint(child);
        else if (ends[1].revents)
            return NULL;
        child->timed_out = milliseconds_now() > deadline;
        if (child->timed_out || progress_cancelled(child->process->progress)) {
            kill(-child->pid, SIGKILL);
            return NULL;
        }
    }
}

// Returns an errno.
static int spawn(Child *child)
{
    if (pipe2(child->output, O_CLOEXEC) || pipe2(child->errors, O_CLOEXEC) ||
        pipe2(child->finished, O_CLOEXEC))
        return errno;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, child->output[WRITE_END], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, child->errors[WRITE_END], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char *const *words = (char *const *)child->process->words;
    int problem = posix_spawnp(&child->pid, words[0], &files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close_end(&child->output[WRITE_END]);
    close_end(&child->errors[WRITE_END]);
    return problem;
}

// The child is reaped only after the watcher has gone, so that its id cannot have been reused.
static int finish(Child *child, const pthread_t *watcher)
{
    close_end(&child->output[READ_END]);
    siginfo_t info;
    while (waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOWAIT) && errno == EINTR)
        continue;
    close_end(&child->finished[WRITE_END]);
    if (watcher)
        pthread_join(*watcher, NULL);
    int status = -1;
    waitpid(child->pid, &status, 0);
    return status;
}

// HTCondor's tools wrap their messages, and follow the first paragraph with general advice.
static const char *complaint_in_brief(Child *child)
{
    if (!child->complaint.length)
        return "";
    char *text = string_trim(child->complaint.bytes);
    char *end = strstr(text, "Extra Info:");
    text[strnlen(text, end ? (size_t)(end - text) : MOST_COMPLAINT)] = '\0';
    for (char *line = text; (line = strchr(line, '\n'));)
        *line = ' ';
    return string_trim(text);
}

static bool judge(Child *child, int status, bool was_read, Error *error)
{
    const char *program = child->process->words[0];
    if (progress_cancelled(child->process->progress))
        return fail(error, "cancelled");
    if (child->timed_out)
        return fail(error, "%s did not finish in %d s", program, child->process->seconds);
    if (WIFSIGNALED(status) && (was_read || WTERMSIG(status) != SIGPIPE))
        return fail(error, "%s died: %s", program, strsignal(WTERMSIG(status)));
    const char *complaint = complaint_in_brief(child);
    if (!WIFEXITED(status) || !WEXITSTATUS(status) || (!was_read && !*complaint))
        return was_read;
    return *complaint ? fail(error, "%s failed: %s", program, complaint)
                      : fail(error, "%s failed with status %d", program, WEXITSTATUS(status));
}

static bool follow(Child *child, OutputReader *reader, void *context, Error *error)
{
    pthread_t watcher;
    int problem = pthread_create(&watcher, NULL, watch, child);
    if (problem) {
        kill(-child->pid, SIGKILL);
        finish(child, NULL);
        return fail(error, "cannot start a thread: %s", strerror(problem));
    }
    bool was_read = reader(context, child->output[READ_END], error);
    return judge(child, finish(child, &watcher), was_read, error);
}

bool process_stream(const Process *process, OutputReader *reader, void *context, Error *error)
{
    Child child = {process, .output = {-1, -1}, .errors = {-1, -1}, .finished = {-1, -1}};
    int problem = spawn(&child);
    bool ok = !problem && follow(&child, reader, context, error);
    if (problem)
        error_set(error, "cannot run %s: %s", process->words[0],
                  problem == ENOENT ? "it is not on PATH" : strerror(problem));
    for (int end = READ_END; end <= WRITE_END; end++) {
        close_end(&child.output[end]);
        close_end(&child.errors[end]);
        close_end(&child.finished[end]);
    }
    text_free(&child.complaint);
    return ok;
}

static bool collect(void *context, int descriptor, Error *error)
{
    return file_read_descriptor(descriptor, context, error);
}

bool process_collect(const Process *process, Text *output, Error *error)
{
    return process_stream(process, collect, output, error);
}

bool process_is_on_path(const char *program)
{
    Arena arena = {0};
    Strings folders = {0};
    const char *path = getenv("PATH");
    string_split(&arena, path ? path : "", ":", &folders);
    bool found = false;
    vec_each(folder, &folders)
        found |= access(arena_format(&arena, "%s/%s", *folder, program), X_OK) == 0;
    vec_free(&folders);
    arena_free(&arena);
    return found;
}
