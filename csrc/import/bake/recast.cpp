// Bakes one tile with Recast. Its assertion handler is left alone: whatever would overflow its fields is refused before
// it gets there.
#include "import/bake/baker.h"

#include <Recast.h>
#include <RecastAlloc.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace {

// The settings of Recast's own demo, in cells.
constexpr int SMALLEST_REGION = 400, LONGEST_EDGE = 40;
constexpr float OUTLINE_ERROR = 1.3F, DETAIL_SPACING = 6;
constexpr int MOST_SPANS = (1 << 24) - 1;

// Recast writes through many allocations that it has not checked. So one that fails jumps out of the tile instead of
// returning, and the tile's blocks are kept in a ring, to be freed then. Nothing else in a tile needs undoing.
struct Block {
    Block *previous, *next;
};

struct TileMemory {
    const ProwlTileSettings *tile;
    Block ring;
    jmp_buf escape;
};

// Null where Recast is called by somebody else, who gets its usual allocator.
thread_local TileMemory *tile_memory;

void *allocate_block(size_t size, rcAllocHint) {
    TileMemory *memory = tile_memory;
    if (!memory) return malloc(size);
    void *bytes = size < SIZE_MAX / 2 ? memory->tile->allocate(1, sizeof(Block) + size) : nullptr;
    if (!bytes) longjmp(memory->escape, 1); // NOLINT(cert-err52-cpp): Recast has no exceptions
    Block *block = static_cast<Block *>(bytes);
    *block = {&memory->ring, memory->ring.next};
    memory->ring.next = block->next->previous = block;
    return block + 1;
}

void free_block(void *bytes) {
    if (!tile_memory || !bytes) return free(bytes);
    Block *block = static_cast<Block *>(bytes) - 1;
    block->previous->next = block->next;
    block->next->previous = block->previous;
    tile_memory->tile->release(block);
}

// Recast tells of trouble only through its log.
class Log : public rcContext {
  public:
    Log() { enableTimer(false); }
    char complaint[200] = "";

  protected:
    void doLog(const rcLogCategory category, const char *message, const int length) override {
        if (category != RC_LOG_PROGRESS) (void)snprintf(complaint, sizeof complaint, "%.*s", length, message);
    }
};

template <typename Stage, Stage *(*allocate)(), void (*release)(Stage *)> class Owned {
  public:
    Owned() = default;
    Owned(const Owned &) = delete;
    Owned &operator=(const Owned &) = delete;
    ~Owned() {
        if (stage) release(stage);
    }
    Stage *const stage = allocate();
};

using Solid = Owned<rcHeightfield, rcAllocHeightfield, rcFreeHeightField>;
using Open = Owned<rcCompactHeightfield, rcAllocCompactHeightfield, rcFreeCompactHeightfield>;
using Outlines = Owned<rcContourSet, rcAllocContourSet, rcFreeContourSet>;
using Polygons = Owned<rcPolyMesh, rcAllocPolyMesh, rcFreePolyMesh>;
using Details = Owned<rcPolyMeshDetail, rcAllocPolyMeshDetail, rcFreePolyMeshDetail>;

ProwlStatus failure(const Log &log, ProwlError *error) {
    if (!*log.complaint || strstr(log.complaint, "ut of memory")) return PROWL_OUT_OF_MEMORY;
    (void)snprintf(error->message, sizeof error->message,
                   "Recast could not bake a tile (%s); try a smaller 'tile_size'", log.complaint);
    return PROWL_BAD_DATA;
}

