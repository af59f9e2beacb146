// Building and changing the spatial index.
#include "nav/mesh/locator.h"

#include "base/random.h"

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }

static float round_down(double value) { return (float)(value - fabs(value) * 0x1p-22); }
static float round_up(double value) { return (float)(value + fabs(value) * 0x1p-22); }

ProwlEntry prowl_locator_entry(const ProwlLocator *locator, int32_t item, ProwlBounds bounds, double low, double high) {
    ProwlPoint origin = locator->origin;
    return (ProwlEntry){
        {round_down(bounds.min.x - origin.x), round_down(bounds.min.y - origin.y), round_down(low - origin.height)},
        {round_up(bounds.max.x - origin.x), round_up(bounds.max.y - origin.y), round_up(high - origin.height)},
        item};
}

static ProwlEntry empty_entry(int32_t item) {
    return (ProwlEntry){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, item};
}

static inline void include(ProwlEntry *box, const ProwlEntry *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = lesser(other->min[axis], box->min[axis]);
        box->max[axis] = greater(other->max[axis], box->max[axis]);
    }
}

static inline ProwlEntry entry_at(const ProwlLocatorNode *node, int slot) {
    return (ProwlEntry){{node->min[0][slot], node->min[1][slot], node->min[2][slot]},
                        {node->max[0][slot], node->max[1][slot], node->max[2][slot]},
                        node->child[slot]};
}

static inline void set_entry(ProwlLocatorNode *node, int slot, ProwlEntry entry) {
    for (int axis = 0; axis < 3; axis++) {
        node->min[axis][slot] = entry.min[axis];
        node->max[axis][slot] = entry.max[axis];
    }
    node->child[slot] = entry.item;
}

// Empty slots change nothing, so there is no need to count.
static ProwlEntry entry_around(const ProwlLocator *locator, int32_t number) {
    const ProwlLocatorNode *node = &locator->nodes.items[number];
    ProwlEntry box = {.item = number};
    for (int axis = 0; axis < 3; axis++) {
        float min[4], max[4];
        for (int slot = 0; slot < 4; slot++) {
            min[slot] = lesser(node->min[axis][slot], node->min[axis][slot + 4]);
            max[slot] = greater(node->max[axis][slot], node->max[axis][slot + 4]);
        }
        box.min[axis] = lesser(lesser(min[0], min[1]), lesser(min[2], min[3]));
        box.max[axis] = greater(greater(max[0], max[1]), greater(max[2], max[3]));
    }
    return box;
}

static inline bool is_same_box(ProwlEntry a, ProwlEntry b) {
    bool is_same = true;
    for (int axis = 0; axis < 3; axis++) is_same &= a.min[axis] == b.min[axis] && a.max[axis] == b.max[axis];
    return is_same;
}

static void empty_node(ProwlLocatorNode *node) {
    node->count = 0;
    for (int slot = 0; slot < PROWL_BRANCHES; slot++) set_entry(node, slot, empty_entry(PROWL_NONE));
}

// Room was reserved.
static int32_t new_node(ProwlLocator *locator, int level) {
    int32_t number = locator->free_count > 0 ? locator->first_free : locator->nodes.count++;
    PROWL_ASSERT(locator->nodes.count <= locator->nodes.capacity);
    ProwlLocatorNode *node = &locator->nodes.items[number];
    if (locator->free_count > 0) {
        locator->first_free = node->parent;
        locator->free_count--;
    }
    node->parent = PROWL_NONE;
    node->level = (int16_t)level;
    empty_node(node);
    return number;
}

static void adopt(ProwlLocator *locator, int32_t number, ProwlEntry entry) {
    ProwlLocatorNode *node = &locator->nodes.items[number];
    PROWL_ASSERT(node->count < PROWL_BRANCHES && (node->level > 0 || entry.item < locator->homes.count));
    set_entry(node, node->count++, entry);
    *(node->level == 0 ? &locator->homes.items[entry.item] : &locator->nodes.items[entry.item].parent) = number;
}

static inline float middle(const ProwlEntry *entry, int axis) { return entry->min[axis] + entry->max[axis]; }

