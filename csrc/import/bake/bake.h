// A bake, shared by tile.c (one tile), bake.c (the whole level) and rebake.c (the tiles that a change touches).
#ifndef PROWL_IMPORT_BAKE_BAKE_H
#define PROWL_IMPORT_BAKE_BAKE_H

#include "base/threads.h"
#include "import/bake/level.h"
#include "import/mesh/reader.h"

typedef struct {
    int32_t column, row;
} ProwlTileAddress;

// Row by row.
static inline int64_t prowl_tile_order(ProwlTileAddress address) {
    return (int64_t)address.row * ((int64_t)1 << 32) + address.column;
}

// A tile's triangles, in the zone's units.
typedef struct {
    ProwlTileAddress address;
    PROWL_ARRAY(ProwlPoint) points;
    ProwlIndices corners, walls; // as in a soup
} ProwlTileGround;

typedef PROWL_ARRAY(ProwlTileGround) ProwlTileGrounds;

// One tile being baked. Once its triangles are gathered it reads no geometry, which may then change.
typedef struct {
    PROWL_ARRAY(float) corners;
    PROWL_ARRAY(uint8_t) is_floor;
    ProwlTileGround ground; // set its address first
    ProwlTileCounts counts;
    ProwlStatus status;
    ProwlError error;
} ProwlTileJob;

// Geometry that was added to the level.
typedef struct {
    int64_t key; // of its occluders
    ProwlLevel level;
    ProwlSoup faces;
} ProwlLevelPart;

typedef struct ProwlRebake ProwlRebake;

struct ProwlBake {
    const ProwlBaker *baker;
    ProwlLevel level;
    ProwlSoup faces; // the level as it was given, until the zone has it as occluders
    ProwlPool *pool;
    ProwlTileCounts counts;
    ProwlTileGrounds grounds; // in tile order
    int32_t done;             // of the level's tiles

    bool is_finished;
    ProwlZoneFunctions zones;
    PROWL_ARRAY(ProwlLevelPart) parts;
    PROWL_ARRAY(ProwlTileAddress) dirty; // in any order, with repeats
    ProwlWorker *worker;
    ProwlRebake *rebake; // NULL unless one is under way
};

// These two set the job's status.
void prowl_tile_gather(const ProwlBake *bake, ProwlTileJob *job);
void prowl_tile_bake(const ProwlBake *bake, ProwlTileJob *job);
ProwlStatus prowl_tile_outcome(const ProwlTileJob *job, ProwlError *error);
void prowl_tile_ground_free(ProwlTileGround *ground);
void prowl_tile_job_free(ProwlTileJob *job);

// Tiles joined into one mesh, in which islands that are too small can be told.
typedef struct {
    ProwlSoup soup; // until they are joined
    ProwlMesh mesh;
    double *areas;    // of its pieces
    int32_t *numbers; // scratch for each vertex
} ProwlJoinedTiles;

// Triangles for an exact zone.
typedef struct {
    ProwlSoup soup;
    PROWL_ARRAY(double) heights;
} ProwlBakedGround;

ProwlStatus prowl_joined_add(ProwlJoinedTiles *joined, const ProwlTileGround *ground, ProwlError *error);
ProwlStatus prowl_joined_build(const ProwlBake *bake, ProwlJoinedTiles *joined, ProwlError *error);
// Copies the triangles that are not scraps: those listed, or all for NULL. False when memory runs out.
bool prowl_joined_copy(const ProwlBake *bake, ProwlJoinedTiles *joined, const ProwlIndices *triangles,
                       ProwlBakedGround *ground);
void prowl_joined_free(ProwlJoinedTiles *joined);

// The difference in height across which tiles are joined.
double prowl_bake_seam_step(const ProwlBake *bake);
ProwlStatus prowl_baked_zone(const ProwlBake *bake, const ProwlBakedGround *ground, ProwlZone **zone,
                             ProwlError *error);
void prowl_baked_ground_free(ProwlBakedGround *ground);

// False when memory runs out.
bool prowl_copy_faces(ProwlSoup *copy, const ProwlSoup *soup);
void prowl_rebake_free(ProwlBake *bake);

#endif
