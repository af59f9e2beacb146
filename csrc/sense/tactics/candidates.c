// Places to stand and ways to go, with regard to a threat.
#include "base/point.h"
#include "sense/tactics/cells.h"

enum { MOST_COVER_CELLS = 1024, MOST_DETOUR_CELLS = 2500, DETOUR_STEPS = 24, MOST_SAMPLES = 32 };

// What crossing ground costs a detour, on top of its length.
static const double SEEN_RATE = 0.75;
static const double THREAT_RATE = 30; // beside the threat, falling to nothing at the edge of the berth

// One ray to the head.
static bool is_seen(const ProwlScene *scene, const ProwlWalker *walker, const ProwlViewer *threat, ProwlPoint feet) {
    ProwlFigure head = {prowl_point_raised(feet, PROWL_EYE_SHARE_OF_HEIGHT * walker->height), 0, 0};
    return prowl_scene_shows(scene, threat, &head);
}

// The nearest cell in sight, within two edges that are no links; or -1.
static int32_t find_peek(const ProwlCellGraph *graph, const bool *seen, int32_t from) {
    const ProwlFloodCell *cells = graph->cells.items;
    int32_t best = -1;
    double least = 3;
    for (int32_t first = cells[from].first_edge; first < cells[from].last_edge; first++) {
        ProwlFloodEdge step = graph->edges.items[first];
        if (seen[step.to] && step.length < least) {
            best = step.to;
            least = step.length;
        }
        for (int32_t second = cells[step.to].first_edge; second < cells[step.to].last_edge; second++) {
            ProwlFloodEdge next = graph->edges.items[second];
            if (!seen[next.to] || (double)step.length + next.length >= least) continue;
            best = next.to;
            least = (double)step.length + next.length;
        }
    }
    return best;
}

static void list_cover(const ProwlScene *scene, const ProwlWalker *walker, const ProwlViewer *threat,
                       const ProwlCellGraph *graph, ProwlStandpoints *found) {
    bool seen[MOST_COVER_CELLS];
    const ProwlFloodCell *cells = graph->cells.items;
    for (int32_t i = 0; i < graph->cells.count; i++) seen[i] = is_seen(scene, walker, threat, cells[i].point);
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0; i < graph->cells.count && found->count < PROWL_MAX_STANDPOINTS / (2 + 2 * pass); i++) {
            int32_t peek = seen[i] ? -1 : find_peek(graph, seen, i);
            ProwlFigure body = {cells[i].point, walker->height, walker->radius};
            if (seen[i] || (peek < 0) != pass || !prowl_scene_hides(scene, threat, &body)) continue;
            found->items[found->count++] = (ProwlStandpoint){cells[i].point, cells[peek < 0 ? i : peek].point};
        }
    }
}

ProwlStatus prowl_zone_find_candidates(ProwlZone *zone, const ProwlWalker *walker, ProwlPoint around, double radius,
                                       double spacing, const ProwlViewer *threat, ProwlStandpoints *found) {
    found->count = 0;
    const ProwlScene *scene = prowl_zone_scene(zone);
    ProwlCellGraph graph = {{NULL}};
    ProwlCellFlood flood = {around, spacing, radius,
                            threat ? (int32_t)MOST_COVER_CELLS : (int32_t)PROWL_MAX_STANDPOINTS};
    ProwlStatus status = scene ? prowl_cell_graph_flood(&graph, zone, walker, &flood) : PROWL_OUT_OF_MEMORY;
    if (threat) list_cover(scene, walker, threat, &graph, found);
    for (int32_t i = 0; i < graph.cells.count && !threat; i++) {
        found->items[found->count++] = (ProwlStandpoint){graph.cells.items[i].point, graph.cells.items[i].point};
    }
    prowl_cell_graph_free(&graph);
    return status == PROWL_UNREACHABLE ? PROWL_OK : status;
}

typedef struct {
    const ProwlScene *scene;
    const ProwlWalker *walker;
    const ProwlWayRound *detour;
} DetourRates;

static double detour_rate(void *context, ProwlPoint point) {
    const DetourRates *rates = (const DetourRates *)context;
    double closeness = prowl_max(1 - prowl_point_distance(point, rates->detour->threat) / rates->detour->berth, 0);
    if (!is_seen(rates->scene, rates->walker, &rates->detour->viewer, point)) return 1;
    return 1 + SEEN_RATE + THREAT_RATE * closeness;
}

ProwlStatus prowl_zone_find_detour(ProwlZone *zone, const ProwlWalker *walker, const ProwlWayRound *detour,
                                   ProwlStandpoints *found) {
    found->count = 0;
    DetourRates rates = {prowl_zone_scene(zone), walker, detour};
    double span = prowl_point_distance(detour->from, detour->to) + detour->berth;
    ProwlCellFlood flood = {detour->from, prowl_max(3 * walker->radius, span / DETOUR_STEPS),
                            12 * span,    MOST_DETOUR_CELLS,
                            false,        &detour->to,
                            detour_rate,  &rates};
    ProwlCellGraph graph = {{NULL}};
    ProwlStatus status = rates.scene ? prowl_cell_graph_flood(&graph, zone, walker, &flood) : PROWL_OUT_OF_MEMORY;
    int32_t length = 0;
    for (int32_t at = graph.cells.count - 1; at > 0; at = graph.cells.items[at].parent) length++;
    int32_t stride = 2 + length / (PROWL_MAX_STANDPOINTS / 2), step = 0;
    if (status == PROWL_OK) found->count = length / stride + 1;
    for (int32_t at = graph.cells.count - 1; at >= 0; at = graph.cells.items[at].parent, step++) {
        ProwlPoint point = step == 0 ? detour->to : graph.cells.items[at].point;
        if (step % stride == 0) found->items[found->count - 1 - step / stride] = (ProwlStandpoint){point, point};
    }
    prowl_cell_graph_free(&graph);
    return status;
}

double prowl_scene_exposed_length(const ProwlScene *scene, const ProwlWalker *walker, const ProwlViewer *threat,
                                  const ProwlPath *path) {
    double length = path->waypoints.count > 0 ? prowl_path_length(path) : 0;
    int samples = (int)prowl_clamp(ceil(length / (2 * walker->radius)), 0, MOST_SAMPLES), seen = 0;
    for (int i = 0; i < samples; i++)
        seen += is_seen(scene, walker, threat, prowl_path_at(path, length * (i + 0.5) / samples));
    return seen > 0 ? length * seen / samples : 0;
}
