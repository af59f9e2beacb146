// The open set: a binary heap ordered by F and then by a rank, which no two entries with one F share.
// The order of expansion is therefore fixed by the entries alone. There is no decrease-key: stale entries are skipped.
#ifndef PROWL_GRID_QUEUE_H
#define PROWL_GRID_QUEUE_H

#include "base/array.h"

#include <string.h>

typedef struct {
    uint64_t key; // the bits of F, which is not negative, and so orders as they do
    uint64_t rank;
} ProwlQueueEntry;

typedef PROWL_ARRAY(ProwlQueueEntry) ProwlGridQueue;

// How a stretch of searching ended.
typedef enum { PROWL_RUN_REACHED, PROWL_RUN_PAUSED, PROWL_RUN_EXHAUSTED, PROWL_RUN_NO_MEMORY } ProwlRunOutcome;

static inline bool prowl_queue_precedes(ProwlQueueEntry a, ProwlQueueEntry b) {
    return a.key < b.key + (a.rank < b.rank);
}

static inline void prowl_queue_raise(ProwlQueueEntry *entries, size_t hole, ProwlQueueEntry entry) {
    for (size_t parent = (hole - 1) / 2; hole > 0 && prowl_queue_precedes(entry, entries[parent]);
         parent = (hole - 1) / 2) {
        entries[hole] = entries[parent];
        hole = parent;
    }
    entries[hole] = entry;
}

// False when memory runs out.
static inline bool prowl_queue_push(ProwlGridQueue *queue, double f, uint64_t rank) {
    if (!prowl_array_reserve(queue, (int64_t)queue->count + 1)) return false;
    ProwlQueueEntry entry = {.rank = rank};
    memcpy(&entry.key, &f, sizeof f);
    prowl_queue_raise(queue->items, (size_t)queue->count++, entry);
    return true;
}

// Gives the first entry's rank. The queue must not be empty.
static inline uint64_t prowl_queue_pop(ProwlGridQueue *queue) {
    ProwlQueueEntry *entries = queue->items;
    uint64_t rank = entries[0].rank;
    size_t count = (size_t)--queue->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += prowl_queue_precedes(entries[child + 1], entries[child]); // the last entry may serve as a child
        entries[hole] = entries[child];
        hole = child;
    }
    prowl_queue_raise(entries, hole, entries[count]);
    return rank;
}

#endif
