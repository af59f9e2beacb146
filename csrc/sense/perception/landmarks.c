// Landmarks, when each team last saw them, and which a sweeper should go to next.
#include "sense/perception/perception.h"

#include "base/random.h"

#include <stdlib.h>

enum { USUAL_MOST = 2000, REMEMBERED_SIDE = 64 };

static const double NEVER_SEEN_AT = -60;  // a landmark that was never seen counts as seen this long before time began
static const double RESPREAD_SECONDS = 2; // the least time between two visits to ground that keeps changing
static const double CELL_OFFSET = 0.3819; // of the lattice from the origin, to keep its faces off round coordinates
static const double WHIM = 0.3;           // how much chance counts

// Each cube of a lattice has at most one landmark, on the ground nearest to its centre. So they follow the ground
// alone, and not how it is cut into triangles, which differs between a zone that was changed and the same zone
// restored.
typedef struct {
    int64_t column, row, layer;
    bool is_free; // of a landmark
} LandmarkCell;

typedef struct {
    LandmarkCell *items;
    int32_t count, capacity;
    int32_t latest[REMEMBERED_SIDE][REMEMBERED_SIDE]; // by row and column, wrapped: where one may be listed already
} LandmarkCells;

static int by_place(const void *left, const void *right) {
    const LandmarkCell *a = (const LandmarkCell *)left, *b = (const LandmarkCell *)right;
    if (a->layer != b->layer) return a->layer < b->layer ? -1 : 1;
    if (a->row != b->row) return a->row < b->row ? -1 : 1;
    return a->column != b->column ? a->column < b->column ? -1 : 1 : a->is_free - b->is_free;
}

static int64_t index_of(double coordinate, double spacing) {
    double place = prowl_clamp(coordinate / spacing + CELL_OFFSET, -1e18, 1e18);
    return (int64_t)place - ((double)(int64_t)place > place);
}

static LandmarkCell cell_of(ProwlPoint point, double spacing, bool is_free) {
    return (LandmarkCell){index_of(point.x, spacing), index_of(point.y, spacing), index_of(point.height, spacing),
                          is_free};
}

static bool is_same_cell(LandmarkCell a, LandmarkCell b) {
    return a.column == b.column && a.row == b.row && a.layer == b.layer;
}

// Sorts them and drops the repeats. A cell that has a landmark stays taken.
static void merge_cells(LandmarkCells *cells) {
    if (cells->count == 0) return;
    qsort(cells->items, (size_t)cells->count, sizeof *cells->items, by_place);
    int32_t kept = 1;
    for (int32_t i = 1; i < cells->count; i++) {
        if (!is_same_cell(cells->items[i], cells->items[kept - 1])) cells->items[kept++] = cells->items[i];
    }
    cells->count = kept;
}

static ProwlPoint middle(ProwlPoint a, ProwlPoint b) {
    return (ProwlPoint){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.height + b.height) / 2};
}

// Lists every cell that a triangle may touch, by halving it until it is about the size of one.
static bool list_cells(LandmarkCells *cells, double spacing, ProwlPoint a, ProwlPoint b, ProwlPoint c) {
    double ab = prowl_gap_squared(a, b), bc = prowl_gap_squared(b, c), ca = prowl_gap_squared(c, a);
    if (prowl_max(ab, prowl_max(bc, ca)) > 16 * spacing * spacing) {
        if (bc > ab || ca > ab) return list_cells(cells, spacing, b, c, a);
        return list_cells(cells, spacing, a, middle(a, b), c) && list_cells(cells, spacing, middle(a, b), b, c);
    }
    LandmarkCell low = cell_of((ProwlPoint){prowl_min(a.x, prowl_min(b.x, c.x)), prowl_min(a.y, prowl_min(b.y, c.y)),
                                            prowl_min(a.height, prowl_min(b.height, c.height))},
                               spacing, true);
    LandmarkCell high = cell_of((ProwlPoint){prowl_max(a.x, prowl_max(b.x, c.x)), prowl_max(a.y, prowl_max(b.y, c.y)),
                                             prowl_max(a.height, prowl_max(b.height, c.height))},
                                spacing, true);
    for (LandmarkCell cell = low; cell.layer <= high.layer; cell.layer++) {
        for (cell.row = low.row; cell.row <= high.row; cell.row++) {
            for (cell.column = low.column; cell.column <= high.column; cell.column++) {
                int32_t *latest =
                    &cells->latest[(uint64_t)cell.row % REMEMBERED_SIDE][(uint64_t)cell.column % REMEMBERED_SIDE];
                if (cells->count > 0 && *latest < cells->count && is_same_cell(cells->items[*latest], cell)) continue;
                *latest = cells->count;
                if (!prowl_array_push(cells, cell)) return false;
            }
        }
    }
    return true;
}

