// The thread that owns the session. It runs commands, builds pages, plans and keeps the clock, and
// tells the console through a queue of news. None of these calls waits for its work.
#pragma once

#include "tui/command.h"
#include "views/vocabulary.h"

typedef struct Worker Worker;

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

typedef struct {
    const char *label; // NULL if it is idle
    int percent;
    int64_t since;
} Task;

// It starts by loading the source; NULL if it cannot start. `speed` is in simulated seconds a
// second; 0 stops the clock.
Worker *worker_start(const Source *source, int speed);
void worker_stop(Worker *worker);
// Readable while there is news.
int worker_descriptor(const Worker *worker);
// NULL if there is none.
News *worker_take_news(Worker *worker);
Task worker_task(Worker *worker);

// Queues a command. If it succeeds, the file `scrap` is removed; that may be NULL.
void worker_order(Worker *worker, const Command *command, const Query *query, const char *scrap);
// From now on this page is built whenever the session changes. Returns the request's serial.
uint64_t worker_watch(Worker *worker, const Query *query);
void worker_set_speed(Worker *worker, int speed);
// Stops the present task.
void worker_cancel(Worker *worker);

News *news_create(NewsKind kind);
// Appends the error, or a copy of the line, to its text.
void news_add_error(News *news, const Error *error);
void news_add_line(News *news, const Line *line);
void news_free(News *news); // NULL-safe
// On a clock that never steps.
int64_t milliseconds_now(void);
