// Which clearance a view is cut for. A size that was typed gets a view of its own. Others share, so each is rounded up:
// a little if it was worked out from typed numbers, and more if it is arbitrary, as each of a crowd's random sizes is;
// but never so far that one of the level's own gaps would close.
#include "nav/mesh/ground.h"

// Half the width of a gap falls in a bin by the leading bits of its ratio to the zone's tolerance.
enum { BINS_A_DOUBLING = 64, DOUBLINGS = 24, BINS = BINS_A_DOUBLING * DOUBLINGS };
// So that an irregular level needs few views, a run of bins gives only a few gaps: all it has, or else the commonest.
enum { RUN = 8, MOST_IN_A_RUN = 3, TILES = 8 };

typedef struct {
    double least;
    int32_t count;
} GapBin;

static void count_gap(GapBin *bins, double tolerance, double half, int32_t weight) {
    int exponent = 0;
    double fraction = frexp(half / tolerance, &exponent);
    if (!(half > 0) || exponent < 1 || exponent > DOUBLINGS) return;
    GapBin *bin = &bins[(exponent - 1) * BINS_A_DOUBLING + (int)((2 * fraction - 1) * BINS_A_DOUBLING)];
    bin->least = bin->count > 0 ? prowl_min(bin->least, half) : half;
    bin->count += weight;
}

// A gap lies between a triangle's corner and the wall opposite, or along an edge that crosses from wall to wall.
static void count_gaps(const ProwlZone *zone, GapBin *bins) {
    const ProwlMesh *mesh = prowl_loaded_base(zone);
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
            ProwlEdge twin = prowl_twin(mesh, edge);
            if (twin > edge) continue;
            double width = prowl_distance(prowl_edge_start(mesh, edge), prowl_edge_end(mesh, edge));
            if (twin == PROWL_NONE) width = 2 * prowl_triangle_area(mesh, triangle) / width;
            count_gap(bins, mesh->tolerance, width / 2, 1);
        }
    }
    // These are the gaps that digging and building on a grid will make.
    for (int tiles = 1; tiles <= TILES; tiles++) {
        count_gap(bins, mesh->tolerance, tiles * zone->tile_size / 2 - zone->inset, mesh->triangles.count);
    }
}

static bool list_gaps(ProwlZone *zone, const GapBin *run) {
    int64_t total = 0, used = 0;
    for (int i = 0; i < RUN; i++) {
        total += run[i].count;
        used += run[i].count > 0;
    }
    for (int i = 0; i < RUN; i++) {
        if (run[i].count == 0 || (used > MOST_IN_A_RUN && (int64_t)MOST_IN_A_RUN * run[i].count <= total)) continue;
        if (!prowl_array_push(&zone->gaps, run[i].least * (1 - 0x1p-12) - zone->base.tolerance)) return false;
    }
    return true;
}

// Whether a number is within `slack` of a whole one, once it is scaled by tens to lie from `least` to ten times that.
static bool is_short(double number, double least, double slack) {
    while (number > 0 && number < least) number *= 10;
    while (number > 10 * least) number /= 10;
    return fabs(number - floor(number + 0.5)) < slack;
}

// Whether a size has two significant digits or six significant bits.
static bool is_round(double size) {
    int exponent = 0;
    double bits = 64 * frexp(size, &exponent);
    return bits == floor(bits) || is_short(size, 10, 1e-5);
}

// Whether it is a product of typed numbers, a third or a seventh of one, or a diagonal; or has three digits as a float.
static bool is_simple(double size) {
    return is_short(63 * size, 1e6, 1e-6) || is_short(size * size, 1e6, 1e-6) || is_short(size, 100, 1e-4);
}

static bool is_typed(const ProwlZone *zone, double clearance) {
    return is_round(clearance) || is_round(clearance + zone->inset);
}

static double within_range(const ProwlZone *zone, double clearance) {
    ProwlVector size = prowl_subtract(zone->base.bounds.max, zone->base.bounds.min);
    return prowl_max(zone->base.tolerance, prowl_min(clearance, prowl_min(size.x, size.y)));
}

bool prowl_zone_find_gaps(ProwlZone *zone, double clearance) {
    if (!(clearance > 0) || zone->gaps.count > 0 || is_typed(zone, within_range(zone, clearance))) return true;
    GapBin *bins = (GapBin *)prowl_allocate_zeroed(BINS, sizeof *bins);
    bool listed = bins != NULL;
    if (listed) count_gaps(zone, bins);
    for (int first = 0; listed && first < BINS; first += RUN) listed = list_gaps(zone, bins + first);
    listed = listed && prowl_array_push(&zone->gaps, INFINITY);
    if (!listed) zone->gaps.count = 0;
    prowl_free(bins);
    return listed;
}

double prowl_clearance_class(const ProwlZone *zone, double clearance) {
    // Six to a doubling, so each adds at most 12.3%.
    static const double STEPS[] = {
        0.5, 0.5612310241546865, 0.6299605249474366, 0.7071067811865476, 0.7937005259840998, 0.8908987181403393, 1};
    if (!(clearance > 0)) return 0;
    int exponent = 0, step = 0;
    clearance = within_range(zone, clearance);
    double fraction = frexp(clearance, &exponent);
    if (is_typed(zone, clearance)) return ldexp(ceil(fraction * 0x1p20 - 0x1p-20) * 0x1p-20, exponent);
    while (STEPS[step] < fraction) step++;
    bool is_fine = is_simple(clearance) || is_simple(clearance + zone->inset);
    double size = ldexp(is_fine ? prowl_min(ceil(64 * fraction) / 64, STEPS[step]) : STEPS[step], exponent);
    PROWL_ASSERT(size >= clearance);
    for (int32_t i = 0; i < zone->gaps.count && zone->gaps.items[i] < PROWL_ARC_EXCESS * size; i++) {
        // A band's arcs stand a little outside the true circle, so a gap between two corners closes sooner.
        double gap = zone->gaps.items[i], between_corners = gap / PROWL_ARC_EXCESS;
        if (gap >= clearance) return prowl_min(size, between_corners >= clearance ? between_corners : gap);
    }
    return size;
}