// Hides the rounding by which two triangulations differ.
static double coarse(double value, double unit) { return floor(value / unit + 0.5) * unit; }

// PROWL_OFF_MESH if the cell has none.
static ProwlStatus find_landmark(const ProwlPerception *perception, LandmarkCell cell, ProwlPoint *found) {
    double spacing = perception->spacing, half = 0.5 - CELL_OFFSET;
    ProwlPoint centre = {((double)cell.column + half) * spacing, ((double)cell.row + half) * spacing,
                         perception->is_flat ? 0 : ((double)cell.layer + half) * spacing};
    ProwlStatus status = prowl_zone_nearest(perception->zone, centre, spacing, found);
    if (status != PROWL_OK) return status;
    ProwlVector offset = prowl_subtract(prowl_ground(*found), prowl_ground(centre));
    if (prowl_length(offset) > spacing / 1e6) { // it is on a border, so go a little further in
        ProwlVector inside = prowl_add(prowl_ground(*found), prowl_scale(offset, spacing / 8 / prowl_length(offset)));
        status = prowl_zone_nearest(perception->zone, prowl_lift(inside, found->height), spacing, found);
        if (status != PROWL_OK) return status;
    }
    double unit = spacing / 1024;
    *found = (ProwlPoint){coarse(found->x, unit), coarse(found->y, unit), coarse(found->height, unit)};
    return is_same_cell(cell_of(*found, spacing, true), cell) ? PROWL_OK : PROWL_OFF_MESH;
}

