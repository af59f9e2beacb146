#include "nav/path/graph.h"

#include "nav/mesh/query.h"

size_t prowl_graph_bytes(const ProwlGraph *graph) {
    return prowl_corners_bytes(&graph->corners) + prowl_sites_bytes(&graph->sites) +
           prowl_array_bytes(&graph->link_ends);
}

void prowl_graph_free(ProwlGraph *graph) {
    prowl_array_free(&graph->link_ends);
    prowl_corners_free(&graph->corners);
    prowl_sites_free(&graph->sites);
}

bool prowl_snapshot_take(ProwlSnapshot *snapshot, const ProwlMesh *mesh, const ProwlGraph *links) {
    ProwlGraph *graph = &snapshot->graph;
    graph->mesh = &snapshot->mesh;
    if (!prowl_mesh_copy(&snapshot->mesh, mesh)) return false;
    if (links && (!prowl_array_copy(&graph->sites.places, &links->sites.places) ||
                  !prowl_array_copy(&graph->link_ends, &links->link_ends))) {
        return false;
    }
    for (int32_t site = 0; links && site < graph->link_ends.count && mesh != links->mesh; site++) {
        ProwlPlace *place = &graph->sites.places.items[site], found[PROWL_MAX_PLACES];
        if (place->triangle == PROWL_NONE) continue;
        *place = prowl_mesh_locate(mesh, place->point, 0, found) > 0 ? found[0] : prowl_no_site();
    }
    return true;
}

bool prowl_snapshot_survey(ProwlSnapshot *snapshot) {
    return prowl_sites_file(&snapshot->graph.sites, &snapshot->mesh) &&
           prowl_corners_update(&snapshot->graph.corners, &snapshot->mesh, NULL);
}

size_t prowl_snapshot_bytes(const ProwlSnapshot *snapshot) {
    return prowl_mesh_bytes(&snapshot->mesh) + prowl_graph_bytes(&snapshot->graph);
}

void prowl_snapshot_free(ProwlSnapshot *snapshot) {
    prowl_graph_free(&snapshot->graph);
    prowl_mesh_free(&snapshot->mesh);
}
