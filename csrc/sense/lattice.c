#include "sense/lattice.h"

enum { MOST_SPOTS_A_CELL = 6, MOST_NEARBY_TRIANGLES = 48 };

// In spacings: far enough to take in the cells round a spot.
#define NEARBY 2.0

static const int OFFSETS[PROWL_LATTICE_NEIGHBOURS][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                                         {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

// The triangles that are joined to a spot's own without going far from it.
typedef struct {
    int32_t triangles[MOST_NEARBY_TRIANGLES];
    ProwlVector corners[MOST_NEARBY_TRIANGLES][3];
    int count;
} Nearby;

bool prowl_walks_to(const ProwlMesh *mesh, ProwlPlace from, ProwlPoint to) {
    ProwlWalk walk = prowl_mesh_walk(mesh, from, prowl_ground(to), NULL, NULL);
    return walk.wall == PROWL_NONE && fabs(walk.end.point.height - to.height) <= 100 * mesh->tolerance;
}

static int32_t *cell_at(const ProwlLattice *lattice, int32_t column, int32_t row) {
    return &lattice->cells.items[(row + lattice->radius) * (2 * lattice->radius + 1) + column + lattice->radius];
}

static bool add_spot(ProwlLattice *lattice, ProwlPlace place, int32_t column, int32_t row) {
    int32_t *cell = cell_at(lattice, column, row);
    if (!prowl_array_push(&lattice->spots, (ProwlSpot){place, column, row, *cell})) return false;
    *cell = lattice->spots.count - 1;
    return true;
}

bool prowl_lattice_begin(ProwlLattice *lattice, const ProwlMesh *mesh, ProwlPlace start, double spacing,
                         int32_t radius) {
    *lattice = (ProwlLattice){.mesh = mesh, .centre = prowl_ground(start.point), .spacing = spacing, .radius = radius};
    if (!prowl_array_resize(&lattice->cells, (2 * radius + 1) * (2 * radius + 1))) return false;
    for (int32_t i = 0; i < lattice->cells.count; i++) lattice->cells.items[i] = PROWL_NONE;
    return add_spot(lattice, start, 0, 0);
}

void prowl_lattice_free(ProwlLattice *lattice) {
    prowl_array_free(&lattice->cells);
    prowl_array_free(&lattice->spots);
}

static double squared_gap(ProwlVector a, ProwlVector b, ProwlVector spot) {
    return prowl_distance_squared(spot, prowl_between(a, b, prowl_nearest_share(a, b, spot)));
}

static void gather_nearby(const ProwlLattice *lattice, ProwlPlace from, Nearby *nearby) {
    const ProwlMesh *mesh = lattice->mesh;
    double reach = NEARBY * lattice->spacing;
    nearby->triangles[nearby->count++] = from.triangle;
    for (int next = 0; next < nearby->count; next++) {
        for (int side = 0; side < 3; side++) {
            ProwlEdge edge = prowl_edge(nearby->triangles[next], side);
            ProwlVector corner = prowl_edge_start(mesh, edge);
            nearby->corners[next][side] = corner;
            ProwlEdge twin = prowl_twin(mesh, edge);
            if (twin == PROWL_NONE || nearby->count == MOST_NEARBY_TRIANGLES) continue;
            int known = nearby->count - 1;
            while (known >= 0 && nearby->triangles[known] != prowl_edge_triangle(twin)) known--;
            if (known < 0 &&
                squared_gap(corner, prowl_edge_end(mesh, edge), prowl_ground(from.point)) <= reach * reach) {
                nearby->triangles[nearby->count++] = prowl_edge_triangle(twin);
            }
        }
    }
}

// The squared distance from a spot to a triangle; or `least`, as soon as it is plainly no less than that.
static double squared_gap_to(const ProwlVector corners[3], ProwlVector spot, double least) {
    double nearest = INFINITY;
    for (int side = 0; side < 3; side++) {
        ProwlVector a = corners[side];
        ProwlVector b = corners[side == 2 ? 0 : side + 1];
        double left = prowl_cross(prowl_subtract(b, a), prowl_subtract(spot, a));
        if (left >= 0) continue;
        if (left * left >= least * prowl_distance_squared(a, b)) return least;
        nearest = prowl_min(nearest, squared_gap(a, b, spot));
    }
    return nearest < INFINITY ? nearest : 0;
}

// Where a wall is in the way, the nearby ground that is nearest to the centre will do, if it is in the cell. That is
// how the lattice gets round corners, and through doors that are narrower than its spacing.
static bool reach_cell(const ProwlLattice *lattice, ProwlPlace from, ProwlVector centre, Nearby *nearby,
                       ProwlPlace *place) {
    ProwlWalk walk = prowl_mesh_walk(lattice->mesh, from, centre, NULL, NULL);
    *place = walk.end;
    if (walk.wall == PROWL_NONE) return true;
    if (nearby->count == 0) gather_nearby(lattice, from, nearby);
    double least = 0.5 * lattice->spacing * lattice->spacing;
    int32_t nearest = PROWL_NONE;
    for (int i = 0; i < nearby->count; i++) {
        double squared = squared_gap_to(nearby->corners[i], centre, least);
        if (squared < least) nearest = nearby->triangles[i];
        least = prowl_min(least, squared);
    }
    if (nearest == PROWL_NONE) return false;
    *place = prowl_mesh_settle(lattice->mesh, prowl_mesh_place_in(lattice->mesh, nearest, centre), PROWL_NONE);
    return true;
}

// Sets `found` to the cell's spot for that piece of ground, or to PROWL_NONE if the cell is full.
static bool find_spot(ProwlLattice *lattice, ProwlPlace place, int32_t column, int32_t row, int32_t *found) {
    int held = 0;
    for (*found = *cell_at(lattice, column, row); *found != PROWL_NONE; held++) {
        const ProwlSpot *spot = &lattice->spots.items[*found];
        if (spot->place.triangle == place.triangle || prowl_walks_to(lattice->mesh, place, spot->place.point))
            return true;
        *found = spot->next_in_cell;
    }
    if (held == MOST_SPOTS_A_CELL) return true;
    *found = lattice->spots.count;
    return add_spot(lattice, place, column, row);
}

int prowl_lattice_neighbours(ProwlLattice *lattice, int32_t spot, int32_t neighbours[PROWL_LATTICE_NEIGHBOURS]) {
    ProwlSpot from = lattice->spots.items[spot];
    Nearby nearby;
    nearby.count = 0;
    int count = 0;
    for (int i = 0; i < PROWL_LATTICE_NEIGHBOURS; i++) {
        int32_t column = from.column + OFFSETS[i][0];
        int32_t row = from.row + OFFSETS[i][1];
        if (column * column + row * row > lattice->radius * lattice->radius) continue;
        ProwlVector centre = prowl_add(lattice->centre, prowl_scale((ProwlVector){column, row}, lattice->spacing));
        int32_t first = *cell_at(lattice, column, row);
        if (first != PROWL_NONE && prowl_walks_to(lattice->mesh, from.place, lattice->spots.items[first].place.point)) {
            neighbours[count++] = first;
            continue;
        }
        ProwlPlace place;
        if (!reach_cell(lattice, from.place, centre, &nearby, &place)) continue;
        if (!find_spot(lattice, place, column, row, &neighbours[count])) return -1;
        count += neighbours[count] != PROWL_NONE;
    }
    return count;
}
