// From a soup to a mesh: weld, cut the faces, join the seams, and number the vertices and pieces.
// Welding moves points only on the ground plane. Heights decide which edges are joined, so floors never merge.
#ifndef PROWL_NAV_MESH_BUILD_H
#define PROWL_NAV_MESH_BUILD_H

#include "base/error.h"
#include "base/random.h"
#include "base/records.h"
#include "geometry/overlay.h"
#include "nav/mesh/locator.h"

#include <string.h>

// A place on the ground plane that any number of floors may share.
typedef struct {
    ProwlVector place;
    double weld; // how far off another place may be and still count as this one
} ProwlDraftSite;

// A site at one height.
typedef struct {
    int32_t site;
    double height;
    double low, high; // how far upright faces lead down and up from it
} ProwlDraftNode;

// A triangle that turns left.
typedef struct {
    int32_t node[3];
    ProwlEdge twin[3];
    int32_t face;
    uint8_t walls; // a bit for each edge that must stay a wall
    bool dropped;
} ProwlDraftTriangle;

typedef struct {
    const ProwlSoup *soup;
    double weld, rise; // what counts as the same place, and as the same height
    double step;       // at least `rise`
    PROWL_ARRAY(ProwlDraftSite) sites;
    PROWL_ARRAY(ProwlDraftNode) nodes;
    ProwlIndices point_nodes; // for each of the soup's points; PROWL_NONE where no face uses it
    PROWL_ARRAY(ProwlDraftTriangle) triangles;
    ProwlRepairs repairs;
} ProwlDraft;

static inline bool prowl_is_in_range(ProwlPoint point) {
    return fabs(point.x) <= PROWL_MAX_COORDINATE && fabs(point.y) <= PROWL_MAX_COORDINATE &&
           fabs(point.height) <= PROWL_MAX_COORDINATE;
}

static inline int32_t prowl_face_start(const ProwlSoup *soup, int32_t face) {
    return face > 0 ? soup->faces.items[face - 1].end : 0;
}

static inline const ProwlDraftNode *prowl_draft_node(const ProwlDraft *draft, ProwlEdge edge) {
    return &draft->nodes.items[draft->triangles.items[prowl_edge_triangle(edge)].node[prowl_edge_side(edge)]];
}

static inline ProwlVector prowl_draft_place(const ProwlDraft *draft, ProwlEdge edge) {
    return draft->sites.items[prowl_draft_node(draft, edge)->site].place;
}

static inline ProwlEdge *prowl_draft_twin(const ProwlDraft *draft, ProwlEdge edge) {
    return &draft->triangles.items[prowl_edge_triangle(edge)].twin[prowl_edge_side(edge)];
}

// Whether an edge may be joined to another.
static inline bool prowl_draft_is_open(const ProwlDraft *draft, ProwlEdge edge) {
    const ProwlDraftTriangle *triangle = &draft->triangles.items[prowl_edge_triangle(edge)];
    int side = prowl_edge_side(edge);
    return !triangle->dropped && triangle->twin[side] == PROWL_NONE && !(triangle->walls >> side & 1);
}

// Whether a triangle is about as thin as an overlay's tolerance, or turns right.
static inline bool prowl_is_sliver(ProwlVector a, ProwlVector b, ProwlVector c, double tolerance) {
    ProwlVector first = prowl_subtract(b, a), second = prowl_subtract(c, a);
    double size = prowl_max(fabs(first.x) + fabs(first.y), fabs(second.x) + fabs(second.y));
    return prowl_cross(first, second) <= tolerance * size;
}

// Building a mesh within these bounds flips away the triangles that are slivers by this tolerance.
static inline double prowl_sliver_tolerance(ProwlBounds bounds) { return 64 * prowl_overlay_tolerance(bounds); }

static inline uint64_t prowl_hash_place(uint64_t seed, ProwlVector place) {
    double coordinates[2] = {place.x + 0.0, place.y + 0.0}; // -0 becomes 0
    uint64_t bits[2];
    memcpy(bits, coordinates, sizeof bits);
    return prowl_mix(prowl_mix(seed + bits[0]) + bits[1]);
}

// Each step gives false when memory runs out.
bool prowl_draft_weld(ProwlDraft *draft, double weld);
bool prowl_draft_cut_faces(ProwlDraft *draft);
// Drops repeated triangles and folded slivers.
bool prowl_draft_prune(ProwlDraft *draft);
// Sets every twin afresh.
bool prowl_draft_join(ProwlDraft *draft);
// Splits open edges where another open edge ends on them. Join again afterwards.
bool prowl_draft_split_junctions(ProwlDraft *draft);

// Comes after the last joining.
bool prowl_draft_flip_slivers(ProwlDraft *draft);

ProwlStatus prowl_mesh_build(ProwlMesh *mesh, const ProwlSoup *soup, const ProwlZoneDefinition *definition,
                             ProwlRepairs *repairs, ProwlError *error);

// Allocates a mesh of proper triangles that share their vertices. `*mesh` is NULL after a failure.
ProwlStatus prowl_mesh_create(const ProwlSoup *soup, ProwlMesh **mesh, ProwlError *error);
// Replaces a soup's faces with the triangles of a cut, whose values are their areas.
bool prowl_soup_from_cut(ProwlSoup *soup, const ProwlCut *cut);

// The bounds of the live triangles, of which there must be some, from the index: too large by a float's rounding.
ProwlBounds prowl_mesh_indexed_bounds(const ProwlMesh *mesh);
// Gives a vertex, whose slot exists, to every triangle in the fan at the start of `corner`.
void prowl_mesh_number_fan(ProwlMesh *mesh, ProwlEdge corner, int32_t vertex, ProwlVector place);
// The entry of a triangle in the mesh's index.
ProwlEntry prowl_mesh_entry(const ProwlMesh *mesh, int32_t triangle);
// Indexes every live triangle. `entries` is scratch with room for them all.
bool prowl_mesh_index(ProwlMesh *mesh, ProwlEntries *entries);

#endif
