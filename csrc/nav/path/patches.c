#include "nav/path/patches.h"

static ProwlBounds joined(ProwlBounds a, ProwlBounds b) {
    prowl_bounds_join(&a, b);
    return a;
}

static double squared_gap(ProwlBounds a, ProwlBounds b) {
    double x = prowl_max(prowl_max(a.min.x - b.max.x, b.min.x - a.max.x), 0);
    double y = prowl_max(prowl_max(a.min.y - b.max.y, b.min.y - a.max.y), 0);
    return x * x + y * y;
}

// With one box too many, the two are joined that then take in the least other ground.
static void include(ProwlPatches *patches, ProwlBounds more) {
    ProwlBounds *boxes = patches->boxes;
    for (const ProwlBounds *box = boxes; box < boxes + patches->count; box++) {
        if (prowl_bounds_hold(*box, more)) return;
    }
    boxes[patches->count++] = more;
    if (patches->count <= PROWL_MOST_PATCHES) return;
    int kept = 0, dropped = 1;
    double least = INFINITY;
    for (int i = 1; i < patches->count; i++) {
        for (int j = 0; j < i; j++) {
            double waste = prowl_bounds_area(joined(boxes[i], boxes[j])) - prowl_bounds_area(boxes[i]) -
                           prowl_bounds_area(boxes[j]);
            if (waste >= least) continue;
            least = waste;
            kept = j;
            dropped = i;
        }
    }
    boxes[kept] = joined(boxes[kept], boxes[dropped]);
    boxes[dropped] = boxes[--patches->count];
}

// `count` where the kind has none.
static int slot_of(const ProwlKindPatches *all, int kind) {
    int slot = 0;
    while (slot < all->count && all->kinds[slot] != kind) slot++;
    return slot;
}

void prowl_patches_include(ProwlKindPatches *all, ProwlKind kind, ProwlBounds bounds) {
    int slot = slot_of(all, kind);
    if (slot == PROWL_PATCHED_KINDS) return;
    if (slot == all->count) {
        all->kinds[all->count++] = kind;
        all->patches[slot].count = 0;
    }
    include(&all->patches[slot], bounds);
}

void prowl_patches_aim(ProwlCheapPatches *cheap, const ProwlKindPatches *all, const ProwlBounds *areas,
                       const double *rates, ProwlVector goal, double last_gap) {
    ProwlPatches *patches = &cheap->patches;
    patches->count = 0;
    for (int kind = 0; kind < PROWL_MAX_KINDS; kind++) {
        if (rates[kind] >= 1 || areas[kind].min.x > areas[kind].max.x) continue;
        int slot = slot_of(all, kind);
        if (slot == all->count) include(patches, areas[kind]);
        for (int i = 0; slot < all->count && i < all->patches[slot].count; i++)
            include(patches, all->patches[slot].boxes[i]);
    }
    double *gaps = cheap->gaps;
    for (int i = 0; i < patches->count; i++)
        gaps[i] = prowl_max(sqrt(squared_gap(patches->boxes[i], (ProwlBounds){goal, goal})), last_gap);
    // Dijkstra's algorithm, which leaves them in rising order.
    for (int done = 0; done < patches->count; done++) {
        int next = done;
        for (int i = done; i < patches->count; i++) next = gaps[i] < gaps[next] ? i : next;
        ProwlBounds box = patches->boxes[next];
        double gap = gaps[next];
        patches->boxes[next] = patches->boxes[done];
        gaps[next] = gaps[done];
        patches->boxes[done] = box;
        gaps[done] = gap;
        for (int i = done + 1; i < patches->count; i++)
            gaps[i] = prowl_min(gaps[i], gap + sqrt(squared_gap(box, patches->boxes[i])));
    }
}

double prowl_patches_gap(const ProwlCheapPatches *cheap, ProwlVector place, double straight) {
    double least = straight;
    for (int i = 0; i < cheap->patches.count && cheap->gaps[i] < least; i++) {
        double squared = squared_gap(cheap->patches.boxes[i], (ProwlBounds){place, place}),
               room = least - cheap->gaps[i];
        if (squared < room * room) least = cheap->gaps[i] + sqrt(squared);
    }
    return least;
}
