// What a body has asked to be woken for, so that its behaviour need not keep asking.
#include "sense/perception/perception.h"

static const double ATTENTION_SECONDS = 1.25;
static const double CHECKS_A_SECOND = 4, FAR_CHECKS_A_SECOND = 1, TURNS_A_SECOND = 10;
static const double MOST_ASIDE = 0.05; // the tangent of the angle within which a body faces another

void prowl_perception_attend(ProwlPerception *perception, int32_t body, const ProwlAttention *attention) {
    perception->watches[body].attention = *attention;
    perception->watches[body].attends_until = perception->now + ATTENTION_SECONDS;
}

void prowl_perception_await_news(ProwlPerception *perception, int32_t body, double range) {
    PROWL_ASSERT(range >= 0);
    perception->watches[body].interest = prowl_max(perception->watches[body].interest, range);
}

static bool is_in_sight(const ProwlPerception *perception, int32_t number, int32_t subject) {
    int team = perception->watches[number].sharing_team;
    const ProwlSeenBy *seen = &perception->seen[subject];
    if (team < PROWL_MAX_PERCEIVING_TEAMS && seen->shown_to & seen->known_to & prowl_team_bit(team)) return true;
    const ProwlObserver *body = &perception->bodies.items[number];
    for (int32_t i = 0; i < body->sighting_count; i++) {
        if (prowl_sightings(body)[i].subject == subject) return true;
    }
    return false;
}

static bool is_as_attended(ProwlPerception *perception, int32_t number, bool looks_for_better) {
    const ProwlAttention *attention = &perception->watches[number].attention;
    if (attention->subject < 0 || perception->now > perception->watches[number].attends_until) return false;
    ProwlPlacedBody self = {number, perception->subjects[number].state};
    if (looks_for_better ? prowl_nearest_in_sight(perception, &self, PROWL_SURE_NEWS, true) != attention->subject
                         : !is_in_sight(perception, number, attention->subject)) {
        return false;
    }
    ProwlPoint here = self.state.position, there = perception->subjects[attention->subject].state.position;
    ProwlVector offset = prowl_subtract(prowl_ground(there), prowl_ground(here));
    if (attention->nearest == 0 && prowl_is_due(perception, number, TURNS_A_SECOND) &&
        fabs(prowl_cross(self.state.facing, offset)) > MOST_ASIDE * prowl_dot(self.state.facing, offset)) {
        return false;
    }
    double gap = prowl_max(prowl_length(offset), fabs(here.height - there.height) / 2);
    return gap >= attention->nearest && gap <= attention->furthest;
}

bool prowl_check_watches(ProwlPerception *perception) {
    bool fits = true, is_turn[PROWL_TURNS];
    for (int turn = 0; turn < PROWL_TURNS; turn++) is_turn[turn] = prowl_is_due(perception, turn, CHECKS_A_SECOND);
    for (int32_t i = 0; i < perception->bodies.count; i++) {
        ProwlWatches *watches = &perception->watches[i];
        if (perception->now >= watches->review_at || perception->has_new_friends)
            fits &= prowl_review_records(perception, i);
        if (watches->attends_until == 0 && watches->interest < 0) continue;
        bool is_due = is_turn[i % PROWL_TURNS];
        if (perception->focus_radius < INFINITY && perception->bodies.items[i].is_far)
            is_due = prowl_is_due(perception, i, FAR_CHECKS_A_SECOND);
        if (watches->attends_until != 0 && !is_as_attended(perception, i, is_due)) {
            watches->attends_until = 0;
            watches->attention.subject = PROWL_NOBODY;
            prowl_wake(perception, i);
        }
        if (is_due && watches->interest >= 0 && prowl_has_news_of_interest(perception, i)) prowl_wake(perception, i);
    }
    return fits;
}
