// Joining staged triangles by where their edges lie. Edges with the same ends are joined at once. Of the rest, those
// that run back along each other have their nearly equal ends welded, are split at each other's other ends, and then
// have the same ends too. The rim never moves.
//
// An edge is named as in a staged triangle's `twin`: a staged edge, or -2 less a place in the rim.
#include "nav/mesh/ground.h"

typedef struct {
    ProwlPoint from, to;
    const ProwlOrigin *origin;
    int side; // of its source triangle, or PROWL_SEAM or PROWL_INSIDE
} PartEdge;

static ProwlStaged *staged_of(const ProwlGroundUpdate *change, ProwlEdge edge) {
    return &change->update.scratch->staged.items[prowl_edge_triangle(edge)];
}

static ProwlRimEdge *rim_of(const ProwlGroundUpdate *change, ProwlEdge edge) {
    return &change->update.scratch->rim.items[-2 - edge];
}

static ProwlVector *corner_of(const ProwlGroundUpdate *change, ProwlEdge edge) {
    return &staged_of(change, edge)->corner[prowl_edge_side(edge)];
}

static ProwlEdge *twin_of(const ProwlGroundUpdate *change, ProwlEdge edge) {
    return &staged_of(change, edge)->twin[prowl_edge_side(edge)];
}

static inline PartEdge border_of(const ProwlGroundUpdate *change, ProwlEdge edge) {
    if (edge < 0) {
        edge = rim_of(change, edge)->edge;
        const ProwlOrigin *origin = &change->layer->map.origins.items[prowl_edge_triangle(edge)];
        return (PartEdge){prowl_edge_point(change->update.mesh, edge),
                          prowl_edge_point(change->update.mesh, prowl_next_edge(edge)), origin,
                          origin->side[prowl_edge_side(edge)]};
    }
    const ProwlStaged *staged = staged_of(change, edge);
    int side = prowl_edge_side(edge), next = prowl_edge_side(prowl_next_edge(edge));
    return (PartEdge){prowl_lift(staged->corner[side], staged->heights.at[side]),
                      prowl_lift(staged->corner[next], staged->heights.at[next]), &staged->origin,
                      staged->origin.side[side]};
}

static bool is_open(const ProwlGroundUpdate *change, ProwlEdge edge) {
    return edge < 0 ? !rim_of(change, edge)->cavity : *twin_of(change, edge) == PROWL_NONE;
}

static const ProwlPart *part_of(const ProwlGroundUpdate *change, const PartEdge *border) {
    return &change->layer->parts.items[border->origin->source];
}

// The triangle beyond a border in its own part; PROWL_NONE at a wall of the part, and its own where it was cut.
static int32_t beyond(const ProwlPart *part, const PartEdge *border) {
    if (border->side >= PROWL_SEAM) return border->origin->cell;
    return prowl_edge_triangle(part->mesh->triangles.items[border->origin->cell].twin[border->side]);
}

// How far apart in height two borders may be and still be joined: any distance if they were joined in their part, and
// a negative one if they were walls there.
static double step_between(const ProwlGroundUpdate *change, const PartEdge *a, const PartEdge *b) {
    const ProwlPart *part = part_of(change, a), *other = part_of(change, b);
    double step = prowl_max(part->edit ? part->edit->step : 0, other->edit ? other->edit->step : 0);
    if (part == other && part->role != PROWL_PART_BRIDGE) {
        if (beyond(part, a) == PROWL_NONE || beyond(part, b) == PROWL_NONE) return -1;
        if (beyond(part, a) == b->origin->cell) return INFINITY;
    }
    return prowl_max(step, 0) + change->update.mesh->tolerance;
}

static bool list_open_edges(const ProwlGroundUpdate *change) {
    const ProwlCutScratch *scratch = change->update.scratch;
    ProwlIndices *open = &change->ground->open_edges;
    open->count = 0;
    if (!prowl_array_reserve(open, (int64_t)3 * scratch->staged.count + scratch->rim.count)) return false;
    for (ProwlEdge edge = 0; edge < prowl_edge(scratch->staged.count, 0); edge = prowl_following_edge(edge)) {
        bool is_wall = staged_of(change, edge)->walls >> prowl_edge_side(edge) & 1;
        if (!is_wall && is_open(change, edge)) open->items[open->count++] = edge;
    }
    for (int32_t i = 0; i < scratch->rim.count; i++) {
        if (is_open(change, -2 - i)) open->items[open->count++] = -2 - i;
    }
    return true;
}

