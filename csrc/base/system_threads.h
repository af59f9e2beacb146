// The least that threads.c needs from Windows, POSIX, or a platform without threads.
#ifndef PROWL_BASE_SYSTEM_THREADS_H
#define PROWL_BASE_SYSTEM_THREADS_H

#include <stdbool.h>
#include <stddef.h>

// A browser starts a thread only after the caller has gone back to its event loop, so waiting for one would hang.
#if defined(__EMSCRIPTEN__) && !defined(PROWL_NO_THREADS)
#define PROWL_NO_THREADS
#endif

#if defined(PROWL_NO_THREADS)

typedef int Thread;
typedef int Monitor;
typedef void *ThreadResult;
#define THREAD_CALL

static inline bool thread_start(Thread *thread, ThreadResult (*run)(void *), void *argument) {
    (void)thread, (void)run, (void)argument;
    return false;
}
static inline void thread_join(Thread thread) { (void)thread; }
static inline bool monitor_create(Monitor *monitor) { return monitor != NULL; }
static inline void monitor_destroy(Monitor *monitor) { (void)monitor; }
static inline void monitor_enter(Monitor *monitor) { (void)monitor; }
static inline void monitor_leave(Monitor *monitor) { (void)monitor; }
static inline void monitor_wait(Monitor *monitor) { (void)monitor; }
static inline void monitor_wake_all(Monitor *monitor) { (void)monitor; }

#elif defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

typedef HANDLE Thread;
typedef struct {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} Monitor;
typedef DWORD ThreadResult;
#define THREAD_CALL WINAPI

static inline bool thread_start(Thread *thread, LPTHREAD_START_ROUTINE run, void *argument) {
    *thread = CreateThread(NULL, 0, run, argument, 0, NULL);
    return *thread != NULL;
}
static inline void thread_join(Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
static inline bool monitor_create(Monitor *monitor) {
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->changed);
    return true;
}
static inline void monitor_destroy(Monitor *monitor) { (void)monitor; }
static inline void monitor_enter(Monitor *monitor) { AcquireSRWLockExclusive(&monitor->lock); }
static inline void monitor_leave(Monitor *monitor) { ReleaseSRWLockExclusive(&monitor->lock); }
static inline void monitor_wait(Monitor *monitor) {
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}
static inline void monitor_wake_all(Monitor *monitor) { WakeAllConditionVariable(&monitor->changed); }

#else

#include <pthread.h>

typedef pthread_t Thread;
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Monitor;
typedef void *ThreadResult;
#define THREAD_CALL

static inline bool thread_start(Thread *thread, ThreadResult (*run)(void *), void *argument) {
    return pthread_create(thread, NULL, run, argument) == 0;
}
static inline void thread_join(Thread thread) { pthread_join(thread, NULL); }
static inline bool monitor_create(Monitor *monitor) {
    if (pthread_mutex_init(&monitor->lock, NULL) != 0) return false;
    if (pthread_cond_init(&monitor->changed, NULL) == 0) return true;
    pthread_mutex_destroy(&monitor->lock);
    return false;
}
static inline void monitor_destroy(Monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}
static inline void monitor_enter(Monitor *monitor) { pthread_mutex_lock(&monitor->lock); }
static inline void monitor_leave(Monitor *monitor) { pthread_mutex_unlock(&monitor->lock); }
static inline void monitor_wait(Monitor *monitor) { pthread_cond_wait(&monitor->changed, &monitor->lock); }
static inline void monitor_wake_all(Monitor *monitor) { pthread_cond_broadcast(&monitor->changed); }

#endif
#endif
