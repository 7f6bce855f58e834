#include "core/base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_THREADS = 6 };

typedef struct {
    size_t count;
    void (*task)(void *context, size_t index);
    void *context;
    atomic_size_t next;
} Work;

static void *take_tasks(void *context)
{
    Work *work = context;
    for (size_t index; (index = work->next++) < work->count;)
        work->task(work->context, index);
    return NULL;
}

static void share(Work *work, size_t width)
{
    pthread_t threads[MOST_THREADS - 1];
    size_t started = 0;
    while (started + 1 < work->count && started + 1 < width &&
           pthread_create(&threads[started], NULL, take_tasks, work) == 0)
        started++;
    take_tasks(work);
    while (started)
        pthread_join(threads[--started], NULL);
}

void parallel_each(size_t count, void (*task)(void *context, size_t index), void *context)
{
    share(&(Work){count, task, context, 0}, 2);
}

void parallel_each_waiting(size_t count, void (*task)(void *context, size_t index), void *context)
{
    share(&(Work){count, task, context, 0}, MOST_THREADS);
}
