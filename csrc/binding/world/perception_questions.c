// What an NPC and its behaviours ask of a Perception. A point is always pushed as three values, the last nil in 2D.
#include "binding/world/perception.h"

#include "binding/path.h"
#include "prowl/search.h"

enum { MOST_THREATS = 64 };
// The most work that a search by a behaviour spends on the costs of ground. It cannot pause, and only judges a place.
enum { MOST_WEIGHING = 4096 };

static int push_three(lua_State *L, ProwlPoint point) {
    if (prowl_push_point(L, ((const ProwlBox *)lua_touserdata(L, 1))->frame, point) == 2) lua_pushnil(L);
    return 3;
}

static int push_slot(lua_State *L, int32_t body) {
    prowl_push_integer(L, body + 1);
    return 1;
}

static ProwlNewsScope read_scope(lua_State *L, int index) {
    return (ProwlNewsScope)prowl_read_integer(L, index, "scope", PROWL_OWN_NEWS, PROWL_ANY_NEWS);
}

// slot, subject [, point]. Without a point the subject is where it stands; without a subject the point is bare.
static int perception_exposure(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody viewer = prowl_read_placed_body(L, 2, senses), subject = {PROWL_NOBODY};
    if (prowl_read_slot(L, 3, senses, 0) >= 0) subject = prowl_read_placed_body(L, 3, senses);
    if (!lua_isnoneornil(L, 4)) subject.state.position = prowl_read_coordinates(L, 4);
    prowl_senses_follow_explorer(senses, viewer.body);
    ProwlOtherSight other = prowl_senses_fog_edits(senses);
    double exposure = 0;
    prowl_expect_ok(L, prowl_perception_exposure(senses->perception, &viewer, &subject, &other, &exposure));
    lua_pushnumber(L, exposure);
    return 1;
}

// slot, eye height, the eye's feet, spot. Whether that eye, looking all round, would see the body at the spot.
static int perception_is_exposed(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody hider = prowl_read_placed_body(L, 2, senses);
    double radius = hider.state.radius, eye_height = prowl_read_number(L, 3, "height", PROWL_NOT_NEGATIVE);
    ProwlFigure figure = {prowl_read_coordinates(L, 7), prowl_perception_height(senses->perception, hider.body, radius),
                          radius};
    ProwlOtherSight other = prowl_senses_fog_edits(senses);
    const ProwlScene *scene = prowl_zone_scene(prowl_crowd_zone(senses->crowd));
    if (!scene) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    ProwlViewer viewer = {prowl_scene_raise(scene, prowl_read_coordinates(L, 4), eye_height), other.passes,
                          other.context, other.opens};
    lua_pushboolean(L, prowl_scene_shows(scene, &viewer, &figure));
    return 1;
}

// What an agent could walk to, given its size, costs and keys.
typedef struct {
    ProwlZone *zone;
    ProwlPoint from;
    ProwlAgentSettings settings;
    double inset;
    int32_t questions;
    bool failed; // memory ran out
} Reach;

static Reach reach_of(const ProwlWorldSenses *senses, const ProwlPlacedBody *walker, double inset, bool is_exact) {
    ProwlHandle agent = senses->agents.items[walker->body];
    Reach reach = {prowl_crowd_zone(senses->crowd), walker->state.position,
                   prowl_agent_settings(senses->crowd, agent, true), inset};
    if (!is_exact) reach.settings.clearance = prowl_agent_route_clearance(senses->crowd, agent);
    return reach;
}

static ProwlPathOptions options_of(const Reach *reach) {
    ProwlPathOptions options = prowl_path_defaults();
    options.snap = reach->inset + 2 * reach->settings.radius;
    options.clearance = reach->settings.clearance;
    options.costs = &reach->settings.costs;
    options.spares_keys = true;
    options.most_work = MOST_WEIGHING;
    return options;
}

static bool reaches(void *context, ProwlPoint point) {
    Reach *reach = (Reach *)context;
    ProwlPathOptions options = options_of(reach);
    ProwlStatus status = prowl_zone_reach(reach->zone, reach->from, point, &options);
    reach->questions++;
    reach->failed |= status == PROWL_OUT_OF_MEMORY;
    return status == PROWL_OK;
}

// slot, the zone's inset, point, is_exact
static int perception_can_reach(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody walker = prowl_read_placed_body(L, 2, senses);
    Reach reach = reach_of(senses, &walker, prowl_read_number(L, 3, "inset", PROWL_NOT_NEGATIVE), lua_toboolean(L, 7));
    lua_pushboolean(L, reaches(&reach, prowl_read_coordinates(L, 4)));
    return reach.failed ? prowl_expect_ok(L, PROWL_OUT_OF_MEMORY) : 1;
}

