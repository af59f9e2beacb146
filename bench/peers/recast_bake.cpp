// recast_bake LEVEL.obj [CELL_SIZE]: Recast's single-tile bake with its demo's settings.
// Agent radius 0.6, height 2, step 0.9, slope 45 degrees; cells 0.3 by 0.2.
#include "common.h"
#include <Recast.h>

int main(int argc, char **argv) {
    if (argc < 2) fail("usage: recast_bake LEVEL.obj [CELL_SIZE]");
    Obj obj = read_obj(argv[1]);
    std::vector<int> tris;
    for (auto &f : obj.faces)
        for (size_t i = 2; i < f.size(); i++) tris.insert(tris.end(), {f[0], f[i - 1], f[i]});
    const float cs = argc > 2 ? std::strtof(argv[2], nullptr) : 0.3f, ch = 0.2f;
    const int verts = int(obj.xyz.size() / 3), count = int(tris.size() / 3), height = 10, climb = 4,
              radius = std::ceil(0.6f / cs - 1e-3f);
    int polygons = 0;
    double area = 0;
    double seconds = best_seconds(3, [&] {
        rcContext log(false);
        float low[3], high[3];
        int width, depth;
        rcCalcBounds(obj.xyz.data(), verts, low, high);
        rcCalcGridSize(low, high, cs, &width, &depth);
        rcHeightfield *solid = rcAllocHeightfield();
        rcCompactHeightfield *open = rcAllocCompactHeightfield();
        rcContourSet *contours = rcAllocContourSet();
        rcPolyMesh *mesh = rcAllocPolyMesh();
        rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
        std::vector<unsigned char> areas(count);
        rcCreateHeightfield(&log, *solid, width, depth, low, high, cs, ch);
        rcMarkWalkableTriangles(&log, 45, obj.xyz.data(), verts, tris.data(), count, areas.data());
        rcRasterizeTriangles(&log, obj.xyz.data(), verts, tris.data(), areas.data(), count, *solid, climb);
        rcFilterLowHangingWalkableObstacles(&log, climb, *solid);
        rcFilterLedgeSpans(&log, height, climb, *solid);
        rcFilterWalkableLowHeightSpans(&log, height, *solid);
        bool ok =
            rcBuildCompactHeightfield(&log, height, climb, *solid, *open) && rcErodeWalkableArea(&log, radius, *open) &&
            rcBuildDistanceField(&log, *open) && rcBuildRegions(&log, *open, 0, 64, 400) &&
            rcBuildContours(&log, *open, 1.3f, int(12 / cs), *contours) && rcBuildPolyMesh(&log, *contours, 6, *mesh) &&
            rcBuildPolyMeshDetail(&log, *mesh, *open, 6 * cs, ch, *detail);
        if (!ok) fail("Recast refused the level");
        polygons = mesh->npolys, area = 0;
        for (int p = 0; p < polygons; p++) {
            const unsigned short *ring = &mesh->polys[12 * p];
            for (int i = 2; i < 6 && ring[i] != RC_MESH_NULL_IDX; i++) {
                const unsigned short *a = &mesh->verts[3 * ring[0]], *b = &mesh->verts[3 * ring[i - 1]],
                                     *c = &mesh->verts[3 * ring[i]];
                area += std::abs((b[0] - a[0]) * (c[2] - a[2]) - (c[0] - a[0]) * (b[2] - a[2])) * 0.5 * cs * cs;
            }
        }
        rcFreeHeightField(solid), rcFreeCompactHeightfield(open), rcFreeContourSet(contours);
        rcFreePolyMesh(mesh), rcFreePolyMeshDetail(detail);
    });
    std::printf("bake_ms=%.1f polygons=%d area=%.0f\n", 1e3 * seconds, polygons, area);
}
