// A pool of threads that share out a loop, and a worker that runs one task in the background.
// In a build with -DPROWL_NO_THREADS, or where the system refuses a thread, the caller does the work itself.
#ifndef PROWL_BASE_THREADS_H
#define PROWL_BASE_THREADS_H

#include <stdbool.h>
#include <stdint.h>

enum { PROWL_MAX_THREADS = 64 };

typedef struct ProwlPool ProwlPool;

// Handles items `first` to `last` - 1. `thread` is below the pool's size, and no two calls hold it at once.
typedef void ProwlLoopBody(void *context, int32_t first, int32_t last, int thread);

// `threads` counts the caller. NULL when memory runs out.
ProwlPool *prowl_pool_create(int threads);
void prowl_pool_destroy(ProwlPool *pool);
// A NULL pool is the caller alone, here and below.
int prowl_pool_size(const ProwlPool *pool);
// Runs `body` over `count` items in batches of `batch`, and returns when all are done. It allocates nothing.
void prowl_pool_run(ProwlPool *pool, int32_t count, int32_t batch, ProwlLoopBody *body, void *context);

typedef struct ProwlWorker ProwlWorker;
typedef void ProwlTask(void *context);

// NULL when memory runs out.
ProwlWorker *prowl_worker_create(void);
// Waits for the running task. Takes NULL.
void prowl_worker_destroy(ProwlWorker *worker);
// Without a thread, starting a task runs it to its end.
bool prowl_worker_has_thread(const ProwlWorker *worker);
// The worker must be idle.
void prowl_worker_start(ProwlWorker *worker, ProwlTask *task, void *context);
// Once this is true, everything that the task wrote may be read.
bool prowl_worker_is_idle(ProwlWorker *worker);
void prowl_worker_wait(ProwlWorker *worker);

#endif