bool rasterize(Log &log, const ProwlTileSettings &tile, rcHeightfield &solid) {
    const float low[3] = {float(-tile.border), 0, float(-tile.border)};
    const float high[3] = {float(tile.width + tile.border), float(tile.layers) * tile.cell_height,
                           float(tile.depth + tile.border)};
    int width = tile.width + 2 * tile.border, depth = tile.depth + 2 * tile.border;
    if (!rcCreateHeightfield(&log, solid, width, depth, low, high, 1, tile.cell_height)) return false;
    for (int32_t i = 0; i < tile.triangle_count; i++) {
        const float *corners = tile.corners + 9 * size_t(i);
        unsigned char area = tile.is_floor[i] ? RC_WALKABLE_AREA : RC_NULL_AREA;
        if (!rcRasterizeTriangle(&log, corners, corners + 3, corners + 6, area, solid, tile.step)) return false;
    }
    rcFilterLowHangingWalkableObstacles(&log, tile.step, solid);
    rcFilterLedgeSpans(&log, tile.height, tile.step, solid);
    rcFilterWalkableLowHeightSpans(&log, tile.height, solid);
    return true;
}

ProwlStatus count_floors(const rcHeightfield &solid, ProwlTileCounts &counts, ProwlError *error) {
    for (int column = 0; column < solid.width * solid.height; column++) {
        int floors = 0;
        for (const rcSpan *span = solid.spans[column]; span; span = span->next) floors += span->area != RC_NULL_AREA;
        counts.with_headroom += floors;
        if (floors <= PROWL_MOST_FLOORS && counts.with_headroom <= MOST_SPANS) continue;
        (void)snprintf(error->message, sizeof error->message, "%s",
                       floors > PROWL_MOST_FLOORS ? "more than the limit of 62 floors lie above one another"
                                                  : "a tile has too much ground; lower 'tile_size'");
        return PROWL_BAD_DATA;
    }
    return PROWL_OK;
}

ProwlStatus find_ground(Log &log, const ProwlTileSettings &tile, rcCompactHeightfield &open, ProwlTileCounts &counts,
                        ProwlError *error) {
    Solid solid;
    if (!solid.stage || !rasterize(log, tile, *solid.stage)) return failure(log, error);
    ProwlStatus status = count_floors(*solid.stage, counts, error);
    if (status != PROWL_OK || counts.with_headroom == 0) return status;
    if (!rcBuildCompactHeightfield(&log, tile.height, tile.step, *solid.stage, open) ||
        !rcErodeWalkableArea(&log, tile.radius, open)) {
        return failure(log, error);
    }
    for (int span = 0; span < open.spanCount; span++) counts.after_shrinking += open.areas[span] != RC_NULL_AREA;
    return PROWL_OK;
}

bool make_polygons(Log &log, const ProwlTileSettings &tile, rcCompactHeightfield &open, bool monotone,
                   rcPolyMesh *polygons) {
    Outlines outlines;
    *log.complaint = '\0';
    if (!polygons || !outlines.stage) return false;
    bool divided = monotone ? rcBuildRegionsMonotone(&log, open, tile.border, PROWL_SMALLEST_ISLAND, SMALLEST_REGION)
                            : rcBuildDistanceField(&log, open) &&
                                  rcBuildRegions(&log, open, tile.border, PROWL_SMALLEST_ISLAND, SMALLEST_REGION);
    if (!divided || (!monotone && *log.complaint)) return false;
    if (!rcBuildContours(&log, open, OUTLINE_ERROR, LONGEST_EDGE, *outlines.stage)) return false;
    if (outlines.stage->nconts > 0 && !rcBuildPolyMesh(&log, *outlines.stage, PROWL_POLYGON_CORNERS, *polygons)) {
        return false;
    }
    return monotone || !*log.complaint;
}

