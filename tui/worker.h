// The thread that owns the session. It runs commands, builds pages, plans and keeps the clock, and
// tells the console through a queue of news. None of these calls waits for its work.
#pragma once

#include "core/base/clock.h"
#include "tui/command.h"
#include "tui/news.h"

typedef struct Worker Worker;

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
// Frees a page, which may be NULL. It may be the last hold on a large pool, so that takes time.
void worker_discard(Worker *worker, Page *page);
void worker_set_speed(Worker *worker, int speed);
// Stops the present task.
void worker_cancel(Worker *worker);