// slot, the zone's inset, point, and a path to fill or nil. Gives the path, or nothing.
static int perception_find_path(lua_State *L) {
    lua_settop(L, 7);
    ProwlPath *path = prowl_begin_path(L, lua_isnil(L, 7) ? 0 : 7);
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody walker = prowl_read_placed_body(L, 2, senses);
    Reach reach = reach_of(senses, &walker, prowl_read_number(L, 3, "inset", PROWL_NOT_NEGATIVE), false);
    ProwlPathOptions options = options_of(&reach);
    ProwlStatus status = prowl_zone_find_path(reach.zone, reach.from, prowl_read_coordinates(L, 4), &options, path);
    if (status == PROWL_OK) return prowl_finish_path(L, ((const ProwlBox *)lua_touserdata(L, 1))->frame, 0);
    return status == PROWL_OUT_OF_MEMORY ? prowl_expect_ok(L, status) : 0;
}

static int perception_zone_work(lua_State *L) {
    prowl_push_integer(L, prowl_zone_work(prowl_crowd_zone(prowl_self_senses(L)->crowd)));
    return 1;
}

static int perception_crowd_work(lua_State *L) {
    prowl_push_integer(L, prowl_crowd_work(prowl_self_senses(L)->crowd));
    return 1;
}

static int perception_route_clearance(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlHandle agent = senses->agents.items[prowl_read_placed_body(L, 2, senses).body];
    lua_pushnumber(L, prowl_agent_route_clearance(senses->crowd, agent));
    return 1;
}

// slot, point. Whether the agent's last walk, which may have ended, was to that point.
static int perception_was_sent_to(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPoint point = prowl_read_coordinates(L, 3), goal;
    prowl_agent_goal(senses->crowd, senses->agents.items[prowl_read_placed_body(L, 2, senses).body], &goal);
    lua_pushboolean(L, goal.x == point.x && goal.y == point.y);
    return 1;
}

// Gives whether the agent is idle or gone, and whether it is gone.
static int perception_is_idle(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlHandle agent = senses->agents.items[prowl_read_slot(L, 2, senses, 1)];
    bool is_gone = !prowl_crowd_has(senses->crowd, agent);
    lua_pushboolean(L, is_gone || prowl_agent_state(senses->crowd, agent) == PROWL_AGENT_IDLE);
    lua_pushboolean(L, is_gone);
    return 2;
}

// slot [, subject]. Gives the stage from 1, the level and the subject.
static int perception_awareness(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    ProwlAwareness awareness =
        lua_isnoneornil(L, 3) ? prowl_perception_top_awareness(senses->perception, body)
                              : prowl_perception_awareness(senses->perception, body, prowl_read_slot(L, 3, senses, 0));
    prowl_push_integer(L, awareness.stage + 1);
    lua_pushnumber(L, awareness.level);
    return 2 + push_slot(L, awareness.subject);
}

// Gives the count of noises, the last one's time, source, loudness and muffling, its point, and where it came from.
static int perception_heard(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    const ProwlHeardNoise *noise = prowl_perception_heard(senses->perception, prowl_read_slot(L, 2, senses, 1));
    if (!noise) return 0;
    prowl_push_integer(L, noise->count);
    lua_pushnumber(L, noise->time);
    push_slot(L, noise->source);
    lua_pushnumber(L, noise->loudness);
    lua_pushboolean(L, noise->is_muffled);
    push_three(L, noise->place);
    return 8 + push_three(L, noise->from);
}

// Pushes subject, visible, the point, sensed_at, seen_at, reported_at, was_shunned, and the two parts of its facing.
static int push_news(lua_State *L, bool has_news, const ProwlNews *news) {
    if (!has_news) return 0;
    push_slot(L, news->subject);
    lua_pushboolean(L, news->visible);
    push_three(L, news->trace.point);
    lua_pushnumber(L, news->trace.sensed_at);
    lua_pushnumber(L, news->trace.seen_at);
    lua_pushnumber(L, news->trace.reported_at);
    lua_pushboolean(L, news->was_shunned);
    lua_pushnumber(L, news->trace.facing.x);
    lua_pushnumber(L, news->trace.facing.y);
    return 11;
}

