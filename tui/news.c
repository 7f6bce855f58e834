#include <time.h>

#include "tui/worker.h"

News *news_create(NewsKind kind)
{
    News *news = mem_zeroed(1, sizeof *news);
    news->kind = kind;
    news->text.arena = &news->arena;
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

int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
