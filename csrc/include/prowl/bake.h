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

// In prowl_bake, which links Recast. The first call sets Recast's allocator, to one that is malloc except within
// Prowl's bakes. A program that gives the same Recast an allocator of its own must do that afterwards.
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

// `frame` is a 3D one. The bake keeps its own copy of `level`.
PROWL_API ProwlStatus prowl_bake_start(const ProwlBaker *baker, const ProwlSoup *level, ProwlFrame frame,
                                       const ProwlBakeOptions *options, ProwlBake **bake, ProwlError *error);
// Bakes up to `rounds` more tiles on each thread. The result is the same however the work is divided.
PROWL_API ProwlStatus prowl_bake_step(ProwlBake *bake, int32_t rounds, ProwlError *error);
// Counts the tiles that have any ground.
PROWL_API void prowl_bake_progress(const ProwlBake *bake, int32_t *done, int32_t *total);
// Bakes what is left and makes the zone. Where nothing is walkable, the message names the likely cause.
PROWL_API ProwlStatus prowl_bake_finish(ProwlBake *bake, ProwlZone **zone, ProwlError *error);
// The same, where the runtime is in another library.
PROWL_API ProwlStatus prowl_bake_finish_with(ProwlBake *bake, const ProwlZoneFunctions *zones, ProwlZone **zone,
                                             ProwlError *error);

// A finished bake can change the zone that it gave. Added faces block sight at once, and they change the ground at the
// next update, which bakes only the tiles that they reach.
PROWL_API ProwlStatus prowl_bake_add(ProwlBake *bake, ProwlZone *zone, const ProwlSoup *faces, int64_t *key,
                                     ProwlError *error);
PROWL_API ProwlStatus prowl_bake_remove(ProwlBake *bake, ProwlZone *zone, int64_t key, ProwlError *error);
// NULL for a key that names nothing.
PROWL_API const ProwlSoup *prowl_bake_geometry(const ProwlBake *bake, int64_t key);
// Unless it waits, it bakes on a thread where there is one, and a later update changes the zone.
// `zone` is NULL where it has that ground already, as from a save.
PROWL_API ProwlStatus prowl_bake_update(ProwlBake *bake, ProwlZone *zone, bool waits, ProwlError *error);
// Whether the zone has the ground of every change so far.
PROWL_API bool prowl_bake_is_current(const ProwlBake *bake);

PROWL_API size_t prowl_bake_bytes(const ProwlBake *bake);

// The name of the Lua metatable of the userdata in which prowl_bake gives its `const ProwlBaker *`.
#define PROWL_BAKER_METATABLE "prowl.baker"

// Takes NULL.
PROWL_API void prowl_bake_free(ProwlBake *bake);

#ifdef __cplusplus
}
#endif
#endif
