// What the worker tells the console.
#pragma once

#include "views/page.h"
#include "views/vocabulary.h"

typedef struct {
    bool loaded;
    int64_t now, read_at;
    bool altered; // edits have been applied
    size_t staged;
    bool playing;         // the cycles of the plan that was applied
    size_t broken_guards; // as the pool stands
    // Of a live pool.
    bool stale;
    const char *name;    // the negotiator's; or NULL
    const char *warning; // what is wrong with the data, in the news's arena; or NULL
} Status;

typedef enum {
    NEWS_STATUS,  // `text` is the plan's headline, once there is one
    NEWS_PAGE,    // `page` answers the request `serial`; or it is NULL, and `text` says why
    NEWS_MESSAGE, // `text`
    NEWS_VOCABULARY,
    NEWS_ABOUT,   // the source has an introduction
    NEWS_APPLIED, // the plan is about to play
    NEWS_FATAL,   // the pool did not load; `text` says why
} NewsKind;

typedef struct News News;
struct News {
    NewsKind kind;
    Status status;
    uint64_t serial;
    Page *page;
    Line text;
    Vocabulary vocabulary;
    News *next;
    Arena arena;
};

News *news_create(NewsKind kind);
// Its NEWS_STATUS.
News *news_of_session(const Session *session);
// Appends the error, or a copy of the line, to its text.
void news_add_error(News *news, const Error *error);
void news_add_line(News *news, const Line *line);
void news_free(News *news); // NULL-safe
