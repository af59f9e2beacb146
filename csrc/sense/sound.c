// The search for the loudest way from a noise to each ear.
#include "sense/sound.h"

#include "base/invariant.h"

// A way that is found by its bends is longer than the true one, by up to about this factor and so many body radii.
#define DETOUR_FACTOR 1.2
#define DETOUR_RADII 12.0

static ProwlSoundWay *way_at(const ProwlSound *sound, int32_t number) {
    ProwlBend *bend = &sound->bends.items[number / 2];
    if (bend->search != sound->search) {
        bend->search = sound->search;
        bend->hidden_from = PROWL_NONE;
        bend->ways[0] = bend->ways[1] = (ProwlSoundWay){0};
    }
    return &bend->ways[number % 2];
}

static double way_cost(const ProwlSoundWay *way) { return way->gain > 0 ? way->length / way->gain : INFINITY; }

// Gives whether the leg is open air.
static bool offer(ProwlSound *sound, int32_t parent, int32_t via, int32_t bend) {
    const ProwlSoundWay *from = way_at(sound, parent);
    ProwlPoint start = sound->bends.items[parent / 2].point, end = sound->bends.items[bend].point;
    double length = from->length + prowl_point_distance(start, end);
    double open_cost = prowl_min(way_cost(way_at(sound, 2 * bend)) - sound->scene->tolerance, sound->reach);
    double muffled_cost = prowl_min(way_cost(way_at(sound, 2 * bend + 1)) - sound->scene->tolerance, open_cost);
    if (length >= (from->gain == 1 ? open_cost : muffled_cost * from->gain)) return true;
    if (sound->bends.items[bend].hidden_from == parent) return false;
    double gain = prowl_leg_gain(sound->scene, start, end, false, prowl_min(length / (from->gain * muffled_cost), 1));
    int32_t number = 2 * bend + (gain * from->gain < 1);
    ProwlSoundWay *way = way_at(sound, number);
    if (gain > 0 && !way->is_settled) {
        *way = (ProwlSoundWay){length, gain * from->gain, 0, parent, via};
        sound->failed |= !prowl_heap_push(&sound->open, way_cost(way), number);
    }
    if (gain < 1 && parent / 2 != via) sound->bends.items[bend].hidden_from = parent;
    return gain == 1;
}

// Where air is open over ground that is not, the way can often go straight from the bend before.
static void pass_on(ProwlSound *sound, int32_t number, int32_t bend) {
    int32_t parent = way_at(sound, number)->parent;
    if (bend == number / 2) return;
    if (sound->scene->is_flat || parent == PROWL_NONE || !offer(sound, parent, number / 2, bend)) {
        offer(sound, number, number / 2, bend);
    }
}

// From a corner, sound goes on only into the shadow that the corner casts.
static void spread(ProwlSound *sound, int32_t number) {
    ProwlBend bend = sound->bends.items[number / 2];
    ProwlSoundWay way = bend.ways[number % 2];
    ProwlVector side = {0, 0};
    bool is_corner = bend.walls[0].x != 0 || bend.walls[0].y != 0;
    if (is_corner) {
        ProwlVector heading = prowl_ground(prowl_point_subtract(bend.point, sound->bends.items[way.via].point));
        heading = prowl_normalize(heading);
        double first = prowl_cross(heading, bend.walls[0]), second = prowl_cross(heading, bend.walls[1]);
        if (first * second < 0 && prowl_min(fabs(first), fabs(second)) > 0.05) return;
        if (fabs(first + second) > 0.1) side = prowl_scale(heading, first + second > 0 ? 1 : -1);
    }
    prowl_find_bends(sound, bend.ground, sound->reach * way.gain - way.length, side,
                     !is_corner && way.parent != PROWL_NONE, &sound->seen);
    for (int32_t i = 0; i < sound->seen.count; i++) pass_on(sound, number, sound->seen.items[i]);
    if (bend.partner != PROWL_NONE) pass_on(sound, number, bend.partner);
}

