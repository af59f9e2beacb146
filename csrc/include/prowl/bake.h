// Baking: from a level's geometry to the zone that an agent can walk.
// The import part plans the tiles and joins them. A ProwlBaker, which the optional library prowl_bake gives, bakes each
// one.
#ifndef PROWL_BAKE_H
#define PROWL_BAKE_H

#include "prowl/import.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ProwlBaker ProwlBaker;
typedef struct ProwlBake ProwlBake;

// In prowl_bake, which links Recast.
PROWL_API const ProwlBaker *prowl_recast_baker(void);

// How the corners of a floor run, seen from above with right-handed axes.
typedef enum { PROWL_COUNTERCLOCKWISE, PROWL_CLOCKWISE, PROWL_EITHER_WINDING } ProwlWinding;

// A negative length takes its default.
typedef struct {
    double radius;      // a quarter of `height`, or 0.5
    double height;      // four times `radius`, or 2
    double step;        // the highest ledge to climb; a quarter of `height`
    double slope;       // the steepest ground, in radians
    double cell_size;   // half of `radius`, or down to a sixth where `step` and `slope` need it
    double cell_height; // a twentieth of `height`
    int tile_size;      // the most cells along a tile's side
    int threads;
    ProwlWinding winding;
} ProwlBakeOptions;

enum { PROWL_LEAST_TILE_SIZE = 16, PROWL_MOST_TILE_SIZE = 1024 };

PROWL_API ProwlBakeOptions prowl_bake_defaults(void);

// `frame` is a 3D one. The bake keeps nothing of `level`.
PROWL_API ProwlStatus prowl_bake_start(const ProwlBaker *baker, const ProwlSoup *level, ProwlFrame frame,
                                       const ProwlBakeOptions *options, ProwlBake **bake, ProwlError *error);
// Bakes up to `rounds` more tiles on each thread. The result is the same however the work is divided.
PROWL_API ProwlStatus prowl_bake_step(ProwlBake *bake, int32_t rounds, ProwlError *error);
// Counts the tiles that have any ground.
PROWL_API void prowl_bake_progress(const ProwlBake *bake, int32_t *done, int32_t *total);
// Bakes what is left and makes the zone. Where nothing is walkable, the message names the likely cause.
PROWL_API ProwlStatus prowl_bake_finish(ProwlBake *bake, ProwlZone **zone, ProwlError *error);
// The same, but gives the ground, which the bake owns, and fills in what prowl_zone_create needs with it.
PROWL_API ProwlStatus prowl_bake_ground(ProwlBake *bake, const ProwlSoup **ground, ProwlZoneDefinition *definition,
                                        ProwlError *error);
// With every default filled in.
PROWL_API const ProwlBakeOptions *prowl_bake_options(const ProwlBake *bake);
// The level's faces, for prowl_zone_set_occluders.
PROWL_API const ProwlSoup *prowl_bake_level(const ProwlBake *bake);

// The name of the Lua metatable of the userdata in which prowl_bake gives its `const ProwlBaker *`.
#define PROWL_BAKER_METATABLE "prowl.baker"

// Takes NULL.
PROWL_API void prowl_bake_free(ProwlBake *bake);

#ifdef __cplusplus
}
#endif
#endif