static int widest_axis(const ProwlEntry *entries, int32_t count) {
    int widest = 0;
    float widest_spread = 0;
    int32_t stride = count / 256 + 1;
    for (int axis = 0; axis < 3; axis++) {
        float least = INFINITY, most = -INFINITY;
        for (int32_t i = 0; i < count; i += stride) {
            float value = middle(&entries[i], axis);
            least = lesser(value, least);
            most = greater(value, most);
        }
        if (most - least <= widest_spread) continue;
        widest_spread = most - least;
        widest = axis;
    }
    return widest;
}

// Puts first the `wanted` entries that lie lowest along the axis on which they spread most.
static void divide(ProwlEntry *entries, int32_t count, int32_t wanted) {
    int axis = widest_axis(entries, count);
    ProwlRandom random = {(uint64_t)count};
    for (int32_t first = 0, last = count - 1; first < last;) {
        float pivot = middle(&entries[first + prowl_random_index(&random, last - first + 1)], axis);
        int32_t low = first, high = last;
        while (low <= high) {
            while (middle(&entries[low], axis) < pivot) low++;
            while (middle(&entries[high], axis) > pivot) high--;
            if (low > high) break;
            ProwlEntry held = entries[low];
            entries[low++] = entries[high];
            entries[high--] = held;
        }
        if (high < wanted) first = low;
        if (wanted < low) last = high;
    }
}

// Adds children that each hold `share` entries to a node. It recurses to the logarithm of the count.
static void fill(ProwlLocator *locator, int32_t number, ProwlEntry *entries, int32_t count, int32_t share) {
    if (share == 1) {
        for (int32_t i = 0; i < count; i++) adopt(locator, number, entries[i]);
    } else if (count <= share) {
        int32_t child = new_node(locator, locator->nodes.items[number].level - 1);
        fill(locator, child, entries, count, share / PROWL_BRANCHES);
        adopt(locator, number, entry_around(locator, child));
    } else {
        int32_t half = ((count - 1) / share + 1) / 2 * share;
        divide(entries, count, half);
        fill(locator, number, entries, half, share);
        fill(locator, number, entries + half, count - half, share);
    }
}

static bool reserve_homes(ProwlLocator *locator, int32_t limit) {
    if (!prowl_array_reserve(&locator->homes, limit)) return false;
    while (locator->homes.count < limit) locator->homes.items[locator->homes.count++] = PROWL_NONE;
    return true;
}

bool prowl_locator_reserve_build(ProwlLocator *locator, int32_t count, int32_t limit) {
    int32_t nodes = 1;
    for (int32_t row = count; row > PROWL_BRANCHES; nodes += row) row = (row - 1) / PROWL_BRANCHES + 1;
    return prowl_array_reserve(&locator->nodes, nodes) && reserve_homes(locator, limit);
}

bool prowl_locator_build(ProwlLocator *locator, ProwlEntries *entries, int32_t limit) {
    if (!prowl_locator_reserve_build(locator, entries->count, limit)) return false;
    int level = 0;
    int32_t share = 1;
    for (; (int64_t)share * PROWL_BRANCHES < entries->count; level++) share *= PROWL_BRANCHES;
    locator->nodes.count = locator->free_count = 0;
    locator->item_count = entries->count;
    locator->root = new_node(locator, level);
    fill(locator, locator->root, entries->items, entries->count, share);
    return true;
}

static bool rebuild(ProwlLocator *locator) {
    ProwlEntries entries = {0};
    bool ready = true;
    for (int32_t number = 0; number < locator->nodes.count; number++) {
        const ProwlLocatorNode *node = &locator->nodes.items[number];
        for (int slot = 0; ready && node->level == 0 && slot < node->count; slot++) {
            ready = prowl_array_push(&entries, entry_at(node, slot));
        }
    }
    ready = ready && prowl_locator_build(locator, &entries, locator->homes.count);
    prowl_array_free(&entries);
    return ready;
}

