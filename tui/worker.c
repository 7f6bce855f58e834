#include "tui/worker.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "core/source/live.h"
#include "tui/handlers.h"
#include "tui/replay.h"
#include "views/plan.h"
#include "views/views.h"

enum { TICK_MILLISECONDS = 2000, REPLAY_MILLISECONDS = 1000, POLL_MILLISECONDS = 250 };

typedef struct Order Order;
struct Order {
    const Command *command;
    Query query;
    const char *scrap;
    Order *next;
};

struct Worker {
    pthread_t thread;
    int bell;
    Progress progress;
    // The thread's own.
    Source source;
    Desk desk;
    Replay replay;
    int64_t next_tick;
    bool headline_due, look_due;
    // Under the lock.
    pthread_mutex_t lock;
    pthread_cond_t wake;
    Order *orders;
    News *news;
    Vec(Page *) litter;
    Query watched;
    uint64_t serial;
    int speed;
    Task task;
    bool page_due, stopping;
    bool yields; // the task is dropped as soon as there is a new request
    bool looking_ahead;
};

static void post(Worker *worker, News *news)
{
    pthread_mutex_lock(&worker->lock);
    News **end = &worker->news;
    while (*end)
        end = &(*end)->next;
    *end = news;
    pthread_mutex_unlock(&worker->lock);
    eventfd_write(worker->bell, 1);
}

static News *status_news(const Worker *worker)
{
    News *news = news_of_session(worker->desk.session);
    news->status.playing = replay_is_playing(&worker->replay);
    return news;
}

static void post_vocabulary(Worker *worker)
{
    News *news = news_create(NEWS_VOCABULARY);
    news->vocabulary = vocabulary_of(desk_edited_pool(&worker->desk));
    post(worker, news);
}

// A task runs between these two, without the lock.
static void begin(Worker *worker, const char *label, bool yields)
{
    worker->task = (Task){label, .since = milliseconds_now()};
    worker->yields = yields;
    worker->progress.percent = 0;
    worker->progress.cancelled = worker->stopping;
    pthread_mutex_unlock(&worker->lock);
    eventfd_write(worker->bell, 1);
}

static void end(Worker *worker, bool changed)
{
    if (changed)
        post(worker, status_news(worker));
    pthread_mutex_lock(&worker->lock);
    worker->task.label = NULL;
    worker->page_due |= changed;
    worker->headline_due |= changed;
    worker->look_due |= changed;
}

static void load(Worker *worker)
{
    Error error = {0};
    Arena arena = {0};
    begin(worker, "Loading", false);
    worker->desk.session = session_open(&worker->source, &worker->progress, &error);
    if (worker->desk.session) {
        if (source_about(&worker->source, &arena))
            post(worker, news_create(NEWS_ABOUT));
        post_vocabulary(worker);
    } else {
        News *news = news_create(NEWS_FATAL);
        news_add_error(news, worker->progress.cancelled ? &(Error){.cause = (char *)"cancelled"}
                                                        : &error);
        post(worker, news);
    }
    end(worker, worker->desk.session);
    worker->next_tick = milliseconds_now() + TICK_MILLISECONDS;
    arena_free(&arena);
    error_clear(&error);
}

// An apply is planned first, so that its cycles can be played and checked.
static bool run_and_replay(Worker *worker, const Order *order, Reply *reply, Error *error)
{
    Session *session = worker->desk.session;
    bool applies = order->command->run == run_apply && session->staged.list.count && !session->live;
    if (applies) {
        const Plan *plan = session_plan(session, PLAN_DEFAULT_CYCLES, &worker->progress, error);
        if (!plan)
            return false;
        replay_prepare(&worker->replay, plan);
    }
    int64_t now = session->pool->now;
    size_t applied = session->applied.count, staged = session->staged.list.count;
    bool done = command_run(order->command, &worker->desk, &order->query, reply, error);
    if (done && session->live && staged && !session->staged.list.count &&
        order->command->run != run_discard) {
        post(worker, news_create(NEWS_APPLIED));
    } else if (applies && done) {
        worker->next_tick = milliseconds_now() + REPLAY_MILLISECONDS;
        post(worker, news_create(NEWS_APPLIED));
    } else if (applies || now != session->pool->now || applied != session->applied.count) {
        replay_free(&worker->replay);
    }
    return done;
}

