#include "nav/path/sites.h"

#include "nav/path/incidence.h"

bool prowl_sites_file(ProwlSites *sites, const ProwlMesh *mesh) {
    while (sites->filed.count > 0) sites->first.items[sites->filed.items[--sites->filed.count].triangle] = PROWL_NONE;
    if (sites->places.count == 0) return true;
    if (!prowl_array_reserve(&sites->first, mesh->triangles.count)) return false;
    while (sites->first.count < mesh->triangles.count) sites->first.items[sites->first.count++] = PROWL_NONE;
    for (int32_t site = sites->places.count - 1; site >= 0; site--) {
        ProwlPlace place = sites->places.items[site];
        if (place.triangle == PROWL_NONE) continue;
        PROWL_ASSERT(prowl_triangle_is_live(mesh, place.triangle));
        for (ProwlIncidence around = prowl_incidence(mesh, place); around.edge != PROWL_NONE;
             prowl_incidence_advance(&around, mesh)) {
            int32_t triangle = prowl_edge_triangle(around.edge), *first = &sites->first.items[triangle];
            if (!prowl_array_push(&sites->filed, (ProwlFiledSite){site, triangle, *first})) return false;
            *first = sites->filed.count - 1;
        }
    }
    return true;
}

size_t prowl_sites_bytes(const ProwlSites *sites) {
    return prowl_array_bytes(&sites->places) + prowl_array_bytes(&sites->first) + prowl_array_bytes(&sites->filed);
}

void prowl_sites_free(ProwlSites *sites) {
    prowl_array_free(&sites->places);
    prowl_array_free(&sites->first);
    prowl_array_free(&sites->filed);
}
