// A square lattice laid over a mesh around a start, and grown one spot at a time as a search needs it.
// A cell holds a spot for each floor or side of a wall that was reached in it: the ground nearest to its centre.
#ifndef PROWL_COVER_LATTICE_H
#define PROWL_COVER_LATTICE_H

#include "nav/mesh/query.h"

enum { PROWL_LATTICE_NEIGHBOURS = 8 };

typedef struct {
    ProwlPlace place;
    int32_t column, row;
    int32_t next_in_cell;
} ProwlSpot;

typedef struct {
    const ProwlMesh *mesh;
    ProwlVector centre;
    double spacing;
    int32_t radius;     // in cells
    ProwlIndices cells; // the first spot in each
    PROWL_ARRAY(ProwlSpot) spots;
} ProwlLattice;

// The start becomes spot 0. False when memory runs out; the lattice must be freed either way.
bool prowl_lattice_begin(ProwlLattice *lattice, const ProwlMesh *mesh, ProwlPlace start, double spacing,
                         int32_t radius);
void prowl_lattice_free(ProwlLattice *lattice);
// Lists the spots in the cells round a spot that a short walk reaches, adding those that are new. Gives how many, or -1
// when memory runs out.
int prowl_lattice_neighbours(ProwlLattice *lattice, int32_t spot, int32_t neighbours[PROWL_LATTICE_NEIGHBOURS]);
// Whether a straight walk gets to that very point, on its floor.
bool prowl_walks_to(const ProwlMesh *mesh, ProwlPlace from, ProwlPoint to);

#endif
