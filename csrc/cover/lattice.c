#include "cover/lattice.h"

enum { MOST_SPOTS_A_CELL = 6, MOST_NEARBY_TRIANGLES = 48 };

// In spacings: far enough to take in the cells round a spot.
#define NEARBY 2.0

static const int OFFSETS[PROWL_LATTICE_NEIGHBOURS][2] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                                         {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

// The triangles that are joined to a spot's own without going far from it.
typedef struct {
    int32_t triangles[MOST_NEARBY_TRIANGLES];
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

static void gather_nearby(const ProwlLattice *lattice, ProwlPlace from, Nearby *nearby) {
    const ProwlMesh *mesh = lattice->mesh;
    ProwlVector spot = prowl_ground(from.point);
    nearby->triangles[nearby->count++] = from.triangle;
    for (int next = 0; next < nearby->count; next++) {
        for (int side = 0; side < 3 && nearby->count < MOST_NEARBY_TRIANGLES; side++) {
            ProwlEdge twin = prowl_twin(mesh, prowl_edge(nearby->triangles[next], side));
            if (twin == PROWL_NONE) continue;
            int known = 0;
            while (known < nearby->count && nearby->triangles[known] != prowl_edge_triangle(twin)) known++;
            if (known < nearby->count) continue;
            ProwlVector a = prowl_edge_start(mesh, twin);
            ProwlVector b = prowl_edge_end(mesh, twin);
            double gap = prowl_distance(spot, prowl_between(a, b, prowl_nearest_share(a, b, spot)));
            if (gap <= NEARBY * lattice->spacing) nearby->triangles[nearby->count++] = prowl_edge_triangle(twin);
        }
    }
}

// Where a wall is in the way, the nearby ground that is nearest to the centre will do, if it is in the cell. That is
// how the lattice gets round corners, and through doors that are narrower than its spacing.
static bool reach_cell(const ProwlLattice *lattice, ProwlPlace from, ProwlVector centre, Nearby *nearby,
                       ProwlPlace *place) {
    ProwlWalk walk = prowl_mesh_walk(lattice->mesh, from, centre, NULL, NULL);
    *place = walk.end;
    if (walk.wall == PROWL_NONE) return true;
    if (nearby->count == 0) gather_nearby(lattice, from, nearby);
    double least = INFINITY;
    for (int i = 0; i < nearby->count; i++) {
        ProwlPlace candidate = prowl_mesh_place_in(lattice->mesh, nearby->triangles[i], centre);
        double squared = prowl_distance_squared(prowl_ground(candidate.point), centre);
        if (squared < least) *place = candidate;
        least = prowl_min(least, squared);
    }
    if (least > 0.5 * lattice->spacing * lattice->spacing) return false;
    *place = prowl_mesh_settle(lattice->mesh, *place, PROWL_NONE);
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
        ProwlPlace place;
        if (!reach_cell(lattice, from.place, centre, &nearby, &place)) continue;
        if (!find_spot(lattice, place, column, row, &neighbours[count])) return -1;
        count += neighbours[count] != PROWL_NONE;
    }
    return count;
}
