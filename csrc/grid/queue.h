// The open set, ordered by F and then by a rank, which no two entries with one F share. The order of expansion is
// therefore fixed by the entries alone. There is no decrease-key: the caller skips stale entries.
// F rises slowly in a search, so entries wait unsorted in a ring of narrow buckets. Only the current bucket is a heap,
// with a second heap for whatever lies beyond the ring.
#ifndef PROWL_GRID_QUEUE_H
#define PROWL_GRID_QUEUE_H

#include "base/array.h"

#include <string.h>

enum { PROWL_QUEUE_BUCKETS = 256 };

typedef struct {
    uint64_t key; // the bits of F, which is not negative, and so orders as they do
    uint64_t rank;
} ProwlQueueEntry;

typedef PROWL_ARRAY(ProwlQueueEntry) ProwlQueueHeap;

// Links count from 1, and 0 ends a list.
typedef struct {
    ProwlQueueEntry entry;
    int32_t next;
} ProwlQueueLink;

// A zeroed queue is empty.
typedef struct {
    int32_t count;
    double scale;    // buckets to a unit of F
    int64_t current; // entries of this bucket and before are in the near heap
    ProwlQueueHeap near_heap, far_heap;
    PROWL_ARRAY(ProwlQueueLink) links;
    int32_t spare_link;
    uint64_t filled[PROWL_QUEUE_BUCKETS / 64]; // which buckets have a list
    int32_t heads[PROWL_QUEUE_BUCKETS];
} ProwlGridQueue;

// How a stretch of searching ended.
typedef enum { PROWL_RUN_REACHED, PROWL_RUN_PAUSED, PROWL_RUN_EXHAUSTED, PROWL_RUN_NO_MEMORY } ProwlRunOutcome;

void prowl_queue_free(ProwlGridQueue *queue);
size_t prowl_queue_bytes(const ProwlGridQueue *queue);
// Empties the queue. `spread` is how far above the lowest F most entries will lie; it affects only speed.
void prowl_queue_reset(ProwlGridQueue *queue, double spread);
// Moves on to the next bucket that has entries. False when memory runs out, here and below.
bool prowl_queue_advance(ProwlGridQueue *queue);

static inline bool prowl_queue_precedes(ProwlQueueEntry a, ProwlQueueEntry b) {
    return a.key < b.key + (a.rank < b.rank);
}

static inline void prowl_queue_heap_raise(ProwlQueueEntry *entries, size_t hole, ProwlQueueEntry entry) {
    for (; hole > 0 && prowl_queue_precedes(entry, entries[(hole - 1) / 2]); hole = (hole - 1) / 2) {
        entries[hole] = entries[(hole - 1) / 2];
    }
    entries[hole] = entry;
}

static inline bool prowl_queue_heap_push(ProwlQueueHeap *heap, ProwlQueueEntry entry) {
    if (!prowl_array_reserve(heap, (int64_t)heap->count + 1)) return false;
    prowl_queue_heap_raise(heap->items, (size_t)heap->count++, entry);
    return true;
}

static inline void prowl_queue_heap_drop(ProwlQueueHeap *heap) {
    PROWL_ASSERT(heap->count > 0);
    ProwlQueueEntry *entries = heap->items;
    size_t count = (size_t)--heap->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += prowl_queue_precedes(entries[child + 1], entries[child]); // the last entry may serve as a child
        entries[hole] = entries[child];
        hole = child;
    }
    prowl_queue_heap_raise(entries, hole, entries[count]);
}

static inline int64_t prowl_queue_bucket(const ProwlGridQueue *queue, double f) {
    return (int64_t)(f * queue->scale < 1e18 ? f * queue->scale : 1e18);
}

static inline bool prowl_queue_push(ProwlGridQueue *queue, double f, uint64_t rank) {
    PROWL_ASSERT(f >= 0);
    ProwlQueueEntry entry = {.rank = rank};
    memcpy(&entry.key, &f, sizeof f);
    int64_t bucket = prowl_queue_bucket(queue, f);
    queue->count++;
    if (bucket <= queue->current) return prowl_queue_heap_push(&queue->near_heap, entry);
    if (bucket - queue->current >= PROWL_QUEUE_BUCKETS) return prowl_queue_heap_push(&queue->far_heap, entry);
    int32_t link = queue->spare_link;
    if (link) {
        queue->spare_link = queue->links.items[link - 1].next;
    } else {
        link = queue->links.count + 1;
        if (!prowl_array_resize(&queue->links, link)) return false;
    }
    uint32_t slot = (uint32_t)bucket % PROWL_QUEUE_BUCKETS;
    queue->links.items[link - 1] = (ProwlQueueLink){entry, queue->heads[slot]};
    queue->heads[slot] = link;
    queue->filled[slot / 64] |= (uint64_t)1 << slot % 64;
    return true;
}

// Gives the first entry's rank. The queue must not be empty.
static inline bool prowl_queue_peek(ProwlGridQueue *queue, uint64_t *rank) {
    PROWL_ASSERT(queue->count > 0);
    if (queue->near_heap.count == 0 && !prowl_queue_advance(queue)) return false;
    *rank = queue->near_heap.items[0].rank;
    return true;
}

// Removes the entry that was just peeked at.
static inline void prowl_queue_drop(ProwlGridQueue *queue) {
    queue->count--;
    prowl_queue_heap_drop(&queue->near_heap);
}

#endif
