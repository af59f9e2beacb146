// FaceCutting welded faces into triangles. An upright face has no area from above, so it becomes a step.
#include "geometry/face.h"
#include "nav/mesh/build.h"

typedef struct {
    ProwlDraft *draft;
    ProwlFaceCutter cutter;
    bool *walls;          // for each of the soup's corners
    int32_t *stacks;      // for each node, a lower one that an upright face joins it to, or itself
    ProwlIndices outline; // the face's corners, less those that repeat a place
    PROWL_ARRAY(ProwlVector) places;
    int32_t wound[2]; // how many faces turn right, and left
} FaceCutting;

static int32_t node_at(const ProwlDraft *draft, int32_t corner) {
    return draft->point_nodes.items[draft->soup->corners.items[corner]];
}

// Traces the outline, and ties together the ends of upright edges. Gives whether there was one.
static bool trace(FaceCutting *cutting, int32_t start, int32_t end) {
    const ProwlDraft *draft = cutting->draft;
    bool upright = false;
    cutting->outline.count = cutting->places.count = 0;
    for (int32_t corner = start; corner < end; corner++) {
        int32_t node = node_at(draft, corner), next = node_at(draft, corner + 1 < end ? corner + 1 : start);
        int32_t site = draft->nodes.items[node].site;
        if (site != draft->nodes.items[next].site) {
            cutting->outline.items[cutting->outline.count++] = corner;
            cutting->places.items[cutting->places.count++] = draft->sites.items[site].place;
        } else if (node != next) {
            int32_t a = prowl_find_root(cutting->stacks, node), b = prowl_find_root(cutting->stacks, next);
            cutting->stacks[a > b ? a : b] = a > b ? b : a;
            upright = true;
        }
    }
    return upright;
}

// An upright face that rounding has left a hair off the vertical plane is still upright.
static bool is_thin(const FaceCutting *cutting) {
    const ProwlVector *places = cutting->places.items;
    double area = 0, length = 0;
    for (int32_t i = 1; i < cutting->places.count; i++) {
        area += fabs(prowl_orient(places[0], places[i - 1], places[i]));
        length = prowl_max(length, prowl_distance(places[0], places[i]));
    }
    return area <= length * cutting->draft->weld;
}

static void count_shape(FaceCutting *cutting) {
    const ProwlVector *places = cutting->places.items;
    int32_t count = cutting->places.count;
    double area = 0;
    bool turns[2] = {false, false};
    for (int32_t i = 0; i < count; i++) {
        ProwlVector a = places[i], b = places[(i + 1) % count], c = places[(i + 2) % count];
        area += prowl_orient(places[0], a, b);
        double turn = count > 3 ? prowl_orient(a, b, c) : 0;
        if (turn != 0) turns[turn > 0] = true;
    }
    cutting->wound[area > 0]++;
    cutting->draft->repairs.concave += turns[0] && turns[1];
}

static bool add_triangle(FaceCutting *cutting, int32_t face, const int32_t *positions) {
    const int32_t *outline = cutting->outline.items;
    int32_t count = cutting->outline.count;
    ProwlDraftTriangle triangle = {.twin = {PROWL_NONE, PROWL_NONE, PROWL_NONE}, .face = face};
    for (int side = 0; side < 3; side++) {
        int32_t from = positions[side], to = positions[(side + 1) % 3];
        triangle.node[side] = node_at(cutting->draft, outline[from]);
        bool is_wall = ((from + 1) % count == to && cutting->walls[outline[from]]) ||
                       ((to + 1) % count == from && cutting->walls[outline[to]]);
        if (is_wall) triangle.walls |= (uint8_t)(1 << side);
    }
    return prowl_array_push(&cutting->draft->triangles, triangle);
}

static bool cut(FaceCutting *cutting, int32_t face) {
    ProwlDraft *draft = cutting->draft;
    int32_t start = prowl_face_start(draft->soup, face), end = draft->soup->faces.items[face].end;
    if (!prowl_array_reserve(&cutting->outline, end - start) || !prowl_array_reserve(&cutting->places, end - start)) {
        return false;
    }
    bool upright = trace(cutting, start, end);
    ProwlIndices *triangles = &cutting->cutter.triangles;
    triangles->count = 0;
    bool has_area = cutting->places.count >= 3 && !(upright && is_thin(cutting));
    if (has_area && !prowl_cut_face(&cutting->cutter, cutting->places.items, cutting->places.count)) return false;
    if (triangles->count == 0) {
        ++*(upright ? &draft->repairs.vertical : &draft->repairs.empty);
        return true;
    }
    count_shape(cutting);
    for (int32_t i = 0; i < triangles->count; i += 3) {
        if (!add_triangle(cutting, face, &triangles->items[i])) return false;
    }
    return true;
}

static void measure_stacks(const FaceCutting *cutting) {
    ProwlDraftNode *nodes = cutting->draft->nodes.items;
    int32_t count = cutting->draft->nodes.count;
    for (int32_t node = 0; node < count; node++)
        nodes[prowl_find_root(cutting->stacks, node)].high = nodes[node].height;
    for (int32_t node = 0; node < count; node++) {
        const ProwlDraftNode *foot = &nodes[prowl_find_root(cutting->stacks, node)];
        nodes[node].low = foot->low;
        nodes[node].high = foot->high;
    }
}

bool prowl_draft_cut_faces(ProwlDraft *draft) {
    const ProwlSoup *soup = draft->soup;
    FaceCutting cutting = {.draft = draft,
                           .walls = (bool *)prowl_allocate_zeroed((size_t)soup->corners.count, sizeof(bool)),
                           .stacks = (int32_t *)prowl_allocate((size_t)draft->nodes.count, sizeof(int32_t))};
    bool ready = cutting.walls && cutting.stacks;
    for (int32_t i = 0; ready && i < soup->walls.count; i++) cutting.walls[soup->walls.items[i]] = true;
    for (int32_t node = 0; ready && node < draft->nodes.count; node++) cutting.stacks[node] = node;
    for (int32_t face = 0; ready && face < soup->faces.count; face++) ready = cut(&cutting, face);
    if (ready) measure_stacks(&cutting);
    draft->repairs.flipped = cutting.wound[cutting.wound[1] < cutting.wound[0]];
    prowl_free(cutting.walls);
    prowl_free(cutting.stacks);
    prowl_face_cutter_free(&cutting.cutter);
    prowl_array_free(&cutting.outline);
    prowl_array_free(&cutting.places);
    return ready;
}
