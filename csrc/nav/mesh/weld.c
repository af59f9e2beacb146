// Merging the points of a soup into sites and nodes.
#include "nav/mesh/build.h"

enum { SAMPLED_FACES = 255 };

static const double SHARE_OF_EXTENT = 1e-5, SHARE_OF_USUAL_EDGE = 0.01, SHARE_OF_OWN_EDGE = 0.1;
// Heights this far apart are different floors in metres and in pixels, however wide the level is.
static const double LEAST_FLOOR_GAP = 0.01;

// Makes a site of each place that a face uses, and leaves its number in `point_nodes`.
static bool gather_sites(ProwlDraft *draft) {
    const ProwlSoup *soup = draft->soup;
    size_t size = 16;
    while (size < 2 * (size_t)soup->points.count) size *= 2;
    if (!prowl_array_resize(&draft->point_nodes, soup->points.count) ||
        !prowl_array_reserve(&draft->sites, soup->points.count)) {
        return false;
    }
    int32_t *table = (int32_t *)prowl_allocate_zeroed(size, sizeof *table); // sites, counted from 1
    if (!table) return false;
    for (int32_t point = 0; point < soup->points.count; point++) draft->point_nodes.items[point] = PROWL_NONE;
    for (int32_t corner = 0; corner < prowl_face_start(soup, soup->faces.count); corner++) {
        int32_t point = soup->corners.items[corner];
        if (draft->point_nodes.items[point] != PROWL_NONE) continue;
        ProwlVector place = prowl_ground(soup->points.items[point]);
        size_t slot = (size_t)(prowl_hash_place(0, place) & (size - 1));
        while (table[slot] && !prowl_same_place(draft->sites.items[table[slot] - 1].place, place)) {
            slot = (slot + 1) & (size - 1);
        }
        if (!table[slot]) {
            draft->sites.items[draft->sites.count++] = (ProwlDraftSite){place, 0};
            table[slot] = draft->sites.count;
        }
        draft->point_nodes.items[point] = table[slot] - 1;
    }
    prowl_free(table);
    return true;
}

static int32_t next_corner(const ProwlSoup *soup, int32_t face, int32_t corner) {
    return corner + 1 < soup->faces.items[face].end ? corner + 1 : prowl_face_start(soup, face);
}

static double edge_length(const ProwlSoup *soup, int32_t face, int32_t corner) {
    ProwlPoint a = soup->points.items[soup->corners.items[corner]];
    ProwlPoint b = soup->points.items[soup->corners.items[next_corner(soup, face, corner)]];
    return prowl_point_distance(a, b);
}

// The median, over a sample of faces, of their shortest edges. Those below `noise` are meant to be points.
static double usual_short_edge(const ProwlSoup *soup, double noise) {
    ProwlRecord lengths[SAMPLED_FACES];
    int32_t count = 0;
    for (int32_t face = 0; face < soup->faces.count; face += soup->faces.count / SAMPLED_FACES + 1) {
        double shortest = INFINITY;
        for (int32_t corner = prowl_face_start(soup, face); corner < soup->faces.items[face].end; corner++) {
            double length = edge_length(soup, face, corner);
            if (length > noise && length < shortest) shortest = length;
        }
        lengths[count++] = (ProwlRecord){.value = shortest, .item = face};
    }
    prowl_sort_run(lengths, count);
    return count > 0 ? lengths[count / 2].value : INFINITY;
}

// A share of the extent, but less where that would eat the mesh's own detail.
static void choose_weld(ProwlDraft *draft) {
    const ProwlSoup *soup = draft->soup;
    ProwlBounds bounds = prowl_empty_bounds();
    for (int32_t point = 0; point < soup->points.count; point++) {
        if (draft->point_nodes.items[point] == PROWL_NONE) continue;
        prowl_bounds_include(&bounds, prowl_ground(soup->points.items[point]));
    }
    double extent = prowl_max(prowl_bounds_extent(bounds), 0);
    draft->weld = prowl_min(SHARE_OF_EXTENT * extent, SHARE_OF_USUAL_EDGE * usual_short_edge(soup, extent * 1e-12));
    draft->rise = prowl_min(draft->weld, LEAST_FLOOR_GAP);
}

