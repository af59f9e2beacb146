// What one body sees of another, and how fast it notices.
#include "sense/perception/perception.h"

#include "base/angle.h"

static const double CLOSE_BONUS = 2;      // added to the rate for a body at arm's length
static const double PERIPHERY_LOSS = 0.6; // of the rate, at the edge of the cone
static const double BRISK_SPEED = 10;     // in radii a second: a body this fast is noticed twice as soon

static double body_height(const ProwlPerception *perception, const ProwlPerceiver *settings, double radius) {
    if (settings->height >= 0) return settings->height;
    bool is_baked_size = radius >= perception->baked_height / 12 && radius <= perception->baked_height / 3;
    return prowl_max(is_baked_size ? perception->baked_height : PROWL_BODY_HEIGHT_IN_RADII * radius,
                     settings->eyes.height * (1 / PROWL_EYE_SHARE_OF_HEIGHT));
}

double prowl_perception_height(const ProwlPerception *perception, int32_t body, double radius) {
    return body_height(perception, &perception->bodies.items[body].settings, radius);
}

double prowl_perception_eye_height(const ProwlPerception *perception, int32_t body, double radius) {
    const ProwlPerceiver *settings = &perception->bodies.items[body].settings;
    if (settings->eyes.height >= 0) return settings->eyes.height;
    return perception->is_flat ? 0 : PROWL_EYE_SHARE_OF_HEIGHT * body_height(perception, settings, radius);
}

ProwlSubject prowl_subject_of(const ProwlPerception *perception, int32_t body, const ProwlBodyState *state) {
    const ProwlObserver *observer = &perception->bodies.items[body];
    const ProwlPerceiver *settings = &observer->settings;
    double share = settings->visibility < 1 ? sqrt(settings->visibility) : 1;
    return (ProwlSubject){*state, body_height(perception, settings, state->radius), settings->visibility,
                          observer->is_removed || settings->ignored ? 0 : share};
}

ProwlViewer prowl_viewer_of(const ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                            int32_t body, const ProwlBodyState *state) {
    double height = prowl_perception_eye_height(perception, body, state->radius);
    ProwlPoint eye = perception->is_flat ? prowl_lift(prowl_ground(state->position), height)
                                         : prowl_scene_raise(scene, state->position, height);
    return (ProwlViewer){eye, other->passes, other->context, other->opens};
}

double prowl_exposure_of(const ProwlScene *scene, const ProwlViewer *viewer, const ProwlSubject *subject, bool any) {
    ProwlFigure figure = {subject->state.position, subject->height, subject->state.radius};
    return any ? prowl_scene_shows(scene, viewer, &figure) : prowl_scene_exposure(scene, viewer, &figure);
}

double prowl_would_see(const ProwlPerception *perception, const ProwlScene *scene, const ProwlOtherSight *other,
                       const ProwlPlacedBody *viewer, const ProwlSubject *subject, bool any) {
    const ProwlObserver *body = &perception->bodies.items[viewer->body];
    if (!prowl_has_eyes(body) || !(prowl_place_in_view(body, &viewer->state, subject) & PROWL_IN_VIEW)) return 0;
    if (body->settings.eyes.through_walls) return 1;
    ProwlViewer eye = prowl_viewer_of(perception, scene, other, viewer->body, &viewer->state);
    return prowl_exposure_of(scene, &eye, subject, any);
}

ProwlStatus prowl_perception_exposure(ProwlPerception *perception, const ProwlPlacedBody *viewer,
                                      const ProwlPlacedBody *subject, const ProwlOtherSight *other, double *exposure) {
    const ProwlScene *scene = prowl_zone_scene(perception->zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    ProwlSubject seen = subject->body >= 0 ? prowl_subject_of(perception, subject->body, &subject->state)
                                           : prowl_bare_point(prowl_scene_settle(scene, subject->state.position), 0);
    *exposure = prowl_would_see(perception, scene, prowl_other_sight(other), viewer, &seen, false);
    return PROWL_OK;
}

double prowl_notice_rate(const ProwlPerception *perception, int32_t viewer, int32_t seen) {
    const ProwlObserver *body = &perception->bodies.items[viewer];
    const ProwlBodyState *state = &perception->subjects[viewer].state;
    const ProwlSubject *subject = &perception->subjects[seen];
    ProwlVector offset = prowl_subtract(prowl_ground(subject->state.position), prowl_ground(state->position));
    double gap = sqrt(prowl_gap_squared(state->position, subject->state.position)), length = prowl_length(offset);
    double rate = 1 + CLOSE_BONUS * (1 - prowl_min(gap / (body->settings.eyes.radius * subject->range_share), 1));
    if (body->settings.eyes.angle < 2 * PROWL_PI && length > 0) {
        double aside = (1 - prowl_dot(offset, state->facing) / length) / (1 - body->cone_edge.x);
        rate *= 1 - PERIPHERY_LOSS * prowl_clamp(aside, 0, 1);
    }
    rate *= 1 + prowl_clamp(subject->state.speed / (BRISK_SPEED * subject->state.radius), 0, 1);
    return rate * subject->visibility;
}