// slot, scope, subject
static int perception_news(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1), subject = prowl_read_slot(L, 4, senses, 0);
    ProwlNews news;
    return push_news(L, prowl_perception_news(senses->perception, body, subject, read_scope(L, 3), &news), &news);
}

// slot, scope
static int perception_target(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody asker = prowl_read_placed_body(L, 2, senses);
    ProwlNews news;
    return push_news(L, prowl_perception_target(senses->perception, &asker, read_scope(L, 3), &news), &news);
}

static int perception_prey(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody asker = prowl_read_placed_body(L, 2, senses);
    ProwlNews news;
    return push_news(L, prowl_perception_prey(senses->perception, &asker, &news), &news);
}

// slot, scope, list [, most]. Lists the subjects of its news, or the `most` nearest, nearest first. Gives how many.
static int perception_subjects(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody asker = prowl_read_placed_body(L, 2, senses);
    ProwlNewsScope scope = read_scope(L, 3);
    prowl_read_list(L, 4, "list");
    int most = lua_isnoneornil(L, 5) ? 0 : (int)prowl_read_integer(L, 5, "most", 1, MOST_THREATS), count = 0;
    int32_t nearest[MOST_THREATS + 1];
    double distances[MOST_THREATS + 1];
    ProwlNews news;
    for (int32_t cursor = 0; prowl_perception_next_news(senses->perception, asker.body, scope, &cursor, &news);) {
        if (most == 0) {
            push_slot(L, news.subject);
            lua_rawseti(L, 4, ++count); // storing a number runs no finalizer
            continue;
        }
        double distance = prowl_distance(prowl_ground(asker.state.position), prowl_ground(news.trace.point)) +
                          fabs(asker.state.position.height - news.trace.point.height);
        int rank = count < most ? count++ : count;
        for (; rank > 0 && distances[rank - 1] > distance; rank--) {
            distances[rank] = distances[rank - 1];
            nearest[rank] = nearest[rank - 1];
        }
        distances[rank] = distance;
        nearest[rank] = news.subject;
    }
    for (int i = 0; i < count && most > 0; i++) {
        push_slot(L, nearest[i]);
        lua_rawseti(L, 4, i + 1);
    }
    prowl_push_integer(L, count);
    return 1;
}

// Gives its own lead and its team's.
static int perception_leads(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    push_slot(L, prowl_perception_lead(senses->perception, body, false));
    return 1 + push_slot(L, prowl_perception_lead(senses->perception, body, true));
}

// slot, range
static int perception_await_news(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    prowl_perception_await_news(senses->perception, prowl_read_slot(L, 2, senses, 1),
                                prowl_read_number(L, 3, "range", PROWL_NOT_NEGATIVE_OR_HUGE));
    return 0;
}

static int perception_is_far(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    lua_pushboolean(L, prowl_perception_is_far(senses->perception, prowl_read_slot(L, 2, senses, 1)));
    return 1;
}

// slot, subject, seconds
static int perception_shun(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1), subject = prowl_read_slot(L, 3, senses, 1);
    double seconds = prowl_read_number(L, 4, "seconds", PROWL_NOT_NEGATIVE);
    return prowl_expect_ok(L, prowl_perception_shun(senses->perception, body, subject, seconds));
}

// slot, subject, nearest, furthest
static int perception_attend(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlAttention attention = {prowl_read_slot(L, 3, senses, 1),
                                prowl_read_number(L, 4, "nearest", PROWL_NOT_NEGATIVE_OR_HUGE),
                                prowl_read_number(L, 5, "furthest", PROWL_NOT_NEGATIVE_OR_HUGE)};
    prowl_perception_attend(senses->perception, prowl_read_slot(L, 2, senses, 1), &attention);
    return 0;
}

// team, first, last. Of the team's first contact among those slots, gives the slot, visible, seen_at, shown_at,
// empty_at, and where it was last seen.
static int perception_contact(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int team = prowl_read_npc_team(L, 2);
    int32_t last = prowl_read_slot(L, 4, senses, 0);
    for (int32_t body = (int32_t)prowl_read_integer(L, 3, "first", 1, INT32_MAX) - 1; body <= last; body++) {
        const ProwlContact *contact = prowl_perception_contact(senses->perception, team, body);
        if (!contact) continue;
        push_slot(L, body);
        lua_pushboolean(L, contact->visible);
        lua_pushnumber(L, contact->trace.seen_at);
        lua_pushnumber(L, contact->shown_at);
        lua_pushnumber(L, contact->empty_at);
        return 5 + push_three(L, contact->seen);
    }
    return 0;
}

