// Openings: where air leads from the border of a 3D zone's ground to other ground, across water or a railing, through a
// window, over a wall or down a drop. Each border is probed along its length. Lengths here are in body radii.
#include "sense/sound.h"

#define PROBE_SPACING 1.5
#define PROBE_DEPTH 3.0 // how far out from the border the air must be open
#define WIDEST_GAP 256.0

static const double PROBE_HEIGHTS[] = {4, 7, 11, 17};

// Of a run of probes that are open at one height, both ends count, and so many apart between them.
enum { KEPT_PROBES_APART = 8, MOST_PROBES = 2048 };

// A bare navmesh has walls on its very borders, which a ray that ended there would pass.
static bool is_open_across(const ProwlScene *scene, ProwlPoint from, ProwlPoint to) {
    double beyond = 32 * scene->tolerance / prowl_point_distance(from, to);
    return prowl_is_open_air(scene, prowl_point_between(from, to, -beyond), prowl_point_between(from, to, 1 + beyond));
}

typedef struct {
    const ProwlSound *sound;
    ProwlPoint start; // in the air over the border
    ProwlVector from, to;
    double nearest; // the landing so far: its distance across, plus its drop
    ProwlPlace landing;
} LandingSearch;

static bool try_landing(void *context, int32_t triangle) {
    LandingSearch *search = (LandingSearch *)context;
    const ProwlScene *scene = search->sound->scene;
    const ProwlMesh *mesh = search->sound->mesh;
    double enters = 0, leaves = 1;
    if (!prowl_clip_to_triangle(mesh, triangle, search->from, search->to, &enters, &leaves)) return true;
    ProwlPlace place = prowl_mesh_place_in(mesh, triangle, prowl_between(search->from, search->to, enters));
    double drop = search->start.height - place.point.height;
    double distance = prowl_distance(search->from, prowl_ground(place.point)) + drop;
    if (drop < scene->body_radius || distance >= search->nearest) return true;
    ProwlPoint above = prowl_point_raised(place.point, drop);
    ProwlPoint low = prowl_point_raised(place.point, prowl_min(PROWL_BEND_HEIGHT * scene->body_radius, drop));
    if (is_open_across(scene, search->start, above) && prowl_is_open_air(scene, above, low)) {
        search->nearest = distance;
        search->landing = place;
    }
    return true;
}

static void add_opening(ProwlSound *sound, ProwlPlace border, ProwlVector outward, double height) {
    const ProwlMesh *mesh = sound->mesh;
    double unit = sound->scene->body_radius;
    ProwlVector position = prowl_ground(border.point);
    LandingSearch search = {sound, prowl_point_raised(border.point, height * unit)};
    search.from = prowl_add(position, prowl_scale(outward, PROBE_DEPTH * unit));
    search.nearest = INFINITY;
    // Most gaps are narrow, so a short look comes first.
    for (int parts = 16; parts > 0 && search.nearest == INFINITY; parts /= 16) {
        search.to = prowl_add(position, prowl_scale(outward, WIDEST_GAP * unit / parts));
        prowl_locator_along(mesh->locator, search.from, search.to, mesh->tolerance, -INFINITY, search.start.height,
                            try_landing, &search);
    }
    if (search.nearest == INFINITY) return;
    ProwlPlace landing = prowl_inside_triangle(mesh, search.landing);
    int32_t first = prowl_add_bend(sound, search.start, border, true);
    prowl_add_bend(sound, prowl_lift(prowl_ground(landing.point), search.start.height), landing, true);
    // From high up, the ground under a ledge is out of sight.
    if (search.start.height - landing.point.height > (height + PROWL_BEND_HEIGHT) * unit) {
        prowl_add_bend(sound, prowl_point_raised(landing.point, PROWL_BEND_HEIGHT * unit), landing, true);
    }
    if (sound->failed) return;
    for (int32_t i = first; i < sound->bends.count; i++) {
        sound->bends.items[i].opening = position;
        sound->bends.items[i].edge = prowl_left_of(outward);
    }
    sound->bends.items[first].partner = first + 1;
    sound->bends.items[first + 1].partner = first;
}

// The lowest of the heights at which the air leads outward, or 0.
static double probe(const ProwlScene *scene, ProwlPoint ground, ProwlVector outward) {
    ProwlPoint below = prowl_point_raised(ground, PROWL_BEND_HEIGHT * scene->body_radius);
    ProwlPoint out = prowl_lift(prowl_scale(outward, PROBE_DEPTH * scene->body_radius), 0);
    for (int i = 0; i < PROWL_COUNT(PROBE_HEIGHTS); i++) {
        ProwlPoint start = prowl_point_raised(ground, PROBE_HEIGHTS[i] * scene->body_radius);
        if (!prowl_is_open_air(scene, below, start)) break;
        if (is_open_across(scene, start, prowl_point_add(start, out))) return PROBE_HEIGHTS[i];
    }
    return 0;
}

static void probe_border(ProwlSound *sound, ProwlEdge edge) {
    const ProwlMesh *mesh = sound->mesh;
    ProwlPoint a = prowl_edge_point(mesh, edge), b = prowl_edge_point(mesh, prowl_next_edge(edge));
    ProwlVector back = prowl_ground(prowl_point_subtract(a, b)), outward = prowl_left_of(prowl_normalize(back));
    int count =
        (int)prowl_clamp(ceil(prowl_length(back) / (PROBE_SPACING * sound->scene->body_radius)), 1, MOST_PROBES);
    double height = probe(sound->scene, prowl_point_between(a, b, 0.5 / count), outward);
    for (int i = 0, run = 0; i < count && !sound->failed; i++) {
        double next = i + 1 < count ? probe(sound->scene, prowl_point_between(a, b, (i + 1.5) / count), outward) : 0;
        if (height > 0 && (run % KEPT_PROBES_APART == 0 || (next != height && run % KEPT_PROBES_APART > 1))) {
            ProwlPlace place = {prowl_point_between(a, b, (i + 0.5) / count), prowl_edge_triangle(edge)};
            add_opening(sound, prowl_inside_triangle(mesh, place), outward, height);
        }
        run = next == height ? run + 1 : 0;
        height = next;
    }
}

void prowl_add_openings(ProwlSound *sound, int32_t triangle) {
    for (ProwlEdge edge = prowl_edge(triangle, 0); edge < prowl_edge(triangle, 3); edge++) {
        if (prowl_twin(sound->mesh, edge) == PROWL_NONE) probe_border(sound, edge);
    }
}
