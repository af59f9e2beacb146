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
    ProwlMesh *copy = &snapshot->mesh;
    copy->level = mesh->level;
    copy->component_count = mesh->component_count;
    copy->bounds = mesh->bounds;
    copy->tolerance = mesh->tolerance;
    copy->revision = mesh->revision;
    if (!prowl_array_copy(&copy->vertices, &mesh->vertices) ||
        !prowl_array_copy(&copy->vertex_edges, &mesh->vertex_edges) ||
        !prowl_array_copy(&copy->triangles, &mesh->triangles) || !prowl_array_copy(&copy->heights, &mesh->heights)) {
        return false;
    }
    if (links && (!prowl_array_copy(&graph->sites.places, &links->sites.places) ||
                  !prowl_array_copy(&graph->link_ends, &links->link_ends))) {
        return false;
    }
    for (int32_t site = 0; links && site < graph->link_ends.count && mesh != links->mesh; site++) {
        ProwlPlace *place = &graph->sites.places.items[site], found[PROWL_MAX_PLACES];
        if (place->triangle == PROWL_NONE) continue;
        *place = prowl_mesh_locate(mesh, place->point, 0, found) > 0 ? found[0] : prowl_no_site();
    }
    return prowl_sites_file(&graph->sites, graph->mesh);
}

size_t prowl_snapshot_bytes(const ProwlSnapshot *snapshot) {
    return prowl_mesh_bytes(&snapshot->mesh) + prowl_graph_bytes(&snapshot->graph);
}

void prowl_snapshot_free(ProwlSnapshot *snapshot) {
    prowl_graph_free(&snapshot->graph);
    prowl_mesh_free(&snapshot->mesh);
}