static int32_t read_landmark(lua_State *L, int index, const ProwlWorldSenses *senses, int least) {
    int32_t count = 0;
    prowl_perception_landmarks(senses->perception, &count);
    return (int32_t)prowl_read_integer(L, index, "landmark", least, count) - 1;
}

// slot, spacing. Notes the landmarks in view, first spreading them if there are none. Gives how many are new.
static int perception_sweep(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody viewer = prowl_read_placed_body(L, 2, senses);
    double spacing = prowl_read_number(L, 3, "spacing", PROWL_POSITIVE);
    int32_t before = 0, after = 0;
    prowl_perception_landmarks(senses->perception, &before);
    prowl_expect_ok(L, prowl_perception_spread_landmarks(senses->perception, spacing));
    prowl_perception_landmarks(senses->perception, &after);
    ProwlOtherSight other = prowl_senses_fog_edits(senses);
    prowl_expect_ok(L, prowl_perception_sweep(senses->perception, &viewer, &other));
    lua_pushinteger(L, after > before ? after - before : 0);
    return 1;
}

// team, landmark [, mark]. Gives when the team last swept it, and its point.
static int perception_landmark(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int team = prowl_read_npc_team(L, 2);
    int32_t landmark = read_landmark(L, 3, senses, 1), count = 0;
    if (lua_toboolean(L, 4)) prowl_expect_ok(L, prowl_perception_mark_swept(senses->perception, team, landmark));
    lua_pushnumber(L, prowl_perception_swept_at(senses->perception, team, landmark));
    return 1 + push_three(L, prowl_perception_landmarks(senses->perception, &count)[landmark]);
}

// slot [, landmark]. Gives its claim, or 0.
static int perception_claim(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    int32_t body = prowl_read_slot(L, 2, senses, 1);
    if (!lua_isnoneornil(L, 3)) prowl_perception_claim(senses->perception, body, read_landmark(L, 3, senses, 0));
    return push_slot(L, prowl_perception_claimed(senses->perception, body));
}

// slot, range, unseen_only, seed, list, the zone's inset. Writes landmark, weight and best worth for each choice. Gives
// how many numbers, and how many landmarks it had to find reachable or not.
static int perception_shortlist(lua_State *L) {
    const ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPlacedBody asker = prowl_read_placed_body(L, 2, senses);
    Reach reach = reach_of(senses, &asker, prowl_read_number(L, 7, "inset", PROWL_NOT_NEGATIVE), false);
    ProwlSweepQuery query = {prowl_read_number(L, 3, "range", PROWL_POSITIVE), lua_toboolean(L, 4) != 0,
                             (uint64_t)prowl_read_integer(L, 5, "seed", 0, INT32_MAX) << 32, reaches, &reach};
    prowl_read_list(L, 6, "list");
    ProwlSweepChoice choices[PROWL_SHORTLIST_SIZE];
    int count = prowl_perception_shortlist(senses->perception, &asker, &query, choices), written = 0;
    if (reach.failed) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    for (int i = 0; i < count; i++) {
        double fields[] = {choices[i].landmark + 1.0, choices[i].weight, choices[i].best_worth};
        for (int field = 0; field < PROWL_COUNT(fields); field++) {
            lua_pushnumber(L, fields[field]);
            lua_rawseti(L, 6, ++written);
        }
    }
    prowl_push_integer(L, written);
    prowl_push_integer(L, reach.questions);
    return 2;
}

const luaL_Reg PROWL_PERCEPTION_QUESTIONS[] = {
    {"exposure", perception_exposure},
    {"awareness", perception_awareness},
    {"heard", perception_heard},
    {"news", perception_news},
    {"target", perception_target},
    {"prey", perception_prey},
    {"subjects", perception_subjects},
    {"leads", perception_leads},
    {"await_news", perception_await_news},
    {"is_far", perception_is_far},
    {"is_idle", perception_is_idle},
    {"shun", perception_shun},
    {"attend", perception_attend},
    {"contact", perception_contact},
    {"sweep", perception_sweep},
    {"landmark", perception_landmark},
    {"claim", perception_claim},
    {"shortlist", perception_shortlist},
    {"is_exposed", perception_is_exposed},
    {"can_reach", perception_can_reach},
    {"find_path", perception_find_path},
    {"crowd_work", perception_crowd_work},
    {"zone_work", perception_zone_work},
    {"route_clearance", perception_route_clearance},
    {"was_sent_to", perception_was_sent_to},
    {NULL, NULL},
};
