// Landmarks, when each team last saw them, and which a sweeper should go to next.
#include "sense/perception/perception.h"

#include "base/random.h"

#include <string.h>

enum { USUAL_MOST = 2000, CELL_SLOTS = 2 * PROWL_MAX_LANDMARKS };

static const double NEVER_SEEN_AT = -60;  // a landmark that was never seen counts as seen this long before time began
static const double RESPREAD_SECONDS = 2; // the least time between two visits to ground that keeps changing
static const double WHIM = 0.3;           // how much chance counts

typedef struct {
    ProwlPerception *perception;
    uint64_t *cells; // a hashed set of those that have a landmark
} Spreading;

static ProwlPoint middle(ProwlPoint a, ProwlPoint b) {
    return (ProwlPoint){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.height + b.height) / 2};
}

// False if the point's cell has a landmark already.
static bool take_cell(const Spreading *spreading, ProwlPoint point) {
    double axes[] = {point.x, point.y, point.height};
    uint64_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        double index = prowl_clamp(floor(axes[axis] / spreading->perception->spacing), -1e18, 1e18);
        cell = prowl_mix(cell + (uint64_t)(int64_t)index + 1);
    }
    uint64_t slot = cell % CELL_SLOTS;
    for (cell |= 1; spreading->cells[slot]; slot = (slot + 1) % CELL_SLOTS) {
        if (spreading->cells[slot] == cell) return false;
    }
    spreading->cells[slot] = cell;
    return true;
}