static inline uint64_t hash_ends(ProwlPoint from, ProwlPoint to) {
    return prowl_hash_place(0, (ProwlVector){from.x + 0.7548776662466927 * to.y, from.y + 0.5698402909980532 * to.x});
}

// The open edge that runs back between the same ends, and is nearest in height; PROWL_NONE if there is none.
static ProwlEdge best_partner(const ProwlGroundUpdate *change, ProwlEdge edge) {
    const ProwlIndices *table = &change->update.scratch->table;
    PartEdge own = border_of(change, edge);
    ProwlEdge best = PROWL_NONE;
    double least = INFINITY;
    for (uint64_t hash = hash_ends(own.to, own.from);; hash++) {
        ProwlEdge candidate = table->items[hash & (uint64_t)(table->count - 1)];
        if (candidate == PROWL_NONE) return best;
        if (!is_open(change, candidate)) continue;
        PartEdge other = border_of(change, candidate);
        if (!prowl_same_place(prowl_ground(other.from), prowl_ground(own.to)) ||
            !prowl_same_place(prowl_ground(other.to), prowl_ground(own.from)))
            continue;
        double step = step_between(change, &own, &other);
        if (isinf(step)) return candidate;
        double gap = prowl_max(fabs(own.from.height - other.to.height), fabs(own.to.height - other.from.height));
        if (gap > step || gap >= least) continue;
        best = candidate;
        least = gap;
    }
}

static bool join_equal_edges(const ProwlGroundUpdate *change) {
    const ProwlIndices *open = &change->ground->open_edges;
    ProwlIndices *table = &change->update.scratch->table;
    if (!list_open_edges(change)) return false;
    int64_t size = 16;
    while (size < (int64_t)3 * open->count) size *= 2;
    if (!prowl_array_resize(table, size)) return false;
    memset(table->items, 0xff, (size_t)size * sizeof *table->items);
    for (int32_t i = 0; i < open->count; i++) {
        PartEdge border = border_of(change, open->items[i]);
        uint64_t hash = hash_ends(border.from, border.to);
        while (table->items[hash & (uint64_t)(size - 1)] != PROWL_NONE) hash++;
        table->items[hash & (uint64_t)(size - 1)] = open->items[i];
    }
    for (int32_t i = 0; i < open->count && open->items[i] >= 0; i++) {
        ProwlEdge edge = open->items[i], partner = is_open(change, edge) ? best_partner(change, edge) : PROWL_NONE;
        if (partner == PROWL_NONE) continue;
        *twin_of(change, edge) = partner;
        *(partner < 0 ? &rim_of(change, partner)->cavity : twin_of(change, partner)) = partner < 0 ? 1 : edge;
    }
    return true;
}

// Borders that Prowl cut differ only by rounding. Those of two levels may be further apart, and so may a level's own
// triangle and its neighbour that was welded to another level before.
static double weld_between(const ProwlGroundUpdate *change, const PartEdge *a, const PartEdge *b, bool is_rim) {
    const ProwlPart *part = part_of(change, a), *other = part_of(change, b);
    const ProwlZone *zone = change->update.zone;
    double fine = 32 * change->update.scratch->tolerance;
    if (!part->edit || !other->edit || (part == other && !is_rim && part->role != PROWL_PART_BRIDGE)) return fine;
    if (change->layer->is_tiled && change->layer->radius > 0) return fine;
    return prowl_max(fine,
                     prowl_max(prowl_level_weld(zone, part->edit->level), prowl_level_weld(zone, other->edit->level)));
}

static double share_along(const PartEdge *border, ProwlPoint point) {
    ProwlVector from = prowl_ground(border->from), along = prowl_subtract(prowl_ground(border->to), from);
    return prowl_dot(prowl_subtract(prowl_ground(point), from), along) / prowl_dot(along, along);
}

