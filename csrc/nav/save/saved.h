// Writing zones, and reading Prowl's own JSON: one object. Unknown keys are ignored, empty lists are left out, and a
// newer version is refused. Indices count from 0. A point has the user's two or three coordinates, and a corner is a
// position in "triangles". Keys with a + came with version 2.
//
//   format, version     "prowl.zone", 2
//   frame               "y_up" or "z_up"; in 2D, "xy" or "xz"
//   inset               left out where it is unknown; +climb, +margin and +tile_size are as in ProwlZone
//   vertices, triangles flat lists; triangles are neighbours exactly where they share two vertices
//   steps               pairs of a corner and its height, where that is not its vertex's
//   walls               corners whose outgoing edge is a wall although both its vertices are shared
//   kinds               names, which triangle_kinds gives to runs of triangles: pairs of a count and a number from 1
//   sight, +floor       the ground that sight crosses, and the ground before the inset, each as a mesh like the above
//   +occluders          the level's triangles, as occluders.c writes them
//   +levels             each attached or rebaked level, as an object with the keys above
//   +pieces, +grounds, +cells, +replacements
//                       the edits of the ground, each with a "serial" that orders it; +last_serial is the latest
//   +level_disabled     true while the zone's own level is taken away
//   areas, obstacles, links
//                       each with its "id", its "order" in zone:each() and its options; a door is an obstacle with
//                       +door
//   last_id             the last id that the zone chose
//   index               base64, with a version and a checksum of its own
//
// A shape is "rings", flat lists of ground coordinates with the outline first, and its options.
#ifndef PROWL_NAV_SAVE_SAVED_H
#define PROWL_NAV_SAVE_SAVED_H

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "nav/mesh/ground.h"
#include "prowl/formats.h"

enum { PROWL_SAVED_VERSION = 2 };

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
// The muffling, and perhaps the occluders that no attached piece brought.
void prowl_write_own_occluders(ProwlWriter *writer, const ProwlZone *zone, bool with_triangles, int decimals);
// Each key has a comma before it. `levels` is what prowl_list_levels gave. With `keeps_slots` a member's "order" is its
// slot, and otherwise its rank among the slots in use.
void prowl_write_members(ProwlWriter *writer, const ProwlZone *zone, const ProwlEdits *levels, bool keeps_slots);

// Lists an edit for each different level that has been attached to a zone. Free just the list. False when memory runs
// out.
bool prowl_list_levels(const ProwlZone *zone, ProwlEdits *levels);
// A frozen zone as a JSON object, which it keeps. NULL when memory runs out.
const ProwlBytes *prowl_encoded_level(ProwlZone *level);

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
// A zone's heading, meshes and occluders.
ProwlStatus prowl_read_level(ProwlSavedZone *saved, const cJSON *root, ProwlZone **zone);

typedef struct {
    ProwlZone *zone;
} ProwlLevelEntry;

// The members of a saved zone, being read into a zone that has none.
typedef struct {
    const ProwlSavedZone *saved;
    ProwlZone *zone;
    PROWL_ARRAY(ProwlLevelEntry) levels; // it holds a reference to each
    const ProwlRoster *former; // a member with the same id and role as one of these takes its handle; may be NULL
    // The results: the edits of the ground, which are made but not entered.
    ProwlEdits edits;
    int64_t last_serial;
    bool lacks_level;
} ProwlMemberReading;

ProwlStatus prowl_read_members(ProwlMemberReading *reading, const cJSON *root);
// Adds the members of a second list whose ids are in `wanted`, with new numbers where theirs are taken.
ProwlStatus prowl_read_more_members(ProwlMemberReading *reading, const cJSON *root, const ProwlRoster *wanted);
// A zeroed id unless the item is text or a whole number.
ProwlId prowl_json_id(const cJSON *item);
void prowl_write_json_id(ProwlWriter *writer, ProwlId id);
void prowl_end_member_reading(ProwlMemberReading *reading);

#endif
