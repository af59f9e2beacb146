#include "grid/queue.h"

enum { BUCKETS = PROWL_QUEUE_BUCKETS, WORDS = BUCKETS / 64 };

void prowl_queue_free(ProwlGridQueue *queue) {
    prowl_array_free(&queue->near_heap);
    prowl_array_free(&queue->far_heap);
    prowl_array_free(&queue->links);
}

size_t prowl_queue_bytes(const ProwlGridQueue *queue) {
    return prowl_array_bytes(&queue->near_heap) + prowl_array_bytes(&queue->far_heap) +
           prowl_array_bytes(&queue->links);
}

void prowl_queue_reset(ProwlGridQueue *queue, double spread) {
    queue->count = queue->near_heap.count = queue->far_heap.count = queue->links.count = queue->spare_link = 0;
    queue->scale = BUCKETS / spread;
    queue->current = 0;
    memset(queue->filled, 0, sizeof queue->filled);
    memset(queue->heads, 0, sizeof queue->heads);
}

// INT64_MAX where there is none, here and below.
static int64_t first_in_ring(const ProwlGridQueue *queue) {
    int64_t word_start = queue->current - queue->current % 64;
    uint64_t wanted = UINT64_MAX << queue->current % 64;
    for (int i = 0; i <= WORDS; i++, word_start += 64, wanted = UINT64_MAX) {
        uint64_t filled = queue->filled[(uint64_t)word_start / 64 % WORDS] & wanted;
        if (filled) return word_start + __builtin_ctzll(filled);
    }
    return INT64_MAX;
}

static int64_t first_beyond(const ProwlGridQueue *queue) {
    if (queue->far_heap.count == 0) return INT64_MAX;
    double f = 0;
    memcpy(&f, &queue->far_heap.items[0].key, sizeof f);
    return prowl_queue_bucket(queue, f);
}

bool prowl_queue_advance(ProwlGridQueue *queue) {
    int64_t in_ring = first_in_ring(queue);
    int64_t beyond = first_beyond(queue);
    queue->current = in_ring < beyond ? in_ring : beyond;
    PROWL_ASSERT(queue->near_heap.count == 0 && queue->current < INT64_MAX);
    for (; beyond == queue->current; beyond = first_beyond(queue)) {
        if (!prowl_queue_heap_push(&queue->near_heap, queue->far_heap.items[0])) return false;
        prowl_queue_heap_drop(&queue->far_heap);
    }
    uint32_t slot = (uint32_t)queue->current % BUCKETS;
    queue->filled[slot / 64] &= ~((uint64_t)1 << slot % 64);
    for (int32_t number = queue->heads[slot]; number; number = queue->heads[slot]) {
        ProwlQueueLink *link = &queue->links.items[number - 1];
        if (!prowl_queue_heap_push(&queue->near_heap, link->entry)) return false;
        queue->heads[slot] = link->next;
        link->next = queue->spare_link;
        queue->spare_link = number;
    }
    return true;
}
