// Bringing news to a Perception's bodies, by noises and reports, and reading what came of it.
#include "binding/world/perception.h"

#include <stdlib.h>

static int by_body(const void *a, const void *b) {
    return ((const ProwlPlacedBody *)a)->body - ((const ProwlPlacedBody *)b)->body;
}

// The nearest ground to whatever lies under a point, so that a noise at head height is not put on the floor above.
static ProwlStatus find_ground(ProwlZone *zone, ProwlPoint point, double reach, ProwlPoint *ground) {
    const ProwlScene *scene = prowl_zone_scene(zone);
    if (!scene) return PROWL_OUT_OF_MEMORY;
    ProwlPoint top = prowl_scene_raise(scene, point, prowl_zone_default_snap(zone) / 4), bottom = point;
    bottom.height -= reach;
    ProwlRayHit hit;
    if (top.height > bottom.height && prowl_scene_cast(scene, top, bottom, &hit)) point = hit.point;
    ProwlStatus status = prowl_zone_nearest(zone, point, reach, ground);
    if (status == PROWL_OFF_MESH) *ground = point;
    return status == PROWL_OFF_MESH ? PROWL_OK : status;
}

// range, source, point
static int perception_noise(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlPoint point = prowl_read_coordinates(L, 4);
    ProwlNoise noise = {point, point, prowl_read_number(L, 2, "radius", PROWL_NOT_NEGATIVE),
                        prowl_read_slot(L, 3, senses, 0)};
    // An ear may be well above its feet, by which the crowd measures.
    double reach = noise.range + senses->tallest;
    prowl_expect_ok(L, prowl_crowd_near(senses->crowd, noise.point, reach));
    int32_t count = 0;
    const ProwlHandle *agents = prowl_crowd_nearby(senses->crowd, &count);
    if (!prowl_array_reserve(&senses->listeners, count + 1)) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
    ProwlPlacedBody *listeners = senses->listeners.items;
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        int32_t body = agents[i].slot < senses->body_of_agent.count ? senses->body_of_agent.items[agents[i].slot] : -1;
        if (body < 0 || body >= senses->ties.count) continue;
        ProwlAgentBody agent;
        if (!prowl_same_handle(senses->agents.items[body], agents[i])) continue;
        if (prowl_agent_body(senses->crowd, agents[i], &agent))
            listeners[kept++] = (ProwlPlacedBody){body, prowl_body_state(&agent)};
    }
    if (kept > 0) prowl_expect_ok(L, find_ground(prowl_crowd_zone(senses->crowd), point, reach, &noise.place));
    qsort(listeners, (size_t)kept, sizeof *listeners, by_body);
    return prowl_expect_ok(L, prowl_perception_noise(senses->perception, &noise, listeners, kept));
}

// After the first argument: subject, stage, age, point.
static ProwlReport read_report(lua_State *L, const ProwlWorldSenses *senses) {
    return (ProwlReport){prowl_read_slot(L, 3, senses, 1), prowl_read_coordinates(L, 6),
                         prowl_read_number(L, 5, "age", PROWL_NOT_NEGATIVE_OR_HUGE),
                         (ProwlStage)(prowl_read_integer(L, 4, "stage", 1, PROWL_ALERT + 1) - 1)};
}

static int perception_inform(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlReport report = read_report(L, senses);
    return prowl_expect_ok(L, prowl_perception_inform(senses->perception, prowl_read_slot(L, 2, senses, 1), &report));
}

static int perception_alert(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    ProwlReport report = read_report(L, senses);
    return prowl_expect_ok(L, prowl_perception_alert(senses->perception, prowl_read_npc_team(L, 2), &report));
}

static int perception_erase(lua_State *L) {
    ProwlWorldSenses *senses = prowl_self_senses(L);
    prowl_perception_erase(senses->perception, prowl_read_slot(L, 2, senses, 1));
    return 0;
}

static ProwlId text(const char *name) { return (ProwlId){PROWL_ID_TEXT, 0, name}; }

static bool note_event(ProwlWorldSenses *senses, const ProwlPerceptionEvent *event, double time) {
    static const char *const KINDS[] = {"spotted", "lost", "heard", "awareness"};
    static const char *const STAGES[] = {"unaware", "suspicious", "searching", "alert"};
    ProwlId parts[3] = {text(KINDS[event->kind]), {PROWL_ID_NONE}, {PROWL_ID_NONE}};
    if (event->subject >= 0 && prowl_crowd_has(senses->crowd, senses->agents.items[event->subject]))
        parts[1] = prowl_agent_id(senses->crowd, senses->agents.items[event->subject]);
    if (event->kind == PROWL_STAGE_CHANGED) parts[2] = text(STAGES[event->stage]);
    return prowl_note_history(senses, event->body, time, parts);
}

// time, woken, events, then whether each kind of event is wanted. Notes all the events in the histories. Fills the
// first list with slots, and the second with five numbers for each event that is wanted: kind, slot, subject, stage and
// previous stage. Gives how many numbers each has.
static int perception_results(lua_State *L) {
    enum { TIME = 2, WOKEN, EVENTS, WANTED, LOOK_AHEAD = 4 };
    ProwlWorldSenses *senses = prowl_self_senses(L);
    lua_settop(L, WANTED + PROWL_STAGE_CHANGED);
    double time = prowl_read_number(L, TIME, "time", PROWL_NOT_NEGATIVE);
    prowl_read_list(L, WOKEN, "woken");
    prowl_read_list(L, EVENTS, "events");
    int32_t count = 0, written = 0;
    const int32_t *woken = prowl_perception_woken(senses->perception, &count);
    for (int32_t i = 0; i < count; i++) { // storing a number runs no finalizer
        prowl_push_integer(L, woken[i] + 1);
        lua_rawseti(L, WOKEN, i + 1);
    }
    prowl_push_integer(L, count);
    const ProwlPerceptionEvent *events = prowl_perception_events(senses->perception, &count);
    for (int32_t i = 0; i < count; i++) {
        if (i + 2 * LOOK_AHEAD < count) {
            __builtin_prefetch(&senses->ties.items[events[i + 2 * LOOK_AHEAD].body].history);
            __builtin_prefetch(senses->ties.items[events[i + LOOK_AHEAD].body].history.data);
        }
        if (!note_event(senses, &events[i], time)) return prowl_expect_ok(L, PROWL_OUT_OF_MEMORY);
        if (!lua_toboolean(L, WANTED + (int)events[i].kind)) continue;
        int32_t fields[] = {(int32_t)events[i].kind, events[i].body, events[i].subject, (int32_t)events[i].stage,
                            (int32_t)events[i].previous};
        for (int field = 0; field < PROWL_COUNT(fields); field++) {
            prowl_push_integer(L, fields[field] + 1);
            lua_rawseti(L, EVENTS, ++written);
        }
    }
    prowl_push_integer(L, written);
    return 2;
}

const luaL_Reg PROWL_PERCEPTION_NEWS[] = {
    {"noise", perception_noise}, {"inform", perception_inform},   {"alert", perception_alert},
    {"erase", perception_erase}, {"results", perception_results}, {NULL, NULL},
};
