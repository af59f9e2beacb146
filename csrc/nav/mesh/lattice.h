// Dijkstra's flood over a square lattice that is laid on a mesh round a start, and grown as the flood needs it.
// A cell holds a point for each floor or side of a wall that was reached in it: the ground nearest to its centre.
// The caller settles a point, lists its neighbours, and offers each a cost of its own choosing.
#ifndef PROWL_NAV_MESH_LATTICE_H
#define PROWL_NAV_MESH_LATTICE_H

#include "base/heap.h"
#include "nav/mesh/query.h"

enum { PROWL_LATTICE_NEIGHBOURS = 8 };

typedef struct {
    ProwlPlace place;
    int32_t column, row;
    double cost;    // the least that was offered, or INFINITY
    int32_t parent; // the point that made that offer, or PROWL_NONE
    int32_t next_in_bucket;
    bool is_centred; // no wall has moved it from its cell's centre
    bool is_settled;
} ProwlLatticePoint;

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector centre, axis;
    double spacing;
    int32_t radius; // in cells
    PROWL_ARRAY(ProwlLatticePoint) points;
    ProwlIndices buckets; // the points, hashed by cell
    ProwlHeap open;
    int64_t work; // in the units of a search's budget, of which a line of sight takes about one
} ProwlLattice;

// The start becomes point 0, at a cost of 0. Columns count along `axis`, a unit vector. Memory follows the points that
// are reached, whatever the radius. False when memory runs out; the lattice must be ended either way.
bool prowl_lattice_start(ProwlLattice *lattice, const ProwlMesh *mesh, ProwlPlace start, double spacing,
                         ProwlVector axis, int32_t radius);
void prowl_lattice_end(ProwlLattice *lattice);
// Settles the cheapest point that has had an offer, and gives it; PROWL_NONE when there is none left.
int32_t prowl_lattice_settle(ProwlLattice *lattice);
// Lists the points in the cells round a point that a short walk reaches, adding those that are new. Gives how many, or
// -1 when memory runs out.
int prowl_lattice_expand(ProwlLattice *lattice, int32_t point, int32_t neighbours[PROWL_LATTICE_NEIGHBOURS]);
// Sets `point` to the one that stands for a place, such as the end of a link, adding it if need be; or to PROWL_NONE if
// its cell is full or beyond the radius. False when memory runs out.
bool prowl_lattice_enter(ProwlLattice *lattice, ProwlPlace place, int32_t *point);
// An offer counts if the point is not settled and has had none as cheap. False when memory runs out.
bool prowl_lattice_offer(ProwlLattice *lattice, int32_t point, int32_t parent, double cost);

#endif
