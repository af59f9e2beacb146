// Sight and sound in a zone: rays, how much of a body shows, the outline of a view, and how loud a noise is.
// In a 2D zone every height is ignored.
#ifndef PROWL_SENSE_H
#define PROWL_SENSE_H

#include "prowl/occluders.h"

#ifdef __cplusplus
extern "C" {
#endif

// A zone's occluders, obstacles, shut doors and concealing volumes, indexed for rays. The zone owns it.
typedef struct ProwlScene ProwlScene;

// Builds the scene or brings it up to date; NULL when memory runs out. Ask again after any change to the zone, which is
// free if there was none. Every function that takes a const scene may be called from several threads at once.
PROWL_API const ProwlScene *prowl_zone_scene(ProwlZone *zone);

// How well an eye sees a point: 1 through clear air, less through a concealing volume, and 0 if it is hidden.
// A surface that either end lies on does not block, nor does an obstacle that the eye is inside.
PROWL_API double prowl_scene_clarity(const ProwlScene *scene, ProwlPoint eye, ProwlPoint point);

static inline bool prowl_scene_sees(const ProwlScene *scene, ProwlPoint eye, ProwlPoint point) {
    return prowl_scene_clarity(scene, eye, point) > 0;
}

typedef struct {
    ProwlPoint point;
    ProwlPoint normal;    // a unit vector, on the side that the ray came from
    double distance;      // from the start of the ray
    ProwlHandle obstacle; // zeroed where the level itself was hit
} ProwlRayHit;

// The first thing on a segment that blocks sight; false if there is none. Concealing volumes are passed through.
PROWL_API bool prowl_scene_cast(const ProwlScene *scene, ProwlPoint from, ProwlPoint to, ProwlRayHit *hit);

// True only if nothing blocks or conceals within a box, so that every point in it sees every other.
PROWL_API bool prowl_scene_is_empty(const ProwlScene *scene, ProwlBounds bounds, double low, double high);

// The point `height` above a body's feet, or just under the ceiling where that is lower.
PROWL_API ProwlPoint prowl_scene_raise(const ProwlScene *scene, ProwlPoint feet, double height);

// A navmesh lies only roughly on the real floor. A point that is on the zone's ground is put just above that floor, and
// any other is left as it is.
PROWL_API ProwlPoint prowl_scene_settle(const ProwlScene *scene, ProwlPoint point);

// A body's height where none is given, and the share of that at which its eyes are.
#define PROWL_BODY_HEIGHT_IN_RADII 4.5
#define PROWL_EYE_SHARE_OF_HEIGHT (8.0 / 9)

// A body as others see it: an upright cylinder, or a disc in 2D.
typedef struct {
    ProwlPoint feet;
    double height, radius;
} ProwlFigure;

// A further condition on a line of sight, such as what a game has drawn on a fog.
typedef bool ProwlSightTest(void *context, ProwlPoint eye, ProwlPoint point);

typedef struct {
    ProwlPoint eye;
    ProwlSightTest *test; // may be NULL; it is asked only about lines that the scene leaves open
    void *context;
    ProwlSightTest *opens; // may be NULL; it is asked about lines that the scene blocks, and may let them through
    int32_t located;       // 0, or what prowl_scene_locate_eye gave for this eye in the scene as it now is
} ProwlViewer;

// Finds an eye on the ground, which makes looking from it quicker and changes no result. 0 where it would not help.
// `hint` may be any number; an earlier answer for a place nearby saves time.
PROWL_API int32_t prowl_scene_locate_eye(const ProwlScene *scene, ProwlPoint eye, int32_t hint);

// The share of a body that shows, from 0 to 1, thinned by concealment. Parts that poke through a wall do not show.
PROWL_API double prowl_scene_exposure(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure);
// Whether the exposure is more than 0, at the cost of about one ray for a body in plain view.
PROWL_API bool prowl_scene_shows(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure);

// Whether a body is hidden with a little to spare, by a closer look at its whole outline. If so, it does not show.
PROWL_API bool prowl_scene_hides(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlFigure *figure);

// The ground between two lines that leave an apex, turning left by less than half a turn. A zeroed one is everywhere.
typedef struct {
    ProwlVector apex, right, left;
} ProwlViewWindow;

typedef struct {
    ProwlPoint eye;
    double radius;
    double heading, angle; // the cone's middle and its full width, in radians; 2 pi or more sees all round
    // For a caller that looks all round, clips the view and traces the rest: it ends at or past the square round the
    // circle, and obstacles that have a top or a bottom are left out.
    bool is_rough;
    bool ignores_level;     // only obstacles and shut doors block
    int32_t located;        // as a viewer's
    ProwlViewWindow window; // holds the eye; the outline need be true only within it
} ProwlViewCone;

// A zeroed outline is empty; it owns its memory, and may be filled again and again.
typedef struct {
    struct {
        ProwlVector *items;
        int32_t count, capacity;
    } points;
    struct ProwlOutliner *outliner; // working memory
} ProwlViewOutline;

// The outline of what an eye sees at its own height, in the order of rising angle. A cone's outline starts with the
// eye. The rim is a polygon inside the circle. False when memory runs out.
PROWL_API bool prowl_scene_outline(const ProwlScene *scene, const ProwlViewCone *cone, ProwlViewOutline *outline);
PROWL_API void prowl_view_outline_free(ProwlViewOutline *outline);

typedef struct {
    double loudness; // 1 at the source, falling evenly to 0 where the noise can no longer be heard
    double distance; // how far it came
    ProwlPoint from; // where it seems to come from: the last corner that it turned, or else the source
    bool is_muffled; // it came through a door, a wall or a floor
} ProwlHearing;

// How a noise that carries `range` through open air reaches an ear, by the loudest way. Give the source where it really
// is: on the floor, on a table or at head height. Ears that listen for one noise in turn share its ways round corners,
// and only rounding depends on who listened before. PROWL_OK, PROWL_UNREACHABLE if it is not heard,
// PROWL_OUT_OF_MEMORY, or PROWL_BAD_ARGUMENT if the zone has changed since prowl_zone_scene was last called.
PROWL_API ProwlStatus prowl_query_hear(ProwlQuery *query, ProwlPoint source, double range, ProwlPoint ear,
                                       ProwlHearing *hearing);

#ifdef __cplusplus
}
#endif
#endif
