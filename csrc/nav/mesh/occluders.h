// The level's triangles that a zone keeps for sight and sound, as plain geometry. The sense part indexes them.
#ifndef PROWL_NAV_MESH_OCCLUDERS_H
#define PROWL_NAV_MESH_OCCLUDERS_H

#include "base/array.h"
#include "prowl/occluders.h"

typedef struct {
    int32_t corners[3];
} ProwlOccluder;

// Triangles that never change once they are made, so that zones and placements can share them.
// Every point is finite and is a corner of some triangle.
typedef struct {
    int references;
    PROWL_ARRAY(ProwlPoint) points;
    PROWL_ARRAY(ProwlOccluder) triangles;
    int32_t skipped; // faces that were unusable
} ProwlOccluderSet;

typedef struct {
    ProwlOccluderSet *set;
    ProwlPoint offset;
    int64_t key;       // a new one each time that it comes into use
    int64_t given_key; // its first, by which it is removed
    bool is_of_piece;
} ProwlOccluderPlacement;

// Zeroed, it holds nothing and has the default muffling.
typedef struct {
    PROWL_ARRAY(ProwlOccluderPlacement) placements; // by rising key
    PROWL_ARRAY(ProwlOccluderPlacement) disabled;   // the zone's own, while its level is disabled
    int64_t revision;                               // rises with each change; keys are taken from it
    double body_height;                             // for which the zone was baked, or 0
    bool has_muffling;
    ProwlMuffling muffling;
} ProwlOccluders;

// The set starts with one reference. PROWL_BAD_DATA for a corner that is not a vertex, or if no face is usable.
ProwlStatus prowl_occluder_set_create(const ProwlSoup *level, ProwlOccluderSet **set, ProwlError *error);
// Takes NULL.
void prowl_occluder_set_release(ProwlOccluderSet *set);
size_t prowl_occluder_set_bytes(const ProwlOccluderSet *set);

// The zone takes a reference of its own. `key` may be NULL. False when memory runs out.
bool prowl_zone_place_occluders(ProwlZone *zone, ProwlOccluderSet *set, ProwlPoint offset, int64_t *key);

// Takes the placements that no piece brought out of use, or puts them back. The list that they go to has room.
void prowl_enable_own_occluders(ProwlOccluders *occluders, bool enabled);

void prowl_occluders_free(ProwlOccluders *occluders);
size_t prowl_occluders_bytes(const ProwlOccluders *occluders);

#endif