static void spare_short_edges(ProwlDraft *draft) {
    const ProwlSoup *soup = draft->soup;
    for (int32_t face = 0, corner = 0; face < soup->faces.count; face++) {
        for (; corner < soup->faces.items[face].end; corner++) {
            double length = edge_length(soup, face, corner);
            if (length < draft->weld * SHARE_OF_USUAL_EDGE) continue;
            int32_t ends[2] = {corner, next_corner(soup, face, corner)};
            for (int end = 0; end < 2; end++) {
                ProwlDraftSite *site = &draft->sites.items[draft->point_nodes.items[soup->corners.items[ends[end]]]];
                site->weld = prowl_min(site->weld, length * SHARE_OF_OWN_EDGE);
            }
        }
    }
}

typedef struct {
    const ProwlDraftSite *sites;
    int32_t *roots;
    int32_t root;
} Claim;

static bool claim_site(void *context, int32_t site) {
    const Claim *claim = (const Claim *)context;
    const ProwlDraftSite *a = &claim->sites[claim->root], *b = &claim->sites[site];
    if (claim->roots[site] == PROWL_NONE && prowl_distance(a->place, b->place) <= prowl_min(a->weld, b->weld)) {
        claim->roots[site] = claim->root;
    }
    return true;
}

// Each site in turn claims the free ones round it. Claims do not chain, so no point moves further than the weld.
static bool merge_sites(ProwlDraft *draft) {
    int32_t count = draft->sites.count;
    if (count == 0 || draft->weld == 0) return true;
    ProwlLocator locator = {.origin = prowl_lift(draft->sites.items[0].place, 0)};
    ProwlEntries entries = {0};
    Claim claim = {draft->sites.items, (int32_t *)prowl_allocate((size_t)count, sizeof(int32_t)), 0};
    bool ready = claim.roots && prowl_array_resize(&entries, count);
    for (int32_t site = 0; ready && site < count; site++) {
        ProwlVector place = claim.sites[site].place;
        entries.items[site] = prowl_locator_entry(&locator, site, (ProwlBounds){place, place}, 0, 0);
        claim.roots[site] = PROWL_NONE;
    }
    ready = ready && prowl_locator_build(&locator, &entries, count);
    for (; ready && claim.root < count; claim.root++) {
        if (claim.roots[claim.root] != PROWL_NONE) continue;
        ProwlDraftSite site = claim.sites[claim.root];
        prowl_locator_overlap(&locator, prowl_bounds_around(site.place, site.weld), claim_site, &claim);
    }
    for (int32_t point = 0; ready && point < draft->point_nodes.count; point++) {
        int32_t *site = &draft->point_nodes.items[point];
        if (*site != PROWL_NONE) *site = claim.roots[*site];
    }
    prowl_free(claim.roots);
    prowl_array_free(&entries);
    prowl_locator_free(&locator);
    return ready;
}

// Turns each point's site into its node. The nodes of a site are numbered from the lowest up.
static bool gather_nodes(ProwlDraft *draft) {
    ProwlRecords records = {0};
    bool ready = prowl_array_reserve(&records, draft->point_nodes.count);
    for (int32_t point = 0; ready && point < draft->point_nodes.count; point++) {
        int32_t site = draft->point_nodes.items[point];
        if (site == PROWL_NONE) continue;
        records.items[records.count++] = (ProwlRecord){site, 0, draft->soup->points.items[point].height, point};
    }
    ready = ready && prowl_sort_records(&records, draft->sites.count);
    for (int32_t i = 0; ready && i < records.count; i++) {
        ProwlRecord record = records.items[i];
        const ProwlDraftNode *last = i > 0 ? &prowl_array_last(&draft->nodes) : NULL;
        if (last && last->site == record.major && record.value - last->height <= draft->rise) {
            draft->repairs.welded++;
        } else {
            ready = prowl_array_push(&draft->nodes,
                                     (ProwlDraftNode){record.major, record.value, record.value, record.value});
        }
        draft->point_nodes.items[record.item] = draft->nodes.count - 1;
    }
    prowl_array_free(&records);
    return ready;
}

bool prowl_draft_weld(ProwlDraft *draft, double weld) {
    if (!gather_sites(draft)) return false;
    draft->weld = draft->rise = weld;
    if (weld < 0) choose_weld(draft);
    for (int32_t site = 0; site < draft->sites.count; site++) draft->sites.items[site].weld = draft->weld;
    if (weld < 0) spare_short_edges(draft);
    draft->step = prowl_max(draft->step, draft->rise);
    return merge_sites(draft) && gather_nodes(draft);
}
