#include "base/threads.h"

#include "base/invariant.h"
#include "base/memory.h"
#include "base/system_threads.h"

// Waking a sleeping thread takes longer than a short phase of an update, so both sides poll briefly before they sleep.
enum { POLLS_BEFORE_SLEEP = 100000 };

struct ProwlWorker {
    Thread thread;
    bool has_thread, closing;
    Monitor monitor;
    bool busy; // atomic, through the compiler's builtins, which C and C++ spell alike
    ProwlTask *task;
    void *context;
};

// Returns once `busy` is as wanted, or the worker is closing.
static void await_busy(ProwlWorker *worker, bool wanted) {
    for (int poll = 0; poll < POLLS_BEFORE_SLEEP; poll++) {
        if (__atomic_load_n(&worker->busy, __ATOMIC_SEQ_CST) == wanted) return;
    }
    monitor_enter(&worker->monitor);
    while (__atomic_load_n(&worker->busy, __ATOMIC_SEQ_CST) != wanted && !worker->closing)
        monitor_wait(&worker->monitor);
    monitor_leave(&worker->monitor);
}

static void announce_busy(ProwlWorker *worker, bool busy) {
    monitor_enter(&worker->monitor);
    __atomic_store_n(&worker->busy, busy, __ATOMIC_SEQ_CST);
    monitor_wake_all(&worker->monitor);
    monitor_leave(&worker->monitor);
}

static bool is_closing(ProwlWorker *worker) {
    monitor_enter(&worker->monitor);
    bool closing = worker->closing;
    monitor_leave(&worker->monitor);
    return closing;
}

static ThreadResult THREAD_CALL serve(void *argument) {
    ProwlWorker *worker = (ProwlWorker *)argument;
    for (await_busy(worker, true); !is_closing(worker); await_busy(worker, true)) {
        worker->task(worker->context);
        announce_busy(worker, false);
    }
    return 0;
}

ProwlWorker *prowl_worker_create(void) {
    ProwlWorker *worker = (ProwlWorker *)prowl_allocate_zeroed(1, sizeof *worker);
    if (!worker || !monitor_create(&worker->monitor)) {
        prowl_free(worker);
        return NULL;
    }
    worker->has_thread = thread_start(&worker->thread, serve, worker);
    return worker;
}

void prowl_worker_destroy(ProwlWorker *worker) {
    if (!worker) return;
    prowl_worker_wait(worker);
    monitor_enter(&worker->monitor);
    worker->closing = true;
    monitor_wake_all(&worker->monitor);
    monitor_leave(&worker->monitor);
    if (worker->has_thread) thread_join(worker->thread);
    monitor_destroy(&worker->monitor);
    prowl_free(worker);
}

bool prowl_worker_has_thread(const ProwlWorker *worker) { return worker->has_thread; }

void prowl_worker_start(ProwlWorker *worker, ProwlTask *task, void *context) {
    PROWL_ASSERT(prowl_worker_is_idle(worker));
    if (!worker->has_thread) {
        task(context);
        return;
    }
    worker->task = task;
    worker->context = context;
    announce_busy(worker, true);
}

bool prowl_worker_is_idle(ProwlWorker *worker) { return !__atomic_load_n(&worker->busy, __ATOMIC_SEQ_CST); }

void prowl_worker_wait(ProwlWorker *worker) { await_busy(worker, false); }

typedef struct {
    ProwlPool *pool;
    ProwlWorker *worker; // NULL for the caller
    int thread;
} PoolThread;

struct ProwlPool {
    int size;
    PoolThread threads[PROWL_MAX_THREADS];
    int32_t count, batch;
    int next_batch; // atomic
    ProwlLoopBody *body;
    void *context;
};

ProwlPool *prowl_pool_create(int threads) {
    ProwlPool *pool = (ProwlPool *)prowl_allocate_zeroed(1, sizeof *pool);
    if (!pool) return NULL;
    pool->threads[0] = (PoolThread){pool, NULL, 0};
    for (pool->size = 1; pool->size < threads && pool->size < PROWL_MAX_THREADS; pool->size++) {
        pool->threads[pool->size] = (PoolThread){pool, prowl_worker_create(), pool->size};
        if (!pool->threads[pool->size].worker) {
            prowl_pool_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void prowl_pool_destroy(ProwlPool *pool) {
    for (int thread = 1; thread < prowl_pool_size(pool); thread++) prowl_worker_destroy(pool->threads[thread].worker);
    prowl_free(pool);
}

int prowl_pool_size(const ProwlPool *pool) { return pool ? pool->size : 1; }

static void take_batches(void *context) {
    const PoolThread *self = (const PoolThread *)context;
    ProwlPool *pool = self->pool;
    for (;;) {
        int64_t first = (int64_t)__atomic_fetch_add(&pool->next_batch, 1, __ATOMIC_SEQ_CST) * pool->batch;
        if (first >= pool->count) return;
        int64_t last = first + pool->batch < pool->count ? first + pool->batch : pool->count;
        pool->body(pool->context, (int32_t)first, (int32_t)last, self->thread);
    }
}

void prowl_pool_run(ProwlPool *pool, int32_t count, int32_t batch, ProwlLoopBody *body, void *context) {
    PROWL_ASSERT(count >= 0 && batch > 0);
    if (prowl_pool_size(pool) == 1 || count <= batch) {
        if (count > 0) body(context, 0, count, 0);
        return;
    }
    pool->count = count;
    pool->batch = batch;
    pool->body = body;
    pool->context = context;
    __atomic_store_n(&pool->next_batch, 0, __ATOMIC_SEQ_CST);
    int32_t batches = (count - 1) / batch + 1;
    int threads = batches < pool->size ? (int)batches : pool->size;
    for (int thread = 1; thread < threads; thread++) {
        prowl_worker_start(pool->threads[thread].worker, take_batches, &pool->threads[thread]);
    }
    take_batches(&pool->threads[0]);
    for (int thread = 1; thread < threads; thread++) prowl_worker_wait(pool->threads[thread].worker);
}
