// Added ground clears a level's triangles out of the space that bodies need over it. The trees are left as they are,
// and each query passes over what has been cleared.
#include "nav/mesh/ground.h"
#include "sense/ray.h"

// A triangle is cut no more often than this, after which its middle decides for all of it.
enum { MOST_CUTS = 64 };

typedef struct {
    const ProwlScene *scene;
    bool is_floor;      // it is kept just over the added ground, where it is the real floor
    ProwlPoint inward;  // a hair into its solid, so that a wall beside added ground stays and one across it goes
    ProwlPoint at;      // the point in question
    ProwlBounds bounds; // of the piece in question
    const ProwlPoint *piece;
    double sides[3]; // how far its corners are from a plane that cuts it
    bool is_found;
} ClearingSearch;

static ClearingSearch begin_search(const ProwlScene *scene, const ProwlPoint corners[3]) {
    ProwlPoint a = prowl_point_subtract(corners[1], corners[0]), b = prowl_point_subtract(corners[2], corners[0]);
    ProwlPoint normal = {a.y * b.height - a.height * b.y, a.height * b.x - a.x * b.height, a.x * b.y - a.y * b.x};
    double length = prowl_point_length(normal);
    double scale = (scene->zone->frame == PROWL_FRAME_Z_UP ? -1 : 1) * scene->body_radius / 256 / length;
    return (ClearingSearch){
        scene, fabs(normal.height) > 0.5 * length, {normal.x * scale, normal.y * scale, normal.height * scale}};
}

// NULL unless the edit is added ground. Gives the heights over its plane between which it clears.
static const ProwlEdit *clearing(const ClearingSearch *search, int32_t number, double *low, double *high) {
    const ProwlZone *zone = search->scene->zone;
    const ProwlEdit *edit = zone->ground->edits.items[number].edit;
    *high = prowl_cleared_height(search->scene);
    *low = search->is_floor ? *high / 4 : 0;
    return edit->type == PROWL_EDIT_SHAPE ? edit : NULL;
}

static double height_over(const ProwlEdit *edit, ProwlPoint point) {
    return point.height - prowl_edit_height(edit, prowl_ground(point));
}

static bool find_holder(void *context, int32_t number) {
    ClearingSearch *search = (ClearingSearch *)context;
    double low, high;
    const ProwlEdit *edit = clearing(search, number, &low, &high);
    search->is_found = edit && height_over(edit, search->at) > low && height_over(edit, search->at) < high &&
                       prowl_shape_contains(&edit->shape, prowl_ground(search->at));
    return !search->is_found;
}

static bool is_cleared(ClearingSearch search, ProwlPoint point) {
    search.at = prowl_point_add(point, search.inward);
    ProwlBounds place = {prowl_ground(search.at), prowl_ground(search.at)};
    prowl_locator_overlap(&search.scene->zone->ground->index, place, find_holder, &search);
    return search.is_found;
}

bool prowl_is_cleared(const ProwlScene *scene, const ProwlPoint corners[3], ProwlPoint point) {
    return is_cleared(begin_search(scene, corners), point);
}

static bool find_clearing(void *context, int32_t number) {
    ClearingSearch *search = (ClearingSearch *)context;
    search->is_found = search->scene->zone->ground->edits.items[number].edit->type == PROWL_EDIT_SHAPE;
    return !search->is_found;
}

bool prowl_may_be_cleared(const ProwlScene *scene, ProwlBounds bounds) {
    ClearingSearch search = {scene};
    prowl_locator_overlap(&scene->zone->ground->index, prowl_bounds_grown(bounds, scene->body_radius / 64),
                          find_clearing, &search);
    return search.is_found;
}

static bool is_cut(ClearingSearch *search) {
    const double *sides = search->sides;
    double margin = search->scene->body_radius / 1024;
    search->is_found = prowl_min(sides[0], prowl_min(sides[1], sides[2])) < -margin &&
                       prowl_max(sides[0], prowl_max(sides[1], sides[2])) > margin;
    return search->is_found;
}

