#include "core/base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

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

void parallel_each(size_t count, void (*task)(void *context, size_t index), void *context)
{
    Work work = {count, task, context, 0};
    pthread_t thread;
    bool threaded = count > 1 && pthread_create(&thread, NULL, take_tasks, &work) == 0;
    take_tasks(&work);
    if (threaded)
        pthread_join(thread, NULL);
}
