// What a body has asked to be woken for, so that its behaviour need not keep asking.
#include "sense/perception/perception.h"

static const double ATTENTION_SECONDS = 1.25;
static const double CHECKS_A_SECOND = 4, FAR_CHECKS_A_SECOND = 1;

void prowl_perception_attend(ProwlPerception *perception, int32_t body, const ProwlAttention *attention) {
    perception->bodies.items[body].attention = *attention;
    perception->bodies.items[body].attends_until = perception->now + ATTENTION_SECONDS;
}

void prowl_perception_await_news(ProwlPerception *perception, int32_t body, double range) {
    PROWL_ASSERT(range >= 0);
    perception->bodies.items[body].interest = prowl_max(perception->bodies.items[body].interest, range);
}

static bool is_as_attended(ProwlPerception *perception, int32_t number, bool looks_for_better) {
    const ProwlObserver *body = &perception->bodies.items[number];
    const ProwlAttention *attention = &body->attention;
    ProwlPlacedBody self = {number, perception->subjects.items[number].state};
    ProwlNews news;
    if (attention->subject < 0 || perception->now > body->attends_until) return false;
    ProwlPoint here = self.state.position, there = perception->subjects.items[attention->subject].state.position;
    if (looks_for_better) {
        if (!prowl_perception_prey(perception, &self, &news) || !news.visible || news.subject != attention->subject)
            return false;
    } else {
        uint64_t seen_by = body->settings.shares ? perception->seen.items[attention->subject].seen_by : 0;
        const ProwlContact *contact = NULL;
        int32_t at = 0;
        while (at < body->sightings.count && body->sightings.items[at].subject != attention->subject) at++;
        if (at == body->sightings.count && seen_by & prowl_team_bit(body->settings.team))
            contact = prowl_find_contact(&perception->teams[body->settings.team], attention->subject);
        if (at == body->sightings.count && !(contact && contact->is_sure)) return false;
    }
    double gap =
        prowl_max(prowl_distance(prowl_ground(here), prowl_ground(there)), fabs(here.height - there.height) / 2);
    return gap >= attention->nearest && gap <= attention->furthest;
}

void prowl_check_watches(ProwlPerception *perception, int32_t number, double earlier_time) {
    ProwlObserver *body = &perception->bodies.items[number];
    if (body->attends_until == 0 && body->interest < 0) return;
    bool is_due =
        prowl_is_due(number, body->is_far ? FAR_CHECKS_A_SECOND : CHECKS_A_SECOND, earlier_time, perception->now);
    if (body->attends_until != 0 && !is_as_attended(perception, number, is_due)) {
        body->attends_until = 0;
        prowl_wake(perception, number);
    }
    if (body->interest >= 0 && is_due && prowl_has_news_of_interest(perception, number)) {
        body->interest = -1;
        prowl_wake(perception, number);
    }
}