bool prowl_locator_reserve(ProwlLocator *locator, int32_t count, int32_t limit) {
    // Removals leave nodes thin, and in the end a fresh tree is cheaper than going on.
    int32_t used = locator->nodes.count - locator->free_count;
    bool worn = used == 0 || used > locator->item_count / 2 + 64 ||
                locator->nodes.items[locator->root].level > PROWL_LOCATOR_DEPTH - 4;
    if (worn && !rebuild(locator)) return false;
    // A node splits at most once for its first new child, and then once for every four.
    int64_t splits = (int64_t)count * (locator->nodes.items[locator->root].level + 2);
    int64_t most = (int64_t)used + used / 2 + count / 2 + PROWL_LOCATOR_DEPTH;
    if (splits > most) splits = most;
    return prowl_array_reserve(&locator->nodes, (int64_t)locator->nodes.count - locator->free_count + splits) &&
           reserve_homes(locator, limit);
}

void prowl_locator_trim(ProwlLocator *locator) {
    int32_t kept = locator->nodes.count + locator->nodes.count / 8;
    void *nodes = kept < locator->nodes.capacity
                      ? prowl_reallocate(locator->nodes.items, (size_t)kept, sizeof(ProwlLocatorNode))
                      : NULL;
    if (!nodes) return;
    locator->nodes.items = (ProwlLocatorNode *)nodes;
    locator->nodes.capacity = kept;
}

// The branch that grows least by taking the entry; of those that need not grow, the smallest. The first loops have a
// fixed length, so that compilers make vectors of them.
static int best_branch(const ProwlLocatorNode *node, const ProwlEntry *entry) {
    float costs[PROWL_BRANCHES] = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (int slot = 0; slot < PROWL_BRANCHES; slot++) {
            float min = node->min[axis][slot], max = node->max[axis][slot];
            float grown = greater(entry->max[axis], max) - lesser(entry->min[axis], min);
            costs[slot] += grown - (max - min) * (15.0F / 16);
        }
    }
    int best = 0;
    for (int slot = 1; slot < node->count; slot++) best = costs[slot] < costs[best] ? slot : best;
    return best;
}

static int slot_of(const ProwlLocatorNode *node, int32_t child) {
    int slot = 0;
    for (; node->child[slot] != child; slot++) PROWL_ASSERT(slot + 1 < node->count);
    return slot;
}

// Shares a full node's entries, and one more, with a new node.
static int32_t split(ProwlLocator *locator, int32_t number, ProwlEntry extra) {
    ProwlLocatorNode *node = &locator->nodes.items[number];
    ProwlEntry entries[PROWL_BRANCHES + 1] = {extra};
    for (int slot = 0; slot < PROWL_BRANCHES; slot++) entries[slot + 1] = entry_at(node, slot);
    divide(entries, PROWL_BRANCHES + 1, PROWL_BRANCHES / 2);
    int32_t sibling = new_node(locator, node->level);
    empty_node(node);
    for (int i = 0; i <= PROWL_BRANCHES; i++) adopt(locator, i < PROWL_BRANCHES / 2 ? number : sibling, entries[i]);
    return sibling;
}

// The lowest node over the one that last changed whose box already holds an entry; or else the root.
static int32_t nearest_holder(const ProwlLocator *locator, const ProwlEntry *entry) {
    const ProwlLocatorNode *nodes = locator->nodes.items;
    int32_t number = locator->recent;
    if (number >= locator->nodes.count || nodes[number].count == 0) return locator->root;
    for (; number != locator->root; number = nodes[number].parent) {
        const ProwlLocatorNode *parent = &nodes[nodes[number].parent];
        int slot = slot_of(parent, number), axis = 0;
        while (axis < 3 && parent->min[axis][slot] <= entry->min[axis] && parent->max[axis][slot] >= entry->max[axis])
            axis++;
        if (axis == 3) break;
    }
    return number;
}