static bool find_cut(void *context, int32_t number) {
    ClearingSearch *search = (ClearingSearch *)context;
    double limits[2], middle = 0;
    const ProwlEdit *edit = clearing(search, number, &limits[0], &limits[1]);
    if (!edit) return true;
    for (int limit = 0; limit < 2; limit++) {
        for (int i = 0; i < 3; i++) search->sides[i] = height_over(edit, search->piece[i]) - limits[limit];
        if (is_cut(search)) return false;
    }
    for (int i = 0; i < 3; i++) middle += height_over(edit, search->piece[i]) / 3;
    if (middle < limits[0] || middle > limits[1]) return true;
    const ProwlShape *shape = &edit->shape;
    for (int32_t ring = 0, start = 0; ring < shape->ring_ends.count; start = shape->ring_ends.items[ring++]) {
        for (int32_t k = start, last = shape->ring_ends.items[ring] - 1; k < shape->ring_ends.items[ring]; last = k++) {
            ProwlVector a = shape->points.items[last], b = shape->points.items[k];
            ProwlBounds edge = {a, a};
            prowl_bounds_include(&edge, b);
            if (!prowl_bounds_overlap(edge, search->bounds)) continue;
            ProwlVector along = prowl_normalize(prowl_subtract(b, a));
            for (int i = 0; i < 3; i++) {
                search->sides[i] = prowl_cross(along, prowl_subtract(prowl_ground(search->piece[i]), a));
            }
            if (is_cut(search)) return false;
        }
    }
    return true;
}

// Cuts a piece in two, through the edge that a clearing's side crosses most, until no side crosses it.
// NOLINTNEXTLINE(misc-no-recursion): `cuts` bounds it
static bool visit_piece(const ProwlOverlapQuery *query, ClearingSearch search, const ProwlPoint piece[3], int cuts) {
    if (prowl_misses_box(piece, 3, query->min, query->max)) return true;
    search.piece = piece;
    search.is_found = false;
    search.bounds = prowl_empty_bounds();
    for (int i = 0; i < 3; i++) prowl_bounds_include(&search.bounds, prowl_ground(piece[i]));
    search.bounds = prowl_bounds_grown(search.bounds, query->scene->body_radius / 128);
    if (cuts < MOST_CUTS) prowl_locator_overlap(&query->scene->zone->ground->index, search.bounds, find_cut, &search);
    if (!search.is_found) {
        ProwlPoint middle = prowl_point_between(prowl_point_between(piece[0], piece[1], 0.5), piece[2], 1.0 / 3);
        return is_cleared(search, middle) || query->visit_occluder(query->context, piece);
    }
    int low = 0, high = 0;
    for (int i = 1; i < 3; i++) {
        if (search.sides[i] < search.sides[low]) low = i;
        if (search.sides[i] > search.sides[high]) high = i;
    }
    double share = search.sides[low] / (search.sides[low] - search.sides[high]);
    for (int i = 0; i < 2; i++) {
        ProwlPoint half[3] = {piece[0], piece[1], piece[2]};
        half[i == 0 ? low : high] = prowl_point_between(piece[low], piece[high], share);
        if (!visit_piece(query, search, half, cuts + 1)) return false;
    }
    return true;
}

bool prowl_visit_uncleared(void *context, const ProwlPoint corners[3]) {
    const ProwlOverlapQuery *query = (const ProwlOverlapQuery *)context;
    return visit_piece(query, begin_search(query->scene, corners), corners, 0);
}

// A segment through the level as it was before any clearing.
typedef struct {
    const ProwlScene *scene;
    ProwlPoint from, to;
    double after, first; // the first crossing beyond a share
    int exits;           // from solids, less the entries
} SolidProbe;

static bool note_crossing(void *context, const ProwlPoint corners[3]) {
    SolidProbe *probe = (SolidProbe *)context;
    ProwlCrossing crossing;
    if (!prowl_crosses_triangle(probe->from, probe->to, corners, probe->scene->tolerance, &crossing)) return true;
    if (crossing.share > probe->after) probe->first = prowl_min(probe->first, crossing.share);
    ProwlPoint along = prowl_point_subtract(probe->to, probe->from);
    probe->exits += prowl_point_dot(begin_search(probe->scene, corners).inward, along) < 0 ? 1 : -1;
    return true;
}

static SolidProbe probe_level(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, double after) {
    SolidProbe probe = {scene, from, to, after, 1};
    ProwlPoint min = {prowl_min(from.x, to.x), prowl_min(from.y, to.y), prowl_min(from.height, to.height)};
    ProwlPoint max = {prowl_max(from.x, to.x), prowl_max(from.y, to.y), prowl_max(from.height, to.height)};
    for (int32_t i = 0; i < scene->placed.count; i++) {
        const ProwlScenePart *part = &scene->parts.items[scene->placed.items[i]];
        prowl_tree_overlap(part->tree, part->offset, min, max, note_crossing, &probe);
    }
    return probe;
}

double prowl_next_stretch(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, double start, bool *is_solid) {
    double end = probe_level(scene, from, to, start + 1e-9).first;
    // Off the middle, where the diagonals of faces tend to lie.
    ProwlPoint place = prowl_point_between(from, to, start + 0.4371 * (end - start));
    *is_solid = probe_level(scene, place, prowl_point_raised(place, 4096 * scene->body_radius), 0).exits > 0;
    return end;
}
