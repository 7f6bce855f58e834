#include "tui/news.h"

#include "core/source/live.h"

News *news_create(NewsKind kind)
{
    News *news = mem_zeroed(1, sizeof *news);
    news->kind = kind;
    news->text.arena = &news->arena;
    return news;
}

static void add_live_status(News *news, const Session *session)
{
    Strings warnings = {0};
    Text text = {0};
    live_warnings(session, &news->arena, &warnings);
    vec_each(warning, &warnings)
        text_format(&text, "%s%s", text.length ? "  " : "", *warning);
    news->status.stale = session->live->stale != NULL;
    news->status.name = survey_daemon_field(session->survey, DAEMON_NEGOTIATOR, NULL, NAME_Name);
    news->status.warning = warnings.count ? text_finish(&text, &news->arena) : NULL;
    vec_free(&warnings);
}

News *news_of_session(const Session *session)
{
    News *news = news_create(NEWS_STATUS);
    Verdicts verdicts = guards_check(&session->guards, session->pool);
    news->status = (Status){true,
                            session->pool->now,
                            session->read_at,
                            session->applied.count > 0,
                            session->staged.list.count,
                            .broken_guards = verdicts_count(&verdicts, GUARD_BROKEN)};
    verdicts_free(&verdicts);
    if (session->live)
        add_live_status(news, session);
    return news;
}

void news_add_error(News *news, const Error *error)
{
    char *message = error_describe(error);
    line_format(&news->text, ROLE_BAD, "%s", message);
    free(message);
}

void news_add_line(News *news, const Line *line)
{
    vec_each(span, line)
        line_format(&news->text, span->role, "%s", span->text);
}

void news_free(News *news)
{
    if (!news)
        return;
    page_free(news->page);
    vocabulary_free(&news->vocabulary);
    arena_free(&news->arena);
    free(news);
}
