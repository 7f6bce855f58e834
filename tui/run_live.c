// apply on a real pool: the plan is shown, and the admin confirms its evictions.
#include <unistd.h>

#include "core/source/live.h"
#include "core/source/live_apply.h"
#include "tui/handlers.h"
#include "tui/output.h"
#include "views/plan.h"
#include "views/views.h"

static bool is_the_number(const char *answer, size_t evictions)
{
    char *end;
    return *answer >= '0' && *answer <= '9' && strtoull(answer, &end, 10) == evictions &&
           !end[strspn(end, WHITE_SPACE)];
}

static bool ask_at_terminal(size_t evictions, Error *error)
{
    char *answer = NULL;
    size_t size = 0;
    fputs("\nTo apply this to the real pool, type the number of jobs that it evicts: ", stderr);
    bool confirmed = getline(&answer, &size, stdin) > 0 && is_the_number(answer, evictions);
    free(answer);
    return confirmed || fail(error, "that is not the number, so nothing was applied");
}

static bool ask_for_option(const Plan *plan, const Query *query, Error *error)
{
    Arena arena = {0};
    Line headline = {.arena = &arena};
    Text text = {0};
    plan_headline(plan, &headline);
    line_text(&headline, &text);
    // A script's next run has nothing staged, so it repeats its own command.
    error_set(error, "%s To change the real pool, confirm the evictions: %s --evictions %zu%s",
              text_finish(&text, &arena), query->medium == MEDIUM_CONSOLE ? "apply" : "add",
              plan_evictions(plan), query->medium == MEDIUM_CONSOLE ? "" : ", or --yes");
    arena_free(&arena);
    return false;
}

static bool confirm(const Plan *plan, const Query *query, Error *error)
{
    const char *typed = query_option(query, "--evictions");
    if (typed)
        return is_the_number(typed, plan_evictions(plan)) ||
               fail(error, "the plan evicts %zu, not %s, so nothing was applied",
                    plan_evictions(plan), typed);
    if (query_option(query, "--yes"))
        return true;
    return query->medium != MEDIUM_CONSOLE && isatty(STDIN_FILENO)
               ? ask_at_terminal(plan_evictions(plan), error)
               : ask_for_option(plan, query, error);
}

// On standard error, since a command prints one result. The console has its Plan view.
static bool show_plan(Desk *desk, const Query *query, Error *error)
{
    if (query->medium == MEDIUM_CONSOLE)
        return true;
    Page *page = page_build(desk, &(Query){.view = &plan_view}, error);
    if (!page)
        return false;
    fflush(stdout);
    output_page(stderr, page, 0);
    page_free(page);
    return true;
}

bool run_live_apply(Desk *desk, const Query *query, Reply *reply, Error *error)
{
    Session *session = desk->session;
    const char *overrides = query_option(query, "--override");
    const Plan *plan = NULL;
    if (!show_plan(desk, query, error) ||
        !(plan = live_plan(session, PLAN_DEFAULT_CYCLES, desk->progress, error)) ||
        !confirm(plan, query, error))
        return false;
    const char *verb = session->live->undoing ? "Reverted" : "Applied";
    Approval approval = approval_of(session, plan);
    Changes changes = {0};
    bool applied = live_apply(session, &approval, overrides, desk->progress, &changes, error);
    if (applied)
        report_changes(reply, verb, &changes, 0);
    changes_free(&changes);
    approval_free(&approval);
    return applied;
}