static bool is_beside(const PartEdge *border, ProwlPoint point, double weld, double step) {
    ProwlPoint foot = prowl_point_between(border->from, border->to, prowl_clamp(share_along(border, point), 0, 1));
    return prowl_distance_squared(prowl_ground(foot), prowl_ground(point)) <= weld * weld &&
           fabs(foot.height - point.height) <= step;
}

typedef struct {
    ProwlGroundUpdate *change;
    ProwlEdge edge;
    PartEdge border;
} ContactSearch;

// Lists the pair if the other edge runs back along this one for some way, with its ground on the far side.
static bool try_contact(void *context, int32_t position) {
    ContactSearch *search = (ContactSearch *)context;
    ProwlGroundUpdate *change = search->change;
    ProwlEdge edge = change->ground->open_edges.items[position];
    const PartEdge *own = &search->border;
    PartEdge other = border_of(change, edge);
    double low = prowl_max(share_along(own, other.to), 0), high = prowl_min(share_along(own, other.from), 1);
    if (!(low < high)) return true;
    double step = step_between(change, own, &other), weld = weld_between(change, own, &other, edge < 0);
    ProwlPoint first = prowl_point_between(own->from, own->to, low),
               last = prowl_point_between(own->from, own->to, high);
    if (!is_beside(&other, first, weld, step) || !is_beside(&other, last, weld, step)) return true;
    ProwlVector apex = edge < 0 ? prowl_edge_start(change->update.mesh, prowl_previous_edge(rim_of(change, edge)->edge))
                                : *corner_of(change, prowl_previous_edge(edge));
    if (prowl_distance(prowl_ground(first), prowl_ground(last)) <= weld / 2 ||
        prowl_orient(prowl_ground(own->from), prowl_ground(own->to), apex) >= 0)
        return true;
    ProwlIndices *contacts = &change->ground->contacts;
    change->update.failed = !prowl_array_push(contacts, search->edge) || !prowl_array_push(contacts, edge);
    return !change->update.failed;
}

// As far as any edge that it could be welded to may lie.
static ProwlBounds reach_of(const ProwlGroundUpdate *change, const PartEdge *border) {
    const ProwlEdit *edit = part_of(change, border)->edit;
    double weld =
        32 * change->update.scratch->tolerance + (edit ? prowl_level_weld(change->update.zone, edit->level) : 0);
    return prowl_bounds_grown(prowl_segment_bounds(prowl_ground(border->from), prowl_ground(border->to)), weld);
}

static bool find_contacts(ProwlGroundUpdate *change) {
    ProwlGroundState *ground = change->ground;
    ProwlEntries *entries = &change->update.scratch->entries;
    const ProwlIndices *open = &ground->open_edges;
    ground->contacts.count = 0;
    if (!list_open_edges(change) || !prowl_array_resize(entries, open->count)) return false;
    if (open->count > 0) ground->edge_index.origin = border_of(change, open->items[0]).from;
    for (int32_t i = 0; i < open->count; i++) {
        PartEdge border = border_of(change, open->items[i]);
        entries->items[i] = prowl_locator_entry(&ground->edge_index, i, reach_of(change, &border), 0, 0);
    }
    if (!prowl_locator_build(&ground->edge_index, entries, open->count)) return false;
    for (int32_t i = 0; i < open->count && open->items[i] >= 0 && !change->update.failed; i++) {
        ContactSearch search = {change, open->items[i], border_of(change, open->items[i])};
        prowl_locator_overlap(&ground->edge_index, reach_of(change, &search.border), try_contact, &search);
    }
    return !change->update.failed;
}

// Corners that must stay together form a class, in a union-find. A root has one of these in place of a parent.
enum { FREE_ROOT = -1, FIXED_ROOT = -2 };

static ProwlEdge root_of(const int32_t *classes, ProwlEdge corner) {
    while (classes[corner] >= 0) corner = classes[corner];
    return corner;
}

