// Writing zones, and reading Prowl's own JSON, which docs/formats.md describes.
#ifndef PROWL_FORMATS_SAVED_H
#define PROWL_FORMATS_SAVED_H

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "nav/mesh/zone.h"
#include "prowl/formats.h"

enum { PROWL_SAVED_VERSION = 1 };

// A mesh's coordinates as they will be written.
typedef struct {
    const ProwlMesh *mesh;
    int decimals; // negative for all
    ProwlVector *places;
} ProwlRounding;

// A vertex keeps more decimals where fewer would flatten or fold a triangle. Free `places`. False when memory runs out.
bool prowl_round_mesh(ProwlRounding *rounding, const ProwlMesh *mesh, int decimals);
// The point that an edge leaves, at its triangle's height.
ProwlPoint prowl_rounded_corner(const ProwlRounding *rounding, ProwlEdge edge);
// The point of a vertex, at the height of its own edge.
static inline ProwlPoint prowl_rounded_vertex(const ProwlRounding *rounding, int32_t vertex) {
    return prowl_rounded_corner(rounding, rounding->mesh->vertex_edges.items[vertex]);
}

// Whether a wall has both its vertices in common with the wall on its other side.
static inline bool prowl_is_slit(const ProwlMesh *mesh, ProwlEdge edge) {
    if (prowl_twin(mesh, edge) != PROWL_NONE) return false;
    ProwlEdge onward = mesh->vertex_edges.items[prowl_edge_vertex(mesh, prowl_next_edge(edge))];
    return prowl_edge_vertex(mesh, prowl_next_edge(onward)) == prowl_edge_vertex(mesh, edge);
}

// The user's coordinates, with `separator` between them.
void prowl_write_point(ProwlWriter *writer, ProwlFrame frame, ProwlPoint point, const char *separator);

// These set the writer's `failed` when memory runs out.
void prowl_write_obj(ProwlWriter *writer, ProwlZone *zone, int decimals);
void prowl_write_members(ProwlWriter *writer, const ProwlZone *zone);

// A saved zone being read.
typedef struct {
    const ProwlDecodeOptions *options;
    ProwlError *error;
    ProwlFrame frame;      // as it was saved
    ProwlFrame zone_frame; // as it was asked for
    double scale;
    double inset; // negative where it is not known
} ProwlSavedZone;

#define prowl_refuse_saved(saved, ...) prowl_fail((saved)->error, PROWL_BAD_DATA, __VA_ARGS__)
#define prowl_refuse_saved_key(saved, key, wanted) prowl_refuse_saved(saved, "'%s' must be %s", key, wanted)

// Appends the "vertices", "triangles" and "walls" of a JSON object to an empty soup, which the caller frees.
ProwlStatus prowl_read_saved_mesh(const ProwlSavedZone *saved, const cJSON *holder, ProwlSoup *soup);
// Reads a number, scales it, and moves on. False unless it is within range.
bool prowl_take_length(const ProwlSavedZone *saved, const cJSON **item, double *length);
// Likewise, two or three coordinates.
bool prowl_take_point(const ProwlSavedZone *saved, const cJSON **item, ProwlPoint *point);
ProwlStatus prowl_read_members(const ProwlSavedZone *saved, const cJSON *root, ProwlZone *zone);

#endif
