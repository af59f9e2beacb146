// A noise reaches an ear straight, through whatever is in the way, or round corners, whichever is louder. A way's cost
// is its length over the share of the range that it keeps through doors, walls and floors.
//
// The ways round are found by Dijkstra's search over bends: points in the air beside the corners of walls and
// obstacles, and at the openings where air leads off the ground. The ground's triangles only say which bends may see
// each other. Rays decide.
#ifndef PROWL_SENSE_SOUND_H
#define PROWL_SENSE_SOUND_H

#include "sense/ray.h"

// The best way to a bend so far. A bend has one through open air, and one that is muffled, which may be louder here
// and yet fade sooner.
typedef struct {
    double length, gain; // the gain is the share of the range that is left; 0 while there is no way
    double cost;         // once settled: no less than that of any way settled before it
    int32_t parent;      // twice a bend's number, plus 1 for its muffled way; PROWL_NONE at the source
    int32_t via;         // the bend that offered it, which the way may have cut past
    bool is_settled;
} ProwlSoundWay;

typedef struct {
    ProwlPoint point;
    ProwlPlace ground; // under it, strictly inside its triangle
    int32_t next_in_triangle;
    int32_t partner;      // the other end of an opening, or PROWL_NONE
    ProwlVector walls[2]; // at a corner: unit vectors along the two walls, away from it. Otherwise zero
    ProwlVector corner;   // the real one, which the bend may stand clear of
    ProwlVector edge;     // the unit direction of the level edge that it passes over; else zero
    ProwlVector opening;  // where the opening that it belongs to leaves the ground
    uint32_t search;      // the ways are of the search with this stamp
    uint32_t listener;    // equals the stamp of the listener that may see it
    int32_t hidden_from;  // the last way from whose end it was found to be out of sight
    ProwlSoundWay ways[2];
} ProwlBend;

// The directions from one place that pass through an edge.
typedef struct {
    ProwlEdge edge;
    int32_t budget;
    ProwlVector right, left;
} ProwlSoundCone;

typedef struct {
    int32_t first_bend;
    uint32_t level; // the stamp of the level for which its openings were looked for
} ProwlSoundTriangle;

typedef struct {
    const ProwlScene *scene;
    const ProwlMesh *mesh;
    ProwlPoint given_source, source; // the second is clear of the floor
    double range;
    uint64_t revision; // of the scene
    bool has_begun;
    bool failed; // memory ran out

    // Openings last until the level changes, and come first. The other bends last for one search.
    PROWL_ARRAY(ProwlBend) bends;
    int32_t opening_count;
    uint64_t level_revision;
    PROWL_ARRAY(ProwlSoundTriangle) triangles;
    PROWL_ARRAY(uint32_t) vertex_stamps; // the search's, once a vertex has the bend that it needs

    uint32_t level, search, listener;
    double reach; // the most that a way may cost before it is straightened
    double settled_cost;
    ProwlHeap open;
    PROWL_ARRAY(ProwlSoundCone) cones;
    ProwlIndices seen, heard; // bends that are in view of a bend, and of the ear
} ProwlSound;

// A point of a way. Ways are listed from the ear back, and the gain is of the leg that arrives at the point.
typedef struct {
    ProwlPoint point;
    ProwlVector corner, edge;
    double gain;
} ProwlWayPoint;

// sound_legs.c
// The share of its range that a sound keeps along a straight leg; 0 if that is under `least`.
double prowl_leg_gain(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, bool ends_at_ear, double least);
// Shortens a way between its two ends, and gives how many points are left.
int prowl_pull_tight(const ProwlScene *scene, ProwlWayPoint *points, int count);
double prowl_obstacle_muffling(const ProwlScene *scene, const ProwlObstacle *obstacle);

// sound_bends.c. Memory running out sets `failed`.
// Drops the last search's bends, and makes those of the openings and obstacles within reach of the source.
void prowl_begin_bends(ProwlSound *sound);
// Gives its number, or PROWL_NONE on failure. Others can find it only if it `is_listed`.
int32_t prowl_add_bend(ProwlSound *sound, ProwlPoint point, ProwlPlace ground, bool is_listed);
// The ground of the room that a point is in, strictly inside a triangle. False if it is in none.
bool prowl_ground_under(const ProwlSound *sound, ProwlPoint point, ProwlPlace *ground);
// Lists the bends that lie over ground in plain view of a place, within a distance. With a `side`, only those that are
// to the left of that direction count. With `is_near`, the view ends after a few triangles, as any does on a slope.
void prowl_find_bends(ProwlSound *sound, ProwlPlace from, double distance, ProwlVector side, bool is_near,
                      ProwlIndices *found);
// Whether no fixed occluder lies between two points.
bool prowl_is_open_air(const ProwlScene *scene, ProwlPoint from, ProwlPoint to);
ProwlPlace prowl_inside_triangle(const ProwlMesh *mesh, ProwlPlace place);

// sound_openings.c: adds the bends where air leads over a triangle's borders to other ground.
void prowl_add_openings(ProwlSound *sound, int32_t triangle);

// Heights over the ground, in the scene's body radii.
#define PROWL_BEND_HEIGHT 2.0

#endif
