#include "views/needs.h"

#include "core/source/live.h"
#include "views/views.h"

// These read only the attributes that a projection always has. Any other view gets whole ads.
static bool is_modest(const View *view)
{
    static const View *const modest[] = {&pool_view,   &slots_view,  &jobs_view,   &groups_view,
                                         &users_view,  &limits_view, &policy_view, &config_view,
                                         &events_view, &about_view,  &score_view,  &journal_view};
    for (size_t i = 0; i < COUNT_OF(modest); i++)
        if (modest[i] == view)
            return true;
    return false;
}

bool needs_meet_for_view(Desk *desk, const Query *query, Error *error)
{
    static const char *const options[] = {"--where", "--sort", "--columns"};
    Session *session = desk->session;
    if (query->view->standalone)
        return true;
    if (!is_modest(query->view) && !live_need_whole_ads(session, desk->progress, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *text = query_option(query, options[i]);
        if (text && !live_need_names(session, text, desk->progress, error))
            return false;
    }
    return !session->live || !query->view->previews ||
           live_plan(session, query_cycles(query), desk->progress, error);
}

bool needs_meet_for_command(Desk *desk, const char *expression, Error *error)
{
    return live_need_whole_ads(desk->session, desk->progress, error) &&
           (!expression || live_need_names(desk->session, expression, desk->progress, error));
}