static void order_free(Order *order)
{
    query_free(&order->query);
    free(order);
}

static void run_order(Worker *worker)
{
    Order *order = worker->orders;
    worker->orders = order->next;
    begin(worker, "Working", false);
    Error error = {0};
    Reply reply;
    reply_start(&reply);
    News *news = news_create(NEWS_MESSAGE);
    if (run_and_replay(worker, order, &reply, &error)) {
        vec_each(note, &reply.notes)
            line_format(&news->text, ROLE_WARNING, "! %s  ", *note);
        news_add_line(news, &reply.summary);
        if (order->scrap)
            unlink(order->scrap);
    } else {
        news_add_error(news, &error);
    }
    post(worker, news);
    post_vocabulary(worker);
    reply_free(&reply);
    error_clear(&error);
    order_free(order);
    end(worker, true);
}

static void build_page(Worker *worker)
{
    Query query = {0};
    Error error = {0};
    News *news = news_create(NEWS_PAGE);
    query_assign(&query, &worker->watched);
    news->serial = worker->serial;
    worker->page_due = false;
    begin(worker, query.view->previews ? "Planning" : "Working", true);
    int64_t read_at = worker->desk.session->read_at;
    news->page = page_build(&worker->desk, &query, &error);
    if (read_at != worker->desk.session->read_at)
        post(worker, status_news(worker));
    if (!news->page)
        news_add_error(news, worker->progress.cancelled ? &(Error){.cause = (char *)"Cancelled."}
                                                        : &error);
    pthread_mutex_lock(&worker->lock);
    bool superseded = !news->page && (worker->page_due || worker->orders);
    worker->page_due |= news->page && news->page->unfinished;
    pthread_mutex_unlock(&worker->lock);
    if (superseded)
        news_free(news);
    else
        post(worker, news);
    query_free(&query);
    error_clear(&error);
    end(worker, false);
}

static void plan_headline_now(Worker *worker)
{
    Error error = {0};
    begin(worker, "Planning", true);
    const Plan *plan =
        live_plan(worker->desk.session, PLAN_DEFAULT_CYCLES, &worker->progress, &error);
    News *news = status_news(worker);
    if (plan)
        plan_headline(plan, &news->text);
    else if (!worker->progress.cancelled)
        news_add_error(news, &error);
    post(worker, news);
    error_clear(&error);
    end(worker, false);
    worker->headline_due = !plan && worker->page_due;
}

static void tick(Worker *worker)
{
    Session *session = worker->desk.session;
    int64_t seconds = (int64_t)worker->speed * TICK_MILLISECONDS / 1000;
    begin(worker, "Simulating", false);
    if (replay_is_playing(&worker->replay)) {
        News *news = news_create(NEWS_MESSAGE);
        replay_step(&worker->replay, session, &worker->progress, &news->text);
        post(worker, news);
    } else {
        session_advance(session, seconds, &worker->progress, NULL);
    }
    worker->next_tick =
        milliseconds_now() +
        (replay_is_playing(&worker->replay) ? REPLAY_MILLISECONDS : TICK_MILLISECONDS);
    end(worker, true);
}

// This is no task: it never waits, and the banner says how old the data is.
static void poll_pool(Worker *worker)
{
    pthread_mutex_unlock(&worker->lock);
    bool changed = live_poll(worker->desk.session);
    worker->next_tick = milliseconds_now() + POLL_MILLISECONDS;
    end(worker, changed);
}

// The clock holds while a plan may be on the screen, so that the plan stays true.
static bool clock_runs(const Worker *worker)
{
    const Session *session = worker->desk.session;
    return (session->live || ((worker->speed || replay_is_playing(&worker->replay)) &&
                              !session->staged.list.count)) &&
           !(worker->watched.view && worker->watched.view->previews);
}

// While a simulated pool stands still, the run that `why` needs is made before it is asked for.
static void look_ahead(Worker *worker)
{
    worker->looking_ahead = true;
    begin(worker, NULL, true);
    desk_inquiry(&worker->desk, PLAN_DEFAULT_CYCLES, NULL);
    end(worker, false);
    worker->looking_ahead = false;
    worker->look_due = worker->progress.cancelled;
}