void prowl_locator_insert(ProwlLocator *locator, ProwlEntry entry) {
    PROWL_ASSERT(entry.item >= 0 && entry.item < locator->homes.count && locator->nodes.count > 0);
    PROWL_ASSERT(locator->nodes.items[locator->root].level < PROWL_LOCATOR_DEPTH + 9);
    ProwlLocatorNode *nodes = locator->nodes.items;
    int32_t number = nearest_holder(locator, &entry);
    while (nodes[number].level > 0) {
        int slot = best_branch(&nodes[number], &entry);
        ProwlEntry box = entry_at(&nodes[number], slot);
        include(&box, &entry);
        set_entry(&nodes[number], slot, box);
        number = box.item;
    }
    locator->item_count++;
    locator->recent = number;
    while (nodes[number].count == PROWL_BRANCHES) {
        int32_t sibling = split(locator, number, entry), parent = nodes[number].parent;
        if (parent == PROWL_NONE) {
            parent = locator->root = new_node(locator, nodes[number].level + 1);
            adopt(locator, parent, entry_around(locator, number));
        } else {
            set_entry(&nodes[parent], slot_of(&nodes[parent], number), entry_around(locator, number));
        }
        entry = entry_around(locator, sibling);
        number = parent;
    }
    adopt(locator, number, entry);
}

// Makes the boxes over a node the least that hold it.
static void refit(ProwlLocator *locator, int32_t number) {
    for (ProwlLocatorNode *nodes = locator->nodes.items; number != locator->root; number = nodes[number].parent) {
        ProwlLocatorNode *parent = &nodes[nodes[number].parent];
        int slot = slot_of(parent, number);
        ProwlEntry after = entry_around(locator, number);
        if (is_same_box(entry_at(parent, slot), after)) break;
        set_entry(parent, slot, after);
    }
}

void prowl_locator_remove(ProwlLocator *locator, int32_t item) {
    PROWL_ASSERT(item >= 0 && item < locator->homes.count && locator->item_count > 0);
    ProwlLocatorNode *nodes = locator->nodes.items;
    int32_t number = locator->homes.items[item];
    locator->item_count--;
    for (int32_t child = item;;) {
        ProwlLocatorNode *node = &nodes[number];
        int slot = slot_of(node, child);
        set_entry(node, slot, entry_at(node, --node->count));
        set_entry(node, node->count, empty_entry(PROWL_NONE));
        if (node->count > 0) break;
        if (number == locator->root) {
            node->level = 0;
            break;
        }
        child = number;
        number = node->parent;
        node->parent = locator->first_free;
        locator->first_free = child;
        locator->free_count++;
    }
    refit(locator, locator->recent = number);
}

void prowl_locator_move(ProwlLocator *locator, ProwlEntry entry) {
    PROWL_ASSERT(locator->nodes.items[locator->homes.items[entry.item]].level == 0);
    int32_t number = locator->homes.items[entry.item];
    ProwlLocatorNode *node = &locator->nodes.items[number];
    int slot = slot_of(node, entry.item);
    if (is_same_box(entry_at(node, slot), entry)) return;
    set_entry(node, slot, entry);
    refit(locator, number);
}

bool prowl_locator_is_valid(const ProwlLocator *locator) {
    int32_t items = 0;
    for (int32_t number = 0; number < locator->nodes.count; number++) {
        const ProwlLocatorNode *node = &locator->nodes.items[number];
        for (int slot = 0; slot < node->count; slot++) {
            int32_t child = node->child[slot];
            items += node->level == 0;
            if ((node->level == 0 ? locator->homes.items[child] : locator->nodes.items[child].parent) != number)
                return false;
            if (node->level > 0 && !is_same_box(entry_at(node, slot), entry_around(locator, child))) return false;
        }
    }
    return items == locator->item_count;
}

bool prowl_locator_copy(ProwlLocator *copy, const ProwlLocator *locator, int32_t spare) {
    *copy = (ProwlLocator){.origin = locator->origin,
                           .root = locator->root,
                           .first_free = locator->first_free,
                           .free_count = locator->free_count,
                           .item_count = locator->item_count};
    if (PROWL_COPY_WITH_ROOM(&copy->nodes, &locator->nodes, spare / 4) &&
        PROWL_COPY_WITH_ROOM(&copy->homes, &locator->homes, spare))
        return true;
    prowl_locator_free(copy);
    return false;
}

size_t prowl_locator_bytes(const ProwlLocator *locator) {
    return prowl_array_bytes(&locator->nodes) + prowl_array_bytes(&locator->homes);
}

void prowl_locator_free(ProwlLocator *locator) {
    prowl_array_free(&locator->nodes);
    prowl_array_free(&locator->homes);
    *locator = (ProwlLocator){0};
}
