// Runs a session for a long time, as the console does, and fails if its memory grows.
//   soak demo NAME DAYS
//   soak live FOLDER REFRESHES    FOLDER is a pool of stand-in tools, which are on PATH
#include <malloc.h>
#include <unistd.h>

#include "core/base/file_write.h"
#include "core/source/live.h"
#include "tui/command.h"
#include "tui/news.h"

enum { HOUR = 3600, HOURS_A_DAY = 24, ROUNDS_BETWEEN_PREVIEWS = 24, NAP_MICROSECONDS = 2000 };
// Bounded histories fill during the first third. The second is compared with the last, each by its
// least use, since the queue comes and goes.
enum { THIRDS = 3, MOST_GROWTH_KIB = 4, FIRST_BLOCKS = 80 << 10 };
// In parts of a thousand. The live pool keeps its size; a demo's tables stay as long as their peak.
enum { MOST_LIVE_GROWTH = 5, MOST_DEMO_GROWTH = 50 };

static void must(bool ok, const Error *error)
{
    if (ok)
        return;
    fprintf(stderr, "soak: %s\n", error->cause);
    exit(EXIT_FAILURE);
}

static void run(Desk *desk, const char *line)
{
    Error error = {0};
    Query query = {.medium = MEDIUM_CONSOLE};
    Reply reply;
    reply_start(&reply);
    const Command *command = command_parse((Words){.line = line}, &query, &error);
    must(command && (command->view ? (reply.page = page_build(desk, &query, &error)) != NULL
                                   : command_run(command, desk, &query, &reply, &error)),
         &error);
    reply_free(&reply);
    query_free(&query);
}

// A preview makes a live pool read whole ads for a while; this cuts that short.
static void look_around(Desk *desk, long round)
{
    static const char *const views[] = {
        "pool",  "slots --where 'Cpus > 0'", "jobs --sort -age", "groups", "users", "limits",
        "policy"};
    static const char *const previews[] = {"set PRIORITY_HALFLIFE = 3600", "plan", "step",
                                           "discard"};
    news_free(news_of_session(desk->session));
    for (size_t i = 0; round % ROUNDS_BETWEEN_PREVIEWS == 0 && i < COUNT_OF(previews); i++)
        run(desk, previews[i]);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        run(desk, views[i]);
    if (desk->session->live)
        desk->session->live->whole_until = 0;
}

static void refresh(Session *session, const char *folder, long round)
{
    Error error = {0};
    Arena arena = {0};
    must(file_replace(arena_format(&arena, "%s/round", folder), arena_format(&arena, "%ld", round),
                      &error),
         &error);
    arena_free(&arena);
    session->live->due = 0;
    for (bool changed = false; !changed || session->live->background; usleep(NAP_MICROSECONDS))
        changed |= live_poll(session);
    must(!session->live->stale, &(Error){.cause = session->live->stale});
}

// Less the room in the pool's tables, which doubles at once when a peak first needs another row,
// and the first blocks of its store, whose number goes with the length of one refresh's ads.
static size_t heap_kib(const Pool *pool)
{
    struct mallinfo2 heap = mallinfo2();
    size_t spare = (pool->slots.capacity - pool->slots.count) * sizeof(Slot) +
                   (pool->jobs.capacity - pool->jobs.count) * sizeof(Job);
    size_t stored = store_size(pool->store);
    spare += stored < FIRST_BLOCKS ? stored : FIRST_BLOCKS;
    return (heap.uordblks + heap.hblkhd - spare) >> 10;
}

static long resident_kib(void)
{
    FILE *file = fopen("/proc/self/statm", "re");
    char *line = NULL;
    size_t size = 0;
    long pages = file && getline(&line, &size, file) > 0 ? strtol(strchr(line, ' '), NULL, 10) : 0;
    if (file)
        fclose(file);
    free(line);
    return pages * (sysconf(_SC_PAGESIZE) >> 10);
}

static void report(const char *when, const Pool *pool)
{
    printf("  %-16s heap %7zu KiB, resident %7ld KiB\n", when, heap_kib(pool), resident_kib());
    fflush(stdout);
}

static bool soak(Desk *desk, const char *folder, long rounds)
{
    static const char *const ends[THIRDS] = {"after a third", "after two", "at the end"};
    size_t least[THIRDS] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    look_around(desk, 0);
    report("at the start", desk->session->pool);
    for (long third = 0, round = 1; third < THIRDS; third++) {
        for (; round <= rounds * (third + 1) / THIRDS; round++) {
            if (desk->session->live)
                refresh(desk->session, folder, round);
            else
                session_advance(desk->session, HOUR, NULL, NULL);
            look_around(desk, round);
            size_t heap = heap_kib(desk->session->pool);
            least[third] = heap < least[third] ? heap : least[third];
        }
        report(ends[third], desk->session->pool);
    }
    size_t allowed = desk->session->live ? MOST_LIVE_GROWTH : MOST_DEMO_GROWTH;
    bool flat = least[2] <= least[1] + least[1] * allowed / 1000 + MOST_GROWTH_KIB;
    printf("  least heap in the last two thirds: %zu and %zu KiB; %s\n", least[1], least[2],
           flat ? "flat" : "IT GROWS");
    return flat;
}

int main(int argc, char **argv)
{
    must(argc == 4, &(Error){.cause = (char *)"usage: demo NAME DAYS | live FOLDER REFRESHES"});
    bool live = !strcmp(argv[1], "live");
    Source source = live ? (Source){.kind = SOURCE_POOL} : (Source){SOURCE_DEMO, .place = argv[2]};
    Error error = {0};
    Desk desk = {.session = session_open(&source, NULL, &error)};
    must(desk.session, &error);
    run(&desk, "guard at-most 1000 per machine true");
    bool flat = soak(&desk, argv[2], strtol(argv[3], NULL, 10) * (live ? 1 : HOURS_A_DAY));
    desk_close(&desk);
    return flat ? EXIT_SUCCESS : EXIT_FAILURE;
}