static void free_page(Worker *worker)
{
    Page *page = worker->litter.at[--worker->litter.count];
    pthread_mutex_unlock(&worker->lock);
    page_free(page);
    pthread_mutex_lock(&worker->lock);
}

static void *work(void *context)
{
    Worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    load(worker);
    while (worker->desk.session && !worker->stopping) {
        struct timespec due = {worker->next_tick / 1000, worker->next_tick % 1000 * 1000000};
        if (worker->litter.count)
            free_page(worker);
        else if (worker->orders)
            run_order(worker);
        else if (worker->page_due && worker->watched.view)
            build_page(worker);
        else if (worker->headline_due && worker->desk.session->staged.list.count)
            plan_headline_now(worker);
        else if (worker->look_due && !clock_runs(worker) && !worker->desk.session->live)
            look_ahead(worker);
        else if (!clock_runs(worker))
            pthread_cond_wait(&worker->wake, &worker->lock);
        else if (milliseconds_now() < worker->next_tick)
            pthread_cond_clockwait(&worker->wake, &worker->lock, CLOCK_MONOTONIC, &due);
        else if (worker->desk.session->live)
            poll_pool(worker);
        else
            tick(worker);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

Worker *worker_start(const Source *source, int speed)
{
    Worker *worker = mem_zeroed(1, sizeof *worker);
    worker->source = *source;
    worker->speed = speed;
    worker->desk.progress = &worker->progress;
    worker->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->wake, NULL);
    if (worker->bell >= 0 && pthread_create(&worker->thread, NULL, work, worker) == 0)
        return worker;
    free(worker);
    return NULL;
}

// Ends a change to what the thread should do, which was made under the lock.
static void notify(Worker *worker, bool cancel)
{
    if (cancel && (worker->task.label || worker->looking_ahead))
        worker->progress.cancelled = true;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->lock);
}

void worker_stop(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    notify(worker, true);
    pthread_join(worker->thread, NULL);
    for (News *news; (news = worker_take_news(worker));)
        news_free(news);
    for (Order *order; (order = worker->orders); order_free(order))
        worker->orders = order->next;
    vec_each(page, &worker->litter)
        page_free(*page);
    vec_free(&worker->litter);
    query_free(&worker->watched);
    replay_free(&worker->replay);
    desk_close(&worker->desk);
    close(worker->bell);
    free(worker);
}

int worker_descriptor(const Worker *worker)
{
    return worker->bell;
}

News *worker_take_news(Worker *worker)
{
    eventfd_read(worker->bell, &(eventfd_t){0});
    pthread_mutex_lock(&worker->lock);
    News *news = worker->news;
    if (news)
        worker->news = news->next;
    pthread_mutex_unlock(&worker->lock);
    return news;
}

Task worker_task(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    Task task = worker->task;
    pthread_mutex_unlock(&worker->lock);
    task.percent = worker->progress.percent;
    return task;
}

void worker_order(Worker *worker, const Command *command, const Query *query, const char *scrap)
{
    Order *order = mem_zeroed(1, sizeof *order);
    order->command = command;
    query_assign(&order->query, query);
    order->scrap = scrap ? arena_string(&order->query.strings, scrap) : NULL;
    pthread_mutex_lock(&worker->lock);
    Order **last = &worker->orders;
    while (*last)
        last = &(*last)->next;
    *last = order;
    notify(worker, worker->yields);
}

uint64_t worker_watch(Worker *worker, const Query *query)
{
    pthread_mutex_lock(&worker->lock);
    query_assign(&worker->watched, query);
    worker->page_due = true;
    uint64_t serial = ++worker->serial;
    bool awaits_it = worker->looking_ahead && query->view == &why_view &&
                     query_cycles(query) == PLAN_DEFAULT_CYCLES;
    if (awaits_it)
        worker->task = (Task){"Planning", .since = milliseconds_now()};
    notify(worker, worker->yields && !awaits_it);
    return serial;
}

void worker_discard(Worker *worker, Page *page)
{
    pthread_mutex_lock(&worker->lock);
    vec_push(&worker->litter, page);
    notify(worker, false);
}

void worker_set_speed(Worker *worker, int speed)
{
    pthread_mutex_lock(&worker->lock);
    worker->speed = speed;
    notify(worker, worker->looking_ahead);
}

void worker_cancel(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    notify(worker, true);
}
