// detour_paths MESH.obj QUERIES.paths: Detour's time and path length, from two points to a list of corners.
#include "detour_mesh.h"
#include <DetourCommon.h>
#include <DetourNavMeshQuery.h>

int main(int argc, char **argv) {
    if (argc != 3) fail("usage: detour_paths MESH.obj QUERIES.paths");
    dtNavMesh *mesh = detour_mesh(read_obj(argv[1]));
    std::vector<Query> queries = read_queries(argv[2]);
    dtNavMeshQuery search;
    search.init(mesh, 65535);
    dtQueryFilter filter;
    const float reach[3] = {0.1f, 1, 0.1f};
    const int most = 8192;
    std::vector<dtPolyRef> corridor(most), starts(queries.size());
    std::vector<float> corners(3 * most);
    std::vector<double> excess;

    double path_s = best_seconds(3, [&] {
        excess.clear();
        for (size_t i = 0; i < queries.size(); i++) {
            const Query &q = queries[i];
            dtPolyRef goal;
            int polygons = 0, count = 0;
            search.findNearestPoly(q.from, reach, &filter, &starts[i], nullptr);
            search.findNearestPoly(q.to, reach, &filter, &goal, nullptr);
            search.findPath(starts[i], goal, q.from, q.to, &filter, corridor.data(), &polygons, most);
            if (!polygons || corridor[polygons - 1] != goal) continue;
            search.findStraightPath(q.from, q.to, corridor.data(), polygons, corners.data(), nullptr, nullptr, &count,
                                    most);
            double length = 0;
            for (int c = 1; c < count; c++) length += dtVdist(&corners[3 * c - 3], &corners[3 * c]);
            excess.push_back(q.shortest > 0 ? length / q.shortest - 1 : 0);
        }
    });

    // Each start walks 200 steps of 0.25 units, turning 0.05 radians a step; the polygon is carried along.
    const int steps = 200;
    std::vector<float> dx(steps), dz(steps);
    for (int s = 0; s < steps; s++) dx[s] = 0.25f * std::cos(0.05f * s), dz[s] = 0.25f * std::sin(0.05f * s);
    double step_s = best_seconds(3, [&] {
        for (size_t i = 0; i < queries.size(); i++) {
            dtPolyRef polygon = starts[i], visited[16];
            float at[3];
            dtVcopy(at, queries[i].from);
            for (int s = 0, count; s < steps; s++) {
                float to[3] = {at[0] + dx[s], 0, at[2] + dz[s]}, moved[3];
                search.moveAlongSurface(polygon, at, to, &filter, moved, visited, &count, 16);
                if (count) polygon = visited[count - 1];
                search.getPolyHeight(polygon, moved, &moved[1]);
                dtVcopy(at, moved);
            }
        }
    });

    double sum = 0;
    int longer = 0;
    for (double e : excess) sum += e, longer += e > 0.01;
    std::printf("path_us=%.2f solved=%zu/%zu mean_excess_pct=%.2f worst_excess_pct=%.1f over_1pct=%d step_ns=%.0f\n",
                1e6 * path_s / queries.size(), excess.size(), queries.size(), 100 * sum / excess.size(),
                100 * *std::max_element(excess.begin(), excess.end()), longer, 1e9 * step_s / queries.size() / steps);
}