// Adds a landmark to each cell that has ground and lacks one. PROWL_BAD_ARGUMENT if there would be too many.
static ProwlStatus spread(ProwlPerception *perception, LandmarkCells *cells) {
    cells->count = 0;
    for (int32_t i = 0; i < perception->landmarks.count; i++) {
        if (!prowl_array_push(cells, cell_of(perception->landmarks.items[i], perception->spacing, false)))
            return PROWL_OUT_OF_MEMORY;
    }
    ProwlPolygon polygon;
    for (int32_t i = 0; (i = prowl_zone_next_polygon(perception->zone, i, &polygon)) >= 0; i++) {
        if (!list_cells(cells, perception->spacing, polygon.corners[0], polygon.corners[1], polygon.corners[2]))
            return PROWL_OUT_OF_MEMORY;
    }
    merge_cells(cells);
    for (int32_t i = 0; i < cells->count; i++) {
        ProwlPoint point;
        ProwlStatus status =
            cells->items[i].is_free ? find_landmark(perception, cells->items[i], &point) : PROWL_OFF_MESH;
        if (status == PROWL_OFF_MESH) continue;
        if (status != PROWL_OK) return status;
        if (perception->landmarks.count == PROWL_MAX_LANDMARKS) return PROWL_BAD_ARGUMENT;
        if (!prowl_array_push(&perception->landmarks, point)) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

void prowl_perception_accept_ground(ProwlPerception *perception) {
    perception->ground_revision = prowl_zone_ground_revision(perception->zone);
}

ProwlStatus prowl_perception_spread_landmarks(ProwlPerception *perception, double spacing) {
    perception->has_new_ground |= perception->ground_revision != prowl_zone_ground_revision(perception->zone);
    prowl_perception_accept_ground(perception);
    bool is_due = perception->has_new_ground && perception->now >= perception->spread_at + RESPREAD_SECONDS;
    if (perception->landmarks.count > 0 && !is_due) return PROWL_OK;
    ProwlZoneInfo info = prowl_zone_info(perception->zone);
    if (perception->spacing == 0) perception->spacing = spacing;
    double least = prowl_max(sqrt(prowl_gap_squared(info.min, info.max)) / 1000,
                             sqrt(info.area / (perception->landmarks.count > 0 ? PROWL_MAX_LANDMARKS : USUAL_MOST)));
    LandmarkCells cells = {NULL};
    ProwlStatus status = PROWL_BAD_ARGUMENT;
    while (perception->spacing < least || (status = spread(perception, &cells)) == PROWL_BAD_ARGUMENT) {
        perception->spacing *= 1.25;
        perception->landmarks.count = 0;
        for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) perception->teams[team].swept.count = 0;
        for (int32_t i = 0; i < perception->bodies.count; i++) perception->bodies.items[i].claim = PROWL_NOBODY;
    }
    prowl_array_free(&cells);
    perception->has_new_ground = status != PROWL_OK;
    perception->spread_at = perception->now;
    return status;
}

const ProwlPoint *prowl_perception_landmarks(const ProwlPerception *perception, int32_t *count) {
    *count = perception->landmarks.count;
    return perception->landmarks.items;
}

double prowl_perception_swept_at(const ProwlPerception *perception, int team, int32_t landmark) {
    PROWL_ASSERT(landmark >= 0 && landmark < perception->landmarks.count);
    const ProwlTeamKnowledge *knowledge = &perception->teams[team];
    return landmark < knowledge->swept.count ? knowledge->swept.items[landmark] : -INFINITY;
}

ProwlStatus prowl_perception_mark_swept(ProwlPerception *perception, int team, int32_t landmark) {
    PROWL_ASSERT(landmark >= 0 && landmark < perception->landmarks.count);
    ProwlTeamKnowledge *knowledge = &perception->teams[team];
    if (!prowl_array_reserve(&knowledge->swept, perception->landmarks.count)) return PROWL_OUT_OF_MEMORY;
    while (knowledge->swept.count < perception->landmarks.count) {
        knowledge->swept.items[knowledge->swept.count++] = -INFINITY;
    }
    knowledge->swept.items[landmark] = perception->now;
    return PROWL_OK;
}

ProwlStatus prowl_perception_sweep(ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                   const ProwlOtherSight *other) {
    const ProwlScene *scene = prowl_zone_scene(perception->zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    const ProwlPerceiver *settings = &perception->bodies.items[viewer->body].settings;
    double height = perception->is_flat ? 0 : prowl_perception_height(perception, viewer->body, viewer->state.radius);
    double range = settings->eyes.radius;
    for (int32_t i = 0; i < perception->landmarks.count; i++) {
        if (prowl_gap_squared(viewer->state.position, perception->landmarks.items[i]) > range * range) continue;
        ProwlSubject place = prowl_bare_point(perception->landmarks.items[i], height / 2);
        if (prowl_would_see(perception, scene, prowl_other_sight(other), viewer, &place, true) == 0) continue;
        if (prowl_perception_mark_swept(perception, settings->team, i) != PROWL_OK) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

void prowl_perception_claim(ProwlPerception *perception, int32_t body, int32_t landmark) {
    PROWL_ASSERT(landmark >= PROWL_NOBODY && landmark < perception->landmarks.count);
    perception->bodies.items[body].claim = landmark;
}

int32_t prowl_perception_claimed(const ProwlPerception *perception, int32_t body) {
    return perception->bodies.items[body].claim;
}

int prowl_perception_shortlist(ProwlPerception *perception, const ProwlPlacedBody *asker, const ProwlSweepQuery *query,
                               ProwlSweepChoice *choices) {
    int team = perception->bodies.items[asker->body].settings.team, count = 0;
    int32_t *rivals = perception->scratch[0].found.items, rival_count = 0;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        const ProwlObserver *body = &perception->bodies.items[i];
        if (i != asker->body && body->claim >= 0 && body->settings.team == team) rivals[rival_count++] = body->claim;
    }
    const ProwlPoint *landmarks = perception->landmarks.items;
    double bar = 0;
    for (int32_t i = 0; i < perception->landmarks.count; i++) {
        double swept_at = prowl_perception_swept_at(perception, team, i);
        double age = perception->now - prowl_max(swept_at, NEVER_SEEN_AT);
        double weight = query->unseen_only ? (double)(swept_at < 0) : age * age;
        double walk = query->range / 2 + sqrt(prowl_gap_squared(asker->state.position, landmarks[i]));
        ProwlRandom whim = {query->seed + (uint64_t)i};
        if (weight > bar * walk) weight *= 1 - WHIM * prowl_random_share(&whim);
        for (int32_t j = 0; j < rival_count && weight > bar * walk; j++) {
            double apart = prowl_gap_squared(landmarks[i], landmarks[rivals[j]]);
            if (apart < 4 * query->range * query->range)
                weight *= prowl_min(0.05 + sqrt(apart) / (2 * query->range), 1);
        }
        if (!(weight > bar * walk) || !query->can_reach(query->context, landmarks[i])) continue;
        if (count < PROWL_SHORTLIST_SIZE) count++;
        int rank = count - 1;
        for (; rank > 0 && choices[rank - 1].best_worth < weight / walk; rank--) choices[rank] = choices[rank - 1];
        choices[rank] = (ProwlSweepChoice){i, weight, weight / walk};
        if (count == PROWL_SHORTLIST_SIZE) bar = choices[count - 1].best_worth;
    }
    return count;
}
