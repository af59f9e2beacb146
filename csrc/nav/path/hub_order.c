#include "nav/path/hub_order.h"

#include "base/random.h"

enum {
    SAMPLES_A_CORNER = 16,
    MOST_SAMPLES = 1 << 18,
    RESAMPLE_RATIO = 3, // of samples to those still uncovered
};

static int64_t wanted_samples(const ProwlHubOrder *order) {
    int64_t wanted = (int64_t)SAMPLES_A_CORNER * order->corners.count;
    return wanted < MOST_SAMPLES ? wanted : (int64_t)MOST_SAMPLES;
}

static void restart_sampling(ProwlHubOrder *order) {
    for (int32_t i = 0; i < order->corners.count; i++) {
        ProwlCandidate *candidate = &order->candidates[order->corners.items[i]];
        *candidate = (ProwlCandidate){.last_sample = PROWL_NONE, .is_hub = candidate->is_hub};
    }
    order->samples.count = order->trees = 0;
    order->uncovered = 0;
    order->is_sampling = true;
}

bool prowl_hub_order_begin(ProwlHubOrder *order, const ProwlCorners *corners) {
    ProwlRandom random = {0};
    order->candidates =
        (ProwlCandidate *)prowl_allocate_zeroed((size_t)corners->kinds.count, sizeof *order->candidates);
    if (!order->candidates) return false;
    for (int32_t vertex = 0; vertex < corners->kinds.count; vertex++) {
        if (corners->kinds.items[vertex] == PROWL_NO_CORNER) continue;
        if (!prowl_array_push(&order->corners, vertex)) return false;
        int32_t *other = &order->corners.items[prowl_random_index(&random, order->corners.count)];
        prowl_array_last(&order->corners) = *other;
        *other = vertex;
    }
    restart_sampling(order);
    order->next_to_cover = PROWL_NONE;
    // The last tree may take the samples past their number by one for each corner.
    return prowl_array_reserve(&order->samples, wanted_samples(order) + order->corners.count);
}

bool prowl_hub_order_add_sample(ProwlHubOrder *order, const ProwlHubTree *tree) {
    int32_t first = order->samples.count;
    if (!prowl_array_resize(&order->samples, (int64_t)first + tree->count)) return false;
    ProwlSample *samples = order->samples.items;
    for (int32_t i = 0; i < tree->count; i++) {
        ProwlLabelNode branch = tree->items[i];
        ProwlCandidate *candidate = &order->candidates[branch.vertex];
        int32_t parent = i > 0 ? first + branch.parent : PROWL_NONE;
        samples[first + i] = (ProwlSample){branch.vertex,
                                           parent,
                                           PROWL_NONE,
                                           i > 0 ? samples[parent].first_child : PROWL_NONE,
                                           candidate->last_sample,
                                           1,
                                           (unsigned)order->trees % PROWL_TALLIES};
        candidate->last_sample = first + i;
        if (i > 0) samples[parent].first_child = first + i;
    }
    for (int32_t i = order->samples.count - 1; i >= first; i--) {
        if (i > first) samples[samples[i].parent].paths += samples[i].paths;
        order->candidates[samples[i].vertex].paths[samples[i].tally] += samples[i].paths;
    }
    order->uncovered += tree->count;
    order->trees++;
    return true;
}

// The largest tally counts for little, since a corner near one tree's root lies on nearly all of that tree's paths.
static double priority(const ProwlCandidate *candidate) {
    double sum = 0;
    double largest = 0;
    for (int tally = 0; tally < PROWL_TALLIES; tally++) {
        sum += candidate->paths[tally];
        largest = prowl_max(largest, candidate->paths[tally]);
    }
    return -(sum - 0.9 * largest);
}

// Takes the paths through one sample out of its tree.
static bool cover(ProwlHubOrder *order, int32_t sample) {
    ProwlSample *samples = order->samples.items;
    int32_t paths = (int32_t)samples[sample].paths;
    int32_t tally = (int32_t)samples[sample].tally;
    if (paths == 0) return true;
    order->uncovered -= paths;
    for (int32_t above = samples[sample].parent; above != PROWL_NONE; above = samples[above].parent) {
        samples[above].paths -= paths;
        order->candidates[samples[above].vertex].paths[tally] -= paths;
    }
    if (!prowl_array_reserve(&order->stack, paths)) return false;
    order->stack.items[0] = sample;
    for (int32_t waiting = 1; waiting > 0;) {
        ProwlSample *covered = &samples[order->stack.items[--waiting]];
        order->candidates[covered->vertex].paths[tally] -= covered->paths;
        covered->paths = 0;
        for (int32_t child = covered->first_child; child != PROWL_NONE; child = samples[child].sibling) {
            if (samples[child].paths > 0) order->stack.items[waiting++] = child;
        }
    }
    return true;
}

static bool has_sampled_all(const ProwlHubOrder *order) { return order->trees >= order->corners.count - order->hubs; }

static bool queue_candidates(ProwlHubOrder *order) {
    order->queue.count = 0;
    for (int32_t i = 0; i < order->corners.count; i++) {
        const ProwlCandidate *candidate = &order->candidates[order->corners.items[i]];
        if (!candidate->is_hub && !prowl_heap_push(&order->queue, priority(candidate), order->corners.items[i]))
            return false;
    }
    // A sample of every corner stays exact to the end.
    if (has_sampled_all(order)) order->uncovered = INT64_MAX / (2 * (int64_t)RESAMPLE_RATIO);
    order->is_sampling = false;
    return true;
}

// Between samplings priorities only fall, so one that is still as it was queued is the best.
static bool choose_hub(ProwlHubOrder *order, int32_t *vertex) {
    for (;;) {
        ProwlHeapEntry top = prowl_heap_pop(&order->queue);
        double present = priority(&order->candidates[top.item]);
        *vertex = top.item;
        if (present == top.key) break;
        if (!prowl_heap_push(&order->queue, present, top.item)) return false;
    }
    order->candidates[*vertex].is_hub = true;
    order->next_to_cover = order->candidates[*vertex].last_sample;
    order->hubs++;
    return true;
}

bool prowl_hub_order_next(ProwlHubOrder *order, int32_t *vertex, int64_t *work) {
    *vertex = PROWL_NONE;
    if (order->hubs == order->corners.count) return true;
    if (order->next_to_cover != PROWL_NONE) {
        int32_t sample = order->next_to_cover;
        order->next_to_cover = order->samples.items[sample].next_of_vertex;
        *work += order->samples.items[sample].paths / 8;
        return cover(order, sample);
    }
    if (!order->is_sampling && order->uncovered * RESAMPLE_RATIO < order->samples.count) restart_sampling(order);
    if (order->is_sampling) {
        bool has_enough = order->samples.count >= wanted_samples(order) || has_sampled_all(order);
        if (has_enough) return queue_candidates(order) && choose_hub(order, vertex);
        do {
            *vertex = order->corners.items[order->next_root];
            order->next_root = (order->next_root + 1) % order->corners.count;
        } while (order->candidates[*vertex].is_hub);
        return true;
    }
    return choose_hub(order, vertex);
}

size_t prowl_hub_order_bytes(const ProwlHubOrder *order) {
    return prowl_array_bytes(&order->samples) + prowl_array_bytes(&order->queue) +
           (size_t)order->corners.count * sizeof(ProwlCandidate);
}

void prowl_hub_order_free(ProwlHubOrder *order) {
    prowl_array_free(&order->corners);
    prowl_free(order->candidates);
    prowl_array_free(&order->samples);
    prowl_array_free(&order->queue);
    prowl_array_free(&order->stack);
    *order = (ProwlHubOrder){0};
}
