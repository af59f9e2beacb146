// Agents step in batches, in the order of their places. In a large world nearly all that a step reads is far from the
// processor, and each thing tells where the next is: the agent, its triangle, that triangle's vertices and neighbours.
// So a batch is passed over several times, and each pass fetches for all of it what the next will need.
#include "crowd/step.h"

enum { BATCH = 48, CACHE_LINE = 64 };
// The vertices up to which a mesh is taken to be in the cache already.
enum { SMALL_MESH = 8192 };

static inline void fetch(const void *thing, size_t from, size_t to) {
    for (size_t at = from; at < to; at += CACHE_LINE) prowl_fetch((const char *)thing + at);
    prowl_fetch((const char *)thing + to - 1);
}

static inline void fetch_corners(const ProwlMesh *mesh, int32_t triangle) {
    for (int side = 0; side < 3; side++)
        prowl_fetch(&mesh->vertices.items[mesh->triangles.items[triangle].vertex[side]]);
    if (mesh->heights.count > 0) prowl_fetch(&mesh->heights.items[triangle]);
}

// Fetches the triangle of each at the first depth, its corners at the second, and then the same of those next to it.
static void fetch_ground(const ProwlCrowd *crowd, const ProwlSteerer *batch, int count, int depth) {
    for (int i = 0; i < count; i++) {
        const ProwlAgent *agent = &crowd->agents.items[batch[i].index];
        const ProwlMesh *mesh = prowl_agent_mesh(crowd, agent);
        int32_t triangle = agent->place.triangle;
        if (triangle == PROWL_NONE) continue;
        if (depth == 0) prowl_fetch(&mesh->triangles.items[triangle]);
        if (depth == 1) fetch_corners(mesh, triangle);
        for (int side = 0; side < 3 && depth > 1; side++) {
            ProwlEdge twin = mesh->triangles.items[triangle].twin[side];
            int32_t next = twin == PROWL_NONE ? triangle : prowl_edge_triangle(twin);
            if (depth == 2) prowl_fetch(&mesh->triangles.items[next]);
            if (depth == 3) fetch_corners(mesh, next);
        }
        if (depth == 3 && prowl_agent_has_route(agent)) {
            fetch(&agent->route.waypoints.items[agent->waypoint > 0 ? agent->waypoint - 1 : 0], 0,
                  3 * sizeof(ProwlWaypoint));
            prowl_fetch(&prowl_array_last(&agent->route.waypoints).distance);
        }
    }
}

void prowl_agents_step(const ProwlCrowd *crowd, int32_t first, int32_t last, float seconds) {
    const int32_t *order = crowd->neighbours.order.items;
    bool is_large = crowd->zone->base.vertices.count > SMALL_MESH;
    for (int32_t position = first; position < last;) {
        ProwlSteerer batch[BATCH];
        int32_t positions[BATCH];
        int count = 0, steerers = 0;
        for (; position < last && count < BATCH; position++) {
            int32_t index = order[position];
            if (!(crowd->marks.items[index] & PROWL_IS_AWAKE)) continue;
            fetch(&crowd->agents.items[index], 0, offsetof(ProwlAgent, intent));
            prowl_fetch(&crowd->presences.items[index]);
            positions[count] = position;
            batch[count++].index = index;
        }
        if (is_large) fetch_ground(crowd, batch, count, 0);
        for (int i = 0; i < count; i++) {
            float reach = prowl_contact_reach(&crowd->agents.items[batch[i].index], seconds);
            batch[i].is_alone =
                prowl_neighbours_is_alone(&crowd->neighbours, positions[i], batch[i].index, reach, 1 + PROWL_NOTICE);
        }
        if (is_large) fetch_ground(crowd, batch, count, 1);
        for (int i = 0; i < count; i++) {
            const ProwlAgent *agent = &crowd->agents.items[batch[i].index];
            if (agent->may_coast > agent->coasted + seconds &&
                prowl_agent_coast(crowd, batch[i].index, batch[i].is_alone, seconds))
                continue;
            fetch(agent, offsetof(ProwlAgent, intent), offsetof(ProwlAgent, home));
            batch[steerers++] = batch[i];
        }
        for (int depth = 2; is_large && depth <= 3; depth++) fetch_ground(crowd, batch, steerers, depth);
        prowl_agents_steer(crowd, batch, steerers, seconds);
    }
}
