#include "views/needs.h"

#include "core/source/live.h"
#include "views/page.h"

bool needs_meet_for_view(Desk *desk, const Query *query, Error *error)
{
    static const char *const options[] = {"--where", "--sort", "--columns"};
    Session *session = desk->session;
    if (query->view->standalone)
        return true;
    if (!query->view->modest && !live_need_whole_ads(session, desk->progress, error))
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
