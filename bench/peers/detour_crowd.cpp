// detour_crowd MESH.obj QUERIES.paths AGENTS SECONDS: DetourCrowd at 30 updates a second.
// Agent i takes query i * queries / AGENTS; radius 0.4, speed 3.5, acceleration 8, default avoidance.
#include "detour_mesh.h"
#include <DetourCommon.h>
#include <DetourCrowd.h>

static const float RADIUS = 0.4f, DT = 1.0f / 30;

// Pairs that are closer than 80% of the sum of their radii.
static int deep_overlaps(dtCrowd &crowd, int agents) {
    int pairs = 0;
    for (int a = 0; a < agents; a++)
        for (int b = 0; b < a; b++)
            pairs += dtVdist2D(crowd.getAgent(a)->npos, crowd.getAgent(b)->npos) < 1.6f * RADIUS;
    return pairs;
}

int main(int argc, char **argv) {
    if (argc != 5) fail("usage: detour_crowd MESH.obj QUERIES.paths AGENTS SECONDS");
    dtNavMesh *mesh = detour_mesh(read_obj(argv[1]));
    std::vector<Query> queries = read_queries(argv[2]);
    const int agents = std::atoi(argv[3]), updates = 30 * std::atoi(argv[4]);
    dtCrowd crowd;
    crowd.init(agents, RADIUS, mesh);
    dtCrowdAgentParams params{};
    params.radius = RADIUS, params.height = 2, params.maxSpeed = 3.5f, params.maxAcceleration = 8;
    params.collisionQueryRange = 12 * RADIUS, params.pathOptimizationRange = 30 * RADIUS;
    params.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    auto query_of = [&](int agent) -> const Query & { return queries[size_t(agent) * queries.size() / agents]; };
    for (int a = 0; a < agents; a++) {
        dtPolyRef goal;
        float point[3];
        crowd.addAgent(query_of(a).from, &params);
        crowd.getNavMeshQuery()->findNearestPoly(query_of(a).to, crowd.getQueryHalfExtents(), crowd.getFilter(0), &goal,
                                                 point);
        crowd.requestMoveTarget(a, goal, point);
    }
    double first_ten_s = 0, overlaps = 0;
    for (int u = 0; u < updates; u++) {
        double start = now();
        crowd.update(DT, nullptr);
        if (u < 300) first_ten_s += now() - start;
        if (u % 30 == 29) overlaps += deep_overlaps(crowd, agents);
    }
    int arrived = 0;
    for (int a = 0; a < agents; a++) arrived += dtVdist2D(crowd.getAgent(a)->npos, query_of(a).to) < 2;
    std::printf("update_ms=%.3f arrived=%d/%d deep_overlaps=%.1f\n", 1e3 * first_ten_s / std::min(updates, 300),
                arrived, agents, overlaps / (updates / 30.0));
}
