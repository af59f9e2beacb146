// Sites are the places other than corners that a search must notice, such as the ends of links, filed by triangle.
#ifndef PROWL_NAV_PATH_SITES_H
#define PROWL_NAV_PATH_SITES_H

#include "nav/mesh/mesh.h"

typedef struct {
    int32_t site, triangle;
    int32_t next; // in the same triangle, or PROWL_NONE
} ProwlFiledSite;

typedef struct {
    PROWL_ARRAY(ProwlPlace) places;
    ProwlIndices first; // for each triangle, into `filed`; empty while there have been no sites
    PROWL_ARRAY(ProwlFiledSite) filed;
} ProwlSites;

// The place of a site that is off the mesh.
static inline ProwlPlace prowl_no_site(void) { return (ProwlPlace){{INFINITY, INFINITY, 0}, PROWL_NONE}; }

// Files `places` anew, in time that follows their number. False when memory runs out.
bool prowl_sites_file(ProwlSites *sites, const ProwlMesh *mesh);
size_t prowl_sites_bytes(const ProwlSites *sites);
void prowl_sites_free(ProwlSites *sites);

static inline int32_t prowl_first_site(const ProwlSites *sites, int32_t triangle) {
    return sites->filed.count > 0 ? sites->first.items[triangle] : PROWL_NONE;
}

#endif
