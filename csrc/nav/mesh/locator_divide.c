// Dividing the entries of a spatial index between its nodes.
#include "base/random.h"
#include "nav/mesh/locator.h"

#include <string.h>

static inline float middle(const ProwlEntry *entry, int axis) { return entry->min[axis] + entry->max[axis]; }

static int widest_axis(const ProwlEntry *entries, int32_t count) {
    float least[3] = {INFINITY, INFINITY, INFINITY}, most[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int32_t i = 0, stride = count / 64 + 1; i < count; i += stride) {
        for (int axis = 0; axis < 3; axis++) {
            least[axis] = prowl_lesser(least[axis], middle(&entries[i], axis));
            most[axis] = prowl_greater(most[axis], middle(&entries[i], axis));
        }
    }
    int widest = most[1] - least[1] > most[0] - least[0];
    return most[2] - least[2] > most[widest] - least[widest] ? 2 : widest;
}

// Moves the entries that lie below a limit to the front of a range, and gives where the others start. It has no branch
// to mispredict.
static int32_t gather_below(ProwlEntry *entries, int32_t first, int32_t last, int axis, float limit) {
    for (int32_t i = first; i <= last; i++) {
        ProwlEntry held = entries[i];
        int is_below = middle(&entries[i], axis) < limit;
        entries[i] = entries[first];
        entries[first] = held;
        first += is_below;
    }
    return first;
}

// A value that about as many entries of a range lie below as come before `wanted`.
static float pick_pivot(const ProwlEntry *entries, int32_t first, int32_t last, int32_t wanted, int axis,
                        ProwlRandom *random) {
    float sample[15];
    int32_t count = last - first + 1;
    int size = count > 128 ? PROWL_COUNT(sample) : count > 24 ? 5 : 1;
    for (int i = 0; i < size; i++) {
        sample[i] = middle(&entries[first + prowl_random_index(random, count)], axis);
        for (int k = i; k > 0; k--) {
            float least = prowl_lesser(sample[k - 1], sample[k]);
            sample[k] = prowl_greater(sample[k - 1], sample[k]);
            sample[k - 1] = least;
        }
    }
    return sample[(int64_t)(wanted - first) * size / count];
}

enum { FEW = 16 };

// Counts the entries that come before each.
static void sort_few(ProwlEntry *entries, int32_t count, int axis) {
    ProwlEntry held[FEW];
    float keys[FEW];
    for (int i = 0; i < FEW; i++) keys[i] = i < count ? middle(&entries[i], axis) : INFINITY;
    memcpy(held, entries, (size_t)count * sizeof *entries);
    for (int i = 0; i < count; i++) {
        int rank = 0;
        for (int k = 0; k < FEW; k++) rank += (keys[k] < keys[i]) | ((keys[k] == keys[i]) & (k < i));
        entries[rank] = held[i];
    }
}

void prowl_divide_entries(ProwlEntry *entries, int32_t count, int32_t wanted) {
    PROWL_ASSERT(wanted > 0 && wanted < count);
    int axis = widest_axis(entries, count);
    if (count <= FEW) {
        sort_few(entries, count, axis);
        return;
    }
    ProwlRandom random = {(uint64_t)count};
    for (int32_t first = 0, last = count - 1; first < last;) {
        float pivot = pick_pivot(entries, first, last, wanted, axis, &random);
        int32_t below = gather_below(entries, first, last, axis, pivot);
        // Nothing is below the least, so then its equals go first.
        if (below == first) {
            first = gather_below(entries, first, last, axis, nextafterf(pivot, INFINITY));
            if (first >= wanted) return;
        } else if (below <= wanted) {
            first = below == wanted ? last : below;
        } else {
            last = below - 1;
        }
    }
}