// Settles the next way if it costs less than `limit`, and gives its number; else PROWL_NONE.
static int32_t settle_next(ProwlSound *sound, double limit) {
    while (sound->open.count > 0 && sound->open.items[0].key < limit && !sound->failed) {
        ProwlHeapEntry next = prowl_heap_pop(&sound->open);
        ProwlSoundWay *way = way_at(sound, next.item);
        if (way->is_settled || (next.item % 2 == 1 && way_at(sound, next.item - 1)->is_settled)) continue;
        way->is_settled = true;
        way->cost = sound->settled_cost = prowl_max(sound->settled_cost, way_cost(way));
        spread(sound, next.item);
        return next.item;
    }
    return PROWL_NONE;
}

static bool has_exact_bends(const ProwlScene *scene) { return scene->is_flat && scene->zone->inset == 0; }

static double with_detour(const ProwlScene *scene, double cost) {
    return has_exact_bends(scene) ? cost + 64 * scene->tolerance
                                  : DETOUR_FACTOR * cost + DETOUR_RADII * scene->body_radius;
}

static void begin_search(ProwlSound *sound) {
    sound->reach = with_detour(sound->scene, sound->range);
    sound->open.count = 0;
    sound->settled_cost = 0;
    prowl_begin_bends(sound);
    ProwlPlace ground;
    if (sound->failed || !prowl_ground_under(sound, sound->source, &ground)) return;
    int32_t first = prowl_add_bend(sound, sound->source, ground, false);
    if (sound->failed) return;
    *way_at(sound, 2 * first) = (ProwlSoundWay){0, 1, 0, PROWL_NONE, first};
    sound->failed = !prowl_heap_push(&sound->open, 0, 2 * first);
}

// The last bend of a way to an ear.
typedef struct {
    ProwlPoint ear;
    int32_t way;
    double cost, gain; // the gain is of the last leg
} LastBend;

static void try_last_bend(const ProwlSound *sound, int32_t number, LastBend *best) {
    const ProwlSoundWay *way = way_at(sound, number);
    if (!way->is_settled || way->cost >= best->cost) return;
    ProwlPoint point = sound->bends.items[number / 2].point;
    double cost = prowl_max((way->length + prowl_point_distance(point, best->ear)) / way->gain, way->cost);
    double gain = cost < best->cost ? prowl_leg_gain(sound->scene, point, best->ear, true, cost / best->cost) : 0;
    if (gain > 0) *best = (LastBend){best->ear, number, cost / gain, gain};
}

static void find_last_bend(ProwlSound *sound, LastBend *best) {
    ProwlPlace ground;
    if (sound->failed || !prowl_ground_under(sound, best->ear, &ground)) return;
    prowl_find_bends(sound, ground, best->cost, (ProwlVector){0, 0}, false, &sound->heard);
    sound->listener++;
    for (int32_t i = 0; i < sound->heard.count; i++) {
        int32_t bend = sound->heard.items[i];
        sound->bends.items[bend].listener = sound->listener;
        try_last_bend(sound, 2 * bend, best);
        try_last_bend(sound, 2 * bend + 1, best);
    }
    while (sound->heard.count > 0 && sound->settled_cost < best->cost) {
        int32_t number = settle_next(sound, best->cost);
        if (number == PROWL_NONE) break;
        if (sound->bends.items[number / 2].listener == sound->listener) try_last_bend(sound, number, best);
    }
}

// Bends stand clear of the real corners, so the way is pulled tight before it is measured. Of a very long way, only the
// end is.
static ProwlHearing measure_way(const ProwlSound *sound, LastBend last, double *gain) {
    enum { MOST_PULLED = 32 };
    ProwlWayPoint points[MOST_PULLED];
    points[0] = (ProwlWayPoint){last.ear, prowl_ground(last.ear), {0, 0}, last.gain};
    int count = 1;
    const ProwlSoundWay *way = NULL;
    for (int32_t number = last.way; number != PROWL_NONE && count < MOST_PULLED; number = way->parent) {
        way = way_at(sound, number);
        const ProwlBend *bend = &sound->bends.items[number / 2];
        double leg_gain = way->parent == PROWL_NONE ? 1 : way->gain / way_at(sound, way->parent)->gain;
        points[count++] = (ProwlWayPoint){bend->point, bend->corner, bend->edge, leg_gain};
    }
    PROWL_ASSERT(way != NULL);
    if (!has_exact_bends(sound->scene)) count = prowl_pull_tight(sound->scene, points, count);
    ProwlHearing hearing = {0, way->length, points[1].point};
    *gain = way->gain;
    for (int i = 0; i + 1 < count; i++) {
        hearing.distance += prowl_point_distance(points[i].point, points[i + 1].point);
        *gain *= points[i].gain;
    }
    return hearing;
}

