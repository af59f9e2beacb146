// Plain geometry that goes into Prowl: shapes on the ground, and faces as a file or a builder lists them.
#ifndef PROWL_GEOMETRY_H
#define PROWL_GEOMETRY_H

#include "prowl/types.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PROWL_MAX_RING_DEPTH = 16 };

// An outline with holes, in either winding. A zeroed shape is empty; it owns its arrays.
typedef struct {
    struct {
        ProwlVector *items;
        int32_t count, capacity;
    } points;
    struct {
        int32_t *items; // where each ring ends in `points`: the outline first, then the holes
        int32_t count, capacity;
    } ring_ends;
    // Empty unless a hole has holes. Then one for each ring: 0 for the outline, 1 for its holes, 2 for the islands in
    // the hole before, and so on, below PROWL_MAX_RING_DEPTH.
    struct {
        uint8_t *items;
        int32_t count, capacity;
    } ring_depths;
    // A circle also has its outline in `points`, as a polygon. `radius` is 0 for any other shape.
    ProwlVector centre;
    double radius;
    double bottom, top; // the floors that it touches in a 3D zone; -INFINITY and INFINITY for all
    bool see_through;
    bool has_muffling;
    double muffling;    // the share of a sound that is lost in passing through it
    double sight_depth; // if positive, it blocks no ground and only conceals: sight reaches this far into it
} ProwlShape;

static inline int prowl_ring_depth(const ProwlShape *shape, int32_t ring) {
    return ring < shape->ring_depths.count ? shape->ring_depths.items[ring] : ring > 0;
}

PROWL_API void prowl_shape_free(ProwlShape *shape);
// False when memory runs out.
PROWL_API bool prowl_shape_copy(ProwlShape *copy, const ProwlShape *shape);

// Each of these adds a ring: the outline first, then the holes. False when memory runs out.
PROWL_API bool prowl_shape_add_ring(ProwlShape *shape, const ProwlVector *points, int32_t count);
PROWL_API bool prowl_shape_add_rectangle(ProwlShape *shape, ProwlBounds rectangle);
// The polygon's sides touch the circle from outside, and its corners are within 2% of the radius beyond it.
PROWL_API bool prowl_shape_add_circle(ProwlShape *shape, ProwlVector centre, double radius);

PROWL_API ProwlBounds prowl_shape_bounds(const ProwlShape *shape);
// Inside the outline and in none of the holes. A ring holds whatever it winds round, and its own border.
PROWL_API bool prowl_shape_contains(const ProwlShape *shape, ProwlVector place);

// A name for a kind of ground or of link, such as "water" or "ladder", by its number in a ProwlKinds. 0 is no name.
typedef uint8_t ProwlKind;

enum { PROWL_MAX_KINDS = 256 };

// A zeroed table is empty.
typedef struct {
    char *names[PROWL_MAX_KINDS];
    int count; // of names, which are numbered from 1
} ProwlKinds;

// Finds the name or adds it. PROWL_BAD_ARGUMENT when the table is full.
PROWL_API ProwlStatus prowl_kinds_add(ProwlKinds *kinds, const char *name, ProwlKind *kind, ProwlError *error);
PROWL_API void prowl_kinds_free(ProwlKinds *kinds);

typedef struct {
    int32_t end; // where the face ends in `corners`
    ProwlKind area;
} ProwlFace;

typedef struct {
    ProwlPoint from, to;
    double cost; // negative for its length
    ProwlKind kind;
    bool both_ways;
} ProwlSoupLink;

// Faces in any winding, perhaps concave, unwelded or repeated. A zeroed soup is empty; it owns its arrays.
typedef struct {
    struct {
        ProwlPoint *items;
        int32_t count, capacity;
    } points;
    struct {
        int32_t *items; // indices into `points`, from 0
        int32_t count, capacity;
    } corners;
    struct {
        ProwlFace *items;
        int32_t count, capacity;
    } faces;
    struct {
        int32_t *items; // positions in `corners`: the edge that leaves that corner is a wall, whatever lies beyond
        int32_t count, capacity;
    } walls;
    struct {
        ProwlSoupLink *items;
        int32_t count, capacity;
    } links;
    ProwlKinds kinds;
} ProwlSoup;

PROWL_API void prowl_soup_free(ProwlSoup *soup);

#ifdef __cplusplus
}
#endif
#endif