// A class goes where the rim holds it, or else to the least of its places.
static void unite(const ProwlGroundUpdate *change, ProwlEdge first, ProwlEdge second) {
    int32_t *classes = change->ground->classes.items;
    ProwlEdge a = root_of(classes, first), b = root_of(classes, second);
    if (a == b) return;
    ProwlVector p = *corner_of(change, a), q = *corner_of(change, b);
    bool keeps = classes[a] != classes[b] ? classes[a] == FIXED_ROOT
                 : prowl_same_place(p, q) ? a < b
                                          : prowl_precedes(p, q);
    classes[keeps ? b : a] = keeps ? a : b;
}

// `place` is the other edge's end that meets this corner.
static void tie(const ProwlGroundUpdate *change, ProwlEdge corner, ProwlEdge other, bool at_start, ProwlPoint place,
                int pass) {
    if (other >= 0 && pass == 1) unite(change, corner, at_start ? prowl_next_edge(other) : other);
    if (other >= 0 || pass == 1) return;
    *corner_of(change, corner) = prowl_ground(place);
    change->ground->classes.items[corner] = FIXED_ROOT;
}

static void tie_ends(const ProwlGroundUpdate *change, ProwlEdge edge, ProwlEdge other, int pass) {
    PartEdge a = border_of(change, edge), b = border_of(change, other);
    double weld = weld_between(change, &a, &b, other < 0);
    if (prowl_distance(prowl_ground(a.from), prowl_ground(b.to)) <= weld) tie(change, edge, other, true, b.to, pass);
    if (prowl_distance(prowl_ground(a.to), prowl_ground(b.from)) <= weld)
        tie(change, prowl_next_edge(edge), other, false, b.from, pass);
}

static bool weld_corners(const ProwlGroundUpdate *change) {
    ProwlGroundState *ground = change->ground;
    ProwlEdge end = prowl_edge(change->update.scratch->staged.count, 0);
    if (!prowl_array_resize(&ground->classes, end)) return false;
    int32_t *classes = ground->classes.items;
    for (ProwlEdge edge = 0; edge < end; edge++) classes[edge] = FREE_ROOT;
    // First the corners that the rim holds, and then those that hold each other.
    for (int pass = 0; pass < 2; pass++) {
        for (ProwlEdge edge = 0; edge < end; edge = prowl_following_edge(edge)) {
            ProwlEdge twin = *twin_of(change, edge);
            if (pass == 0 && twin < PROWL_NONE) classes[edge] = classes[prowl_next_edge(edge)] = FIXED_ROOT;
            if (pass == 1 && twin >= 0) unite(change, edge, prowl_next_edge(twin));
        }
        for (int32_t i = 0; i < ground->contacts.count; i += 2)
            tie_ends(change, ground->contacts.items[i], ground->contacts.items[i + 1], pass);
    }
    for (ProwlEdge edge = 0; edge < end; edge = prowl_following_edge(edge)) {
        *corner_of(change, edge) = *corner_of(change, root_of(classes, edge));
    }
    return true;
}

// Drops the triangles that cutting, or moving their corners, has flattened or turned over. Gives whether there were
// any.
static bool drop_slivers(ProwlCutScratch *scratch) {
    int32_t kept = 0, count = scratch->staged.count;
    for (int32_t i = 0; i < count; i++) {
        const ProwlVector *corner = scratch->staged.items[i].corner;
        if (prowl_is_sliver(corner[0], corner[1], corner[2], 4 * scratch->tolerance)) continue;
        if (kept < i) scratch->staged.items[kept] = scratch->staged.items[i];
        kept++;
    }
    scratch->staged.count = kept;
    return kept < count;
}

