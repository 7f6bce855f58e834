// A session on a recorded case or a small scenario, for the tests of guards, forecasts and sweeps.
#pragma once

#include "tests/support/test.h"

#include "tests/support/cases.h"
#include "tests/support/folder.h"

static struct {
    Arena arena;
    Folder folder;
    Session *session;
    Error error;
} bench;

#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, bench_set_up, bench_tear_down)

static inline int bench_set_up(void **state)
{
    (void)state;
    bench.folder = folder_create();
    return 0;
}

static inline int bench_tear_down(void **state)
{
    (void)state;
    session_close(bench.session);
    bench.session = NULL;
    error_clear(&bench.error);
    folder_remove(&bench.folder);
    arena_free(&bench.arena);
    return 0;
}

static inline void must(bool done)
{
    if (!done)
        fail_msg("%s", bench.error.cause);
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text ? text : "(nothing)", part);
}

// Its snapshot, with its change staged.
static inline void open_case(const char *name)
{
    session_close(bench.session);
    bench.session =
        case_open(&bench.arena, case_folder(&bench.arena, name), SOURCE_SNAPSHOT, &bench.error);
    must(bench.session);
}

static inline void open_source(SourceKind kind, const char *folder)
{
    session_close(bench.session);
    bench.session = session_open(&(Source){kind, .place = folder}, NULL, &bench.error);
    must(bench.session);
}

static inline void write_machine(const char *name, int slots, const char *more)
{
    folder_write(&bench.folder, arena_format(&bench.arena, "startd/%s.example.org.conf", name),
                 "NUM_CPUS = %d\nMEMORY = 65536\nuse FEATURE : StaticSlots\n%s\n", slots, more);
}

// `name` is like "running/01-ann".
static inline void write_jobs(const char *name, int count, const char *more)
{
    folder_write(&bench.folder, arena_format(&bench.arena, "%s.sub", name),
                 "executable = job\nrequest_memory = 128\n%s\nqueue %d\n", more, count);
}

static inline void set_knob(const char *target, const char *name, const char *value)
{
    must(
        session_stage(bench.session, &(Edit){EDIT_SET, target, name, .text = value}, &bench.error));
}

static inline void add_guard(const char *line)
{
    must(session_add_guard(bench.session, line, false, &bench.error));
}

static inline const Plan *make_plan(void)
{
    const Plan *plan = session_plan(bench.session, PLAN_DEFAULT_CYCLES, NULL, &bench.error);
    must(plan);
    return plan;
}