// Halves a triangle until it is about the size of a cell, and offers each centre. False if there are too many.
static bool spread_over(const Spreading *spreading, ProwlPoint a, ProwlPoint b, ProwlPoint c) {
    ProwlPerception *perception = spreading->perception;
    double ab = prowl_gap_squared(a, b), bc = prowl_gap_squared(b, c), ca = prowl_gap_squared(c, a);
    if (prowl_max(ab, prowl_max(bc, ca)) > 2.25 * perception->spacing * perception->spacing) {
        if (bc > ab || ca > ab) return spread_over(spreading, b, c, a);
        return spread_over(spreading, a, middle(a, b), c) && spread_over(spreading, middle(a, b), b, c);
    }
    ProwlPoint centre = {(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3, (a.height + b.height + c.height) / 3};
    if (perception->landmarks.count == PROWL_MAX_LANDMARKS) return false;
    if (take_cell(spreading, centre)) perception->landmarks.items[perception->landmarks.count++] = centre;
    return true;
}

static bool spread(const Spreading *spreading) {
    const ProwlPerception *perception = spreading->perception;
    memset(spreading->cells, 0, CELL_SLOTS * sizeof(uint64_t));
    for (int32_t i = 0; i < perception->landmarks.count; i++) take_cell(spreading, perception->landmarks.items[i]);
    ProwlPolygon polygon;
    for (int32_t i = 0; (i = prowl_zone_next_polygon(perception->zone, i, &polygon)) >= 0; i++) {
        if (!spread_over(spreading, polygon.corners[0], polygon.corners[1], polygon.corners[2])) return false;
    }
    return true;
}

void prowl_perception_accept_ground(ProwlPerception *perception) {
    perception->ground_revision = prowl_zone_ground_revision(perception->zone);
}

ProwlStatus prowl_perception_spread_landmarks(ProwlPerception *perception, double spacing) {
    perception->has_new_ground |= perception->ground_revision != prowl_zone_ground_revision(perception->zone);
    prowl_perception_accept_ground(perception);
    bool is_due = perception->has_new_ground && perception->now >= perception->spread_at + RESPREAD_SECONDS;
    if (perception->landmarks.count > 0 && !is_due) return PROWL_OK;
    if (!prowl_array_reserve(&perception->landmarks, PROWL_MAX_LANDMARKS)) return PROWL_OUT_OF_MEMORY;
    Spreading spreading = {perception, (uint64_t *)prowl_allocate(CELL_SLOTS, sizeof(uint64_t))};
    if (!spreading.cells) return PROWL_OUT_OF_MEMORY;
    ProwlZoneInfo info = prowl_zone_info(perception->zone);
    if (perception->spacing == 0) perception->spacing = prowl_max(spacing, sqrt(info.area / USUAL_MOST));
    perception->spacing = prowl_max(perception->spacing, sqrt(prowl_gap_squared(info.min, info.max)) / 1000);
    while (!spread(&spreading)) {
        perception->spacing *= 1.5;
        perception->landmarks.count = 0;
        for (int team = 0; team < PROWL_MAX_PERCEIVING_TEAMS; team++) perception->teams[team].swept.count = 0;
        for (int32_t i = 0; i < perception->bodies.count; i++) perception->bodies.items[i].claim = PROWL_NOBODY;
    }
    prowl_free(spreading.cells);
    perception->has_new_ground = false;
    perception->spread_at = perception->now;
    return PROWL_OK;
}

const ProwlPoint *prowl_perception_landmarks(const ProwlPerception *perception, int32_t *count) {
    *count = perception->landmarks.count;
    return perception->landmarks.items;
}

double prowl_perception_swept_at(const ProwlPerception *perception, int team, int32_t landmark) {
    PROWL_ASSERT(landmark >= 0 && landmark < perception->landmarks.count);
    const ProwlTeamKnowledge *knowledge = &perception->teams[team];
    return landmark < knowledge->swept.count ? knowledge->swept.items[landmark] : -INFINITY;
}

ProwlStatus prowl_perception_mark_swept(ProwlPerception *perception, int team, int32_t landmark) {
    PROWL_ASSERT(landmark >= 0 && landmark < perception->landmarks.count);
    ProwlTeamKnowledge *knowledge = &perception->teams[team];
    if (!prowl_array_reserve(&knowledge->swept, perception->landmarks.count)) return PROWL_OUT_OF_MEMORY;
    while (knowledge->swept.count < perception->landmarks.count) {
        knowledge->swept.items[knowledge->swept.count++] = -INFINITY;
    }
    knowledge->swept.items[landmark] = perception->now;
    return PROWL_OK;
}

ProwlStatus prowl_perception_sweep(ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                   const ProwlOtherSight *other) {
    const ProwlScene *scene = prowl_zone_scene(perception->zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    const ProwlPerceiver *settings = &perception->bodies.items[viewer->body].settings;
    double height = perception->is_flat ? 0 : prowl_perception_height(perception, viewer->body, viewer->state.radius);
    double range = settings->eyes.radius;
    for (int32_t i = 0; i < perception->landmarks.count; i++) {
        if (prowl_gap_squared(viewer->state.position, perception->landmarks.items[i]) > range * range) continue;
        ProwlSubject place = prowl_bare_point(perception->landmarks.items[i], height / 2);
        if (prowl_would_see(perception, scene, prowl_other_sight(other), viewer, &place, true) == 0) continue;
        if (prowl_perception_mark_swept(perception, settings->team, i) != PROWL_OK) return PROWL_OUT_OF_MEMORY;
    }
    return PROWL_OK;
}

void prowl_perception_claim(ProwlPerception *perception, int32_t body, int32_t landmark) {
    PROWL_ASSERT(landmark >= PROWL_NOBODY && landmark < perception->landmarks.count);
    perception->bodies.items[body].claim = landmark;
}

int32_t prowl_perception_claimed(const ProwlPerception *perception, int32_t body) {
    return perception->bodies.items[body].claim;
}

int prowl_perception_shortlist(ProwlPerception *perception, const ProwlPlacedBody *asker, const ProwlSweepWish *wish,
                               ProwlSweepChoice *choices) {
    int team = perception->bodies.items[asker->body].settings.team, count = 0;
    int32_t *rivals = perception->scratch[0].found.items, rival_count = 0;
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        const ProwlObserver *body = &perception->bodies.items[i];
        if (i != asker->body && body->claim >= 0 && body->settings.team == team) rivals[rival_count++] = body->claim;
    }
    const ProwlPoint *landmarks = perception->landmarks.items;
    double bar = 0;
    for (int32_t i = 0; i < perception->landmarks.count; i++) {
        double swept_at = prowl_perception_swept_at(perception, team, i);
        double age = perception->now - prowl_max(swept_at, NEVER_SEEN_AT);
        double weight = wish->unseen_only ? (double)(swept_at < 0) : age * age;
        double walk = wish->range / 2 + sqrt(prowl_gap_squared(asker->state.position, landmarks[i]));
        ProwlRandom whim = {wish->seed + (uint64_t)i};
        if (weight > bar * walk) weight *= 1 - WHIM * prowl_random_share(&whim);
        for (int32_t j = 0; j < rival_count && weight > bar * walk; j++) {
            double apart = prowl_gap_squared(landmarks[i], landmarks[rivals[j]]);
            if (apart < 4 * wish->range * wish->range) weight *= prowl_min(0.05 + sqrt(apart) / (2 * wish->range), 1);
        }
        if (!(weight > bar * walk)) continue;
        if (count < PROWL_SHORTLIST_SIZE) count++;
        int rank = count - 1;
        for (; rank > 0 && choices[rank - 1].best_worth < weight / walk; rank--) choices[rank] = choices[rank - 1];
        choices[rank] = (ProwlSweepChoice){i, weight, weight / walk};
        if (count == PROWL_SHORTLIST_SIZE) bar = choices[count - 1].best_worth;
    }
    return count;
}