// `sides` says where what is left of each of the triangle's first three edges lies now.
static bool split(const ProwlGroundUpdate *change, ProwlEdge sides[3], int which, ProwlVector place) {
    ProwlCutScratch *scratch = change->update.scratch;
    ProwlEdge edge = sides[which], next = prowl_next_edge(edge), apex = prowl_previous_edge(edge);
    PartEdge border = border_of(change, edge);
    ProwlVector c = *corner_of(change, apex);
    if (prowl_orient(prowl_ground(border.from), place, c) <= 0 || prowl_orient(place, prowl_ground(border.to), c) <= 0)
        return true;
    double height = prowl_point_between(border.from, border.to, share_along(&border, prowl_lift(place, 0))).height;
    ProwlStaged copy = *staged_of(change, edge);
    int32_t added = scratch->staged.count;
    if (!prowl_array_push(&scratch->staged, copy)) return false;
    ProwlStaged *first = staged_of(change, edge), *second = &scratch->staged.items[added];
    int own = prowl_edge_side(edge), after = prowl_edge_side(next), before = prowl_edge_side(apex);
    first->corner[after] = second->corner[own] = place;
    first->heights.at[after] = second->heights.at[own] = height;
    first->origin.side[after] = second->origin.side[before] = PROWL_INSIDE;
    if (copy.twin[after] >= 0) *twin_of(change, copy.twin[after]) = prowl_edge(added, after);
    first->twin[after] = prowl_edge(added, before);
    second->twin[before] = next;
    for (int side = 0; side < 3; side++) {
        if (sides[side] == edge || sides[side] == next) sides[side] = prowl_edge(added, side);
    }
    return true;
}

static bool split_at_contacts(const ProwlGroundUpdate *change) {
    ProwlGroundState *ground = change->ground;
    ProwlRecords *splits = &change->update.scratch->uses;
    splits->count = ground->places.count = 0;
    for (int32_t i = 0; i < ground->contacts.count; i += 2) {
        ProwlEdge edge = ground->contacts.items[i];
        PartEdge own = border_of(change, edge), other = border_of(change, ground->contacts.items[i + 1]);
        for (int end = 0; end < 2; end++) {
            ProwlPoint point = end == 0 ? other.to : other.from;
            ProwlRecord record = {prowl_edge_triangle(edge), prowl_edge_side(edge), share_along(&own, point),
                                  ground->places.count};
            if (!(record.value > 0 && record.value < 1)) continue;
            if (!prowl_array_push(splits, record) || !prowl_array_push(&ground->places, prowl_ground(point)))
                return false;
        }
    }
    if (!prowl_sort_records(splits, change->update.scratch->staged.count)) return false;
    ProwlEdge sides[3] = {0};
    for (int32_t i = 0; i < splits->count; i++) {
        const ProwlRecord *record = &splits->items[i];
        for (int side = 0; side < 3 && (i == 0 || record[-1].major != record->major); side++)
            sides[side] = prowl_edge(record->major, side);
        if (!split(change, sides, record->minor, ground->places.items[record->item])) return false;
    }
    return true;
}

// A corner that two different places on the rim held has left one of them.
static void part_from_moved_rim(const ProwlGroundUpdate *change) {
    for (ProwlEdge edge = 0; edge < prowl_edge(change->update.scratch->staged.count, 0);
         edge = prowl_following_edge(edge)) {
        ProwlEdge twin = *twin_of(change, edge);
        if (twin >= PROWL_NONE) continue;
        PartEdge rim = border_of(change, twin);
        if (prowl_same_place(prowl_ground(rim.to), *corner_of(change, edge)) &&
            prowl_same_place(prowl_ground(rim.from), *corner_of(change, prowl_next_edge(edge))))
            continue;
        rim_of(change, twin)->cavity = 0;
        *twin_of(change, edge) = PROWL_NONE;
    }
}

bool prowl_stitch(ProwlGroundUpdate *change) {
    ProwlCutScratch *scratch = change->update.scratch;
    drop_slivers(scratch);
    do {
        for (int32_t i = 0; i < scratch->rim.count; i++) scratch->rim.items[i].cavity = 0;
        for (int32_t i = 0; i < scratch->staged.count; i++) {
            for (int side = 0; side < 3; side++) scratch->staged.items[i].twin[side] = PROWL_NONE;
        }
        if (!join_equal_edges(change) || !find_contacts(change)) return false;
        if (change->ground->contacts.count == 0) return true;
        if (!weld_corners(change)) return false;
    } while (drop_slivers(scratch));
    part_from_moved_rim(change);
    return split_at_contacts(change) && join_equal_edges(change);
}