static void release_sound(void *data) {
    ProwlSound *sound = (ProwlSound *)data;
    prowl_array_free(&sound->bends);
    prowl_array_free(&sound->triangles);
    prowl_array_free(&sound->vertex_stamps);
    prowl_array_free(&sound->open);
    prowl_array_free(&sound->cones);
    prowl_array_free(&sound->seen);
    prowl_array_free(&sound->heard);
    prowl_free(sound);
}

static size_t sound_bytes(const void *data) {
    const ProwlSound *sound = (const ProwlSound *)data;
    return sizeof *sound + prowl_array_bytes(&sound->bends) + prowl_array_bytes(&sound->triangles) +
           prowl_array_bytes(&sound->vertex_stamps) + prowl_array_bytes(&sound->open);
}

// A noise or an ear on the floor may be a little under it.
static ProwlPoint in_air(const ProwlScene *scene, ProwlPoint point) {
    return prowl_settle_within(scene, prowl_scene_point(scene, point), scene->body_radius / 2);
}

// The query's search, which is kept while the noise and the scene stay the same. NULL when memory runs out.
static ProwlSound *sound_of(ProwlQuery *query, const ProwlScene *scene, ProwlPoint source, double range) {
    if (!query->sound.data)
        query->sound = (ProwlAttachment){prowl_allocate_zeroed(1, sizeof(ProwlSound)), release_sound, sound_bytes};
    ProwlSound *sound = (ProwlSound *)query->sound.data;
    if (sound && (sound->revision != scene->revision || sound->range != range ||
                  prowl_point_distance(sound->given_source, source) != 0)) {
        sound->scene = scene;
        sound->revision = scene->revision;
        sound->given_source = source;
        sound->source = in_air(scene, source);
        sound->range = range;
        sound->has_begun = false;
    }
    return sound;
}

ProwlStatus prowl_query_hear(ProwlQuery *query, ProwlPoint source, double range, ProwlPoint ear,
                             ProwlHearing *hearing) {
    const ProwlScene *scene = prowl_current_scene(query->zone);
    if (!scene) return PROWL_BAD_ARGUMENT;
    ProwlSound *sound = sound_of(query, scene, source, range);
    if (!sound) return PROWL_OUT_OF_MEMORY;
    ear = prowl_scene_point(scene, ear);
    if (prowl_point_distance(sound->source, ear) > sound->range + scene->body_radius) return PROWL_UNREACHABLE;
    ear = in_air(scene, ear);
    ProwlHearing best = {0, prowl_point_distance(sound->source, ear), sound->source};
    if (best.distance > sound->range) return PROWL_UNREACHABLE;
    double gain = best.distance > 0 ? prowl_leg_gain(scene, sound->source, ear, true, best.distance / sound->range) : 1;
    double cost = gain > 0 ? best.distance / gain : INFINITY;
    if (gain < 1) {
        if (!sound->has_begun || sound->failed) begin_search(sound);
        sound->has_begun = true;
        LastBend last = {ear, PROWL_NONE, with_detour(scene, prowl_min(cost, sound->range))};
        find_last_bend(sound, &last);
        if (sound->failed) return PROWL_OUT_OF_MEMORY;
        double kept = 0;
        ProwlHearing around = last.way != PROWL_NONE ? measure_way(sound, last, &kept) : best;
        if (kept > 0 && around.distance / kept < cost) {
            best = around;
            gain = kept;
            cost = around.distance / kept;
        }
    }
    if (cost > sound->range) return PROWL_UNREACHABLE;
    *hearing = (ProwlHearing){cost > 0 ? 1 - cost / sound->range : 1, best.distance, best.from, gain < 1 - 1e-5};
    return PROWL_OK;
}
