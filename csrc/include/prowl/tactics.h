// The hot loops of NPCs that work together: a map of where a target could be, and spots and routes about a threat.
// Both follow the ground on every floor, through the doors that the walker may open, and over links.
#ifndef PROWL_TACTICS_H
#define PROWL_TACTICS_H

#include "prowl/path.h"
#include "prowl/perception.h"

#ifdef __cplusplus
extern "C" {
#endif

// A status is PROWL_OK, one that is named, or PROWL_OUT_OF_MEMORY.

typedef struct {
    double radius, height; // of its body; the radius is positive
    double clearance;
    const ProwlCosts *costs; // only what it forbids counts; may be NULL
} ProwlWalker;

// A search map has cells a few radii apart. Each has a chance, from 0 to 1, that is 0 where the target cannot be.
// Chance spreads at the target's speed, fades slowly with the way it has come, and fades fast over ground that has
// been cleared, so every search ends. Times are the caller's, and never go back.
typedef struct ProwlSearchMap ProwlSearchMap;

enum { PROWL_MAX_SEARCH_CELLS = 4096 };

// It starts empty. NULL when memory runs out.
PROWL_API ProwlSearchMap *prowl_search_map_create(void);
PROWL_API void prowl_search_map_destroy(ProwlSearchMap *map);
PROWL_API size_t prowl_search_map_bytes(const ProwlSearchMap *map);

typedef struct {
    ProwlPoint point;
    double time;
    double speed;  // the target's, and positive
    double radius; // the longest walk from the point that is worth searching, and positive
    double area;   // about the most ground that is, and positive
} ProwlLastSighting;

// Puts all the chance at a sighting. The map is left empty if there is no ground near it, or memory runs out.
PROWL_API ProwlStatus prowl_search_map_start(ProwlSearchMap *map, ProwlZone *zone, const ProwlWalker *walker,
                                             const ProwlLastSighting *sighting, double now);
// Spreads the chance up to now. It also follows the zone's changes, within a few seconds.
PROWL_API ProwlStatus prowl_search_map_spread(ProwlSearchMap *map, ProwlZone *zone, const ProwlWalker *walker,
                                              double now);
// Clears the cells at which the viewer would see somebody of its own size who crouched, and had that
// visibility. `other` may be NULL.
PROWL_API ProwlStatus prowl_search_map_look(ProwlSearchMap *map, ProwlPerception *perception,
                                            const ProwlPlacedBody *viewer, const ProwlOtherSight *other,
                                            double visibility, double now);
// The chance at the cell nearest to a point, or 0 if none is near. With `clears`, that cell is then cleared.
PROWL_API double prowl_search_map_chance(ProwlSearchMap *map, ProwlPoint point, bool clears);
// How many cells have a chance.
PROWL_API int32_t prowl_search_map_left(const ProwlSearchMap *map);
PROWL_API double prowl_search_map_spacing(const ProwlSearchMap *map);
// Gives false past the last cell.
PROWL_API bool prowl_search_map_cell(const ProwlSearchMap *map, int32_t cell, ProwlPoint *point, double *chance);

typedef struct {
    ProwlPoint position;
    double range;             // how far it sees, and positive
    const ProwlPoint *rivals; // where the other searchers are going
    int32_t rival_count;
    uint64_t seed; // luck counts a little, so that no two searches are alike
} ProwlSearchMapQuery;

// The cell with the most chance about it for the walk, away from the rivals. PROWL_UNREACHABLE if the map is empty.
PROWL_API ProwlStatus prowl_search_map_choose(ProwlSearchMap *map, const ProwlZone *zone,
                                              const ProwlSearchMapQuery *query, ProwlPoint *goal);
// A doorway or a link's end that the searcher can get to first, and behind which lies much ground that is clear.
// `inward` is a point on the side where the target may be. PROWL_UNREACHABLE if there is none.
PROWL_API ProwlStatus prowl_search_map_exit(ProwlSearchMap *map, const ProwlZone *zone,
                                            const ProwlSearchMapQuery *query, ProwlPoint *station, ProwlPoint *inward);

// The bytes belong inside a save that has a version and a checksum.
PROWL_API ProwlStatus prowl_search_map_encode(ProwlSearchMap *map, const ProwlZone *zone, ProwlBytes *bytes);
// Fills a new map. After a failure, such as PROWL_BAD_DATA, it can only be destroyed.
PROWL_API ProwlStatus prowl_search_map_decode(ProwlSearchMap *map, const void *bytes, size_t size);
// Call it once the zone has been restored as well, so that this does not count as a change.
PROWL_API void prowl_search_map_accept_zone(ProwlSearchMap *map, const ProwlZone *zone);

enum { PROWL_MAX_STANDPOINTS = 256 };

typedef struct {
    ProwlPoint point;
    ProwlPoint peek; // a step or two away, in the threat's sight; or else the point itself
} ProwlStandpoint;

typedef struct {
    ProwlStandpoint items[PROWL_MAX_STANDPOINTS];
    int32_t count;
} ProwlStandpoints;

// A lattice of points within a walk of `radius`, nearest first. With a threat it gives only those that hide the
// walker, and first those that it can peek from. Both lengths are positive.
PROWL_API ProwlStatus prowl_zone_find_candidates(ProwlZone *zone, const ProwlWalker *walker, ProwlPoint around,
                                                 double radius, double spacing, const ProwlViewer *threat,
                                                 ProwlStandpoints *found);

typedef struct {
    ProwlPoint from, to;
    ProwlPoint threat; // its feet
    ProwlViewer viewer;
    double berth; // how far to keep from it; positive
} ProwlWayRound;

// Points to pass, ending with `to`, on a way that keeps its distance from a threat and out of its sight where it can.
// PROWL_UNREACHABLE if that is too far round.
PROWL_API ProwlStatus prowl_zone_find_detour(ProwlZone *zone, const ProwlWalker *walker, const ProwlWayRound *detour,
                                             ProwlStandpoints *found);
// How much of a path's length a threat sees the walker on.
PROWL_API double prowl_scene_exposed_length(const ProwlScene *scene, const ProwlWalker *walker,
                                            const ProwlViewer *threat, const ProwlPath *path);

#ifdef __cplusplus
}
#endif
#endif