void copy_polygon(const rcPolyMesh &polygons, const rcPolyMeshDetail &details, int index, ProwlDetailedPolygon &copy) {
    const unsigned short *corners = polygons.polys + 2 * PROWL_POLYGON_CORNERS * index;
    copy.walls = 0;
    copy.corner_count = 0;
    for (int i = 0; i < PROWL_POLYGON_CORNERS && corners[i] != RC_MESH_NULL_IDX; i++, copy.corner_count++) {
        if (corners[PROWL_POLYGON_CORNERS + i] == RC_MESH_NULL_IDX) copy.walls |= 1U << i;
    }
    const unsigned *detail = details.meshes + 4 * index; // the first point, a count, the first triangle, a count
    copy.point_count = rcMin(int(detail[1]), int(PROWL_DETAIL_POINTS));
    copy.triangle_count = rcMin(int(detail[3]), int(PROWL_DETAIL_TRIANGLES));
    for (int i = 0; i < copy.point_count; i++) {
        for (int axis = 0; axis < 3; axis++) copy.points[i][axis] = details.verts[3 * (detail[0] + i) + axis];
        copy.points[i][1] -= polygons.ch; // Recast lifts the detail by one cell
    }
    for (int i = 0; i < copy.triangle_count; i++) memcpy(copy.triangles[i], details.tris + 4 * (detail[2] + i), 3);
}

ProwlStatus hand_over(Log &log, const ProwlTileSettings &tile, const rcCompactHeightfield &open,
                      const rcPolyMesh &polygons, ProwlError *error) {
    if (polygons.npolys == 0) return PROWL_OK;
    Details details;
    *log.complaint = '\0';
    if (!details.stage ||
        !rcBuildPolyMeshDetail(&log, polygons, open, DETAIL_SPACING, tile.cell_height, *details.stage)) {
        return failure(log, error);
    }
    ProwlDetailedPolygon polygon = {};
    for (int i = 0; i < polygons.npolys; i++) {
        copy_polygon(polygons, *details.stage, i, polygon);
        if (!tile.take(tile.context, &polygon)) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

ProwlStatus run_recast(const ProwlTileSettings *tile, ProwlTileCounts *counts, ProwlError *error) {
    Log log;
    Open open;
    *counts = {};
    if (!open.stage) return PROWL_OUT_OF_MEMORY;
    ProwlStatus status = find_ground(log, *tile, *open.stage, *counts, error);
    if (status != PROWL_OK || counts->after_shrinking == 0) return status;
    // Watershed regions give the best polygons, but can overlap themselves, as on a spiral stair. Monotone ones cannot.
    for (int monotone = 0; monotone < 2; monotone++) {
        Polygons polygons;
        if (make_polygons(log, *tile, *open.stage, monotone, polygons.stage)) {
            return hand_over(log, *tile, *open.stage, *polygons.stage, error);
        }
        if (failure(log, error) == PROWL_OUT_OF_MEMORY) break;
    }
    return failure(log, error);
}

ProwlStatus run_or_escape(TileMemory &memory, ProwlTileCounts *counts, ProwlError *error) {
    if (setjmp(memory.escape)) return PROWL_OUT_OF_MEMORY; // NOLINT(cert-err52-cpp)
    return run_recast(memory.tile, counts, error);
}

ProwlStatus bake_tile(const ProwlTileSettings *tile, ProwlTileCounts *counts, ProwlError *error) {
    TileMemory memory;
    memory.tile = tile;
    memory.ring = {&memory.ring, &memory.ring};
    tile_memory = &memory;
    ProwlStatus status = run_or_escape(memory, counts, error);
    while (memory.ring.next != &memory.ring) free_block(memory.ring.next + 1);
    tile_memory = nullptr;
    return status;
}

} // namespace

const ProwlBaker *prowl_recast_baker(void) {
    static const ProwlBaker BAKER = {PROWL_BAKER_VERSION, bake_tile};
    // Each thread's Lua state asks for the baker, perhaps while another bakes.
    static int stage; // 1 while the allocator is being set, and then 2
    int unset = 0;
    if (__atomic_compare_exchange_n(&stage, &unset, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
        rcAllocSetCustom(allocate_block, free_block);
        __atomic_store_n(&stage, 2, __ATOMIC_RELEASE);
    }
    while (__atomic_load_n(&stage, __ATOMIC_ACQUIRE) != 2) continue;
    return &BAKER;
}
