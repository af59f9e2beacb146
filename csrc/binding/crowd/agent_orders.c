// The methods that tell an Agent what to do.
#include "binding/crowd/crowd.h"

#include "base/vector.h"
#include "binding/arguments.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

// The crowd of an agent that can be told to walk.
static ProwlCrowd *walker(lua_State *L, const ProwlBox *box) {
    ProwlCrowd *crowd = (ProwlCrowd *)prowl_object(L, box);
    if (prowl_agent_is_driven(crowd, box->handle)) {
        prowl_raise(L, "this Agent is driven and takes no orders; use set_position, or set { driven = false }");
    }
    return crowd;
}

const ProwlBox *prowl_to_obstacle(lua_State *L, int index, const ProwlCrowd *crowd) {
    const ProwlBox *box = prowl_to_box(L, index);
    bool is_one = box && (box->type == PROWL_ZONE_MEMBER_TYPES[PROWL_ROLE_OBSTACLE] ||
                          box->type == PROWL_ZONE_MEMBER_TYPES[PROWL_ROLE_DOOR]);
    return is_one && prowl_object(L, box) == prowl_crowd_zone(crowd) ? box : NULL;
}

static int agent_move_to(lua_State *L) {
    static const char *const KEYS[] = {"within", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint goal = prowl_next_point(&arguments, "point", box->frame);
    int options = prowl_next(&arguments), found = 0;
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, &found);
    double within = prowl_number_or(L, found, "within", PROWL_NOT_NEGATIVE, 0);
    ProwlCrowd *crowd = walker(L, box);
    const ProwlBox *obstacle = prowl_to_obstacle(L, 2, crowd);
    if (obstacle) {
        prowl_agent_go_to_obstacle(crowd, box->handle, obstacle->handle, within, false);
    } else {
        prowl_agent_move_to(crowd, box->handle, goal, within);
    }
    return 0;
}

static double last_distance(ProwlArguments *arguments) {
    double distance = prowl_number_or(arguments->L, prowl_next(arguments), "distance", PROWL_NOT_NEGATIVE, -1);
    prowl_end_arguments(arguments);
    return distance;
}

static int keep_with(lua_State *L, const char *verb, void (*order)(ProwlCrowd *, ProwlHandle, ProwlHandle, double)) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    const ProwlBox *leader = prowl_read_box(L, prowl_next(&arguments), "agent", &PROWL_AGENT_TYPE);
    double distance = last_distance(&arguments);
    if (leader->owner != box->owner) prowl_raise(L, "'agent' belongs to another crowd; use move_to with its position");
    if (leader == box) prowl_raise(L, "an agent cannot %s itself; pass another as 'agent'", verb);
    order(walker(L, box), box->handle, leader->handle, distance);
    return 0;
}

static int agent_follow(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    const ProwlBox *obstacle = prowl_to_obstacle(L, 2, (const ProwlCrowd *)box->owner->object);
    if (!obstacle) return keep_with(L, "follow", prowl_agent_follow);
    ProwlArguments arguments = prowl_arguments(L, 3);
    double distance = last_distance(&arguments);
    prowl_agent_go_to_obstacle(walker(L, box), box->handle, obstacle->handle, distance, true);
    return 0;
}

static int agent_pursue(lua_State *L) { return keep_with(L, "pursue", prowl_agent_pursue); }

static int agent_flee(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    const ProwlBox *other = prowl_to_box(L, 2);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint threat = prowl_next_point(&arguments, "point", box->frame);
    double distance = last_distance(&arguments);
    bool is_pursued = other && other != box && other->owner == box->owner;
    if (is_pursued) prowl_object(L, other);
    prowl_agent_flee(walker(L, box), box->handle, threat, is_pursued ? other->handle : (ProwlHandle){0}, distance);
    return 0;
}

static int agent_wander(lua_State *L) {
    enum { AROUND, RADIUS, PAUSE, KEY_COUNT };
    static const char *const KEYS[] = {"around", "radius", "pause", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int options = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, options, "options", KEYS, found);
    ProwlPoint around = prowl_read_point(L, found[AROUND] ? found[AROUND] : 1, "around", box->frame);
    double radius = prowl_number_or(L, found[RADIUS], "radius", PROWL_POSITIVE, -1);
    double pause = prowl_number_or(L, found[PAUSE], "pause", PROWL_NOT_NEGATIVE, -1);
    prowl_agent_wander(walker(L, box), box->handle, around, radius, pause);
    return 0;
}

static ProwlPoint only_point(lua_State *L, const ProwlBox *box, const char *name) {
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, name, box->frame);
    prowl_end_arguments(&arguments);
    return point;
}

static int agent_set_velocity(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlPoint velocity = only_point(L, box, "vector");
    prowl_agent_set_velocity(walker(L, box), box->handle, prowl_ground(velocity));
    return 0;
}

static int agent_face(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlPoint point = only_point(L, box, "point");
    prowl_agent_face((ProwlCrowd *)prowl_object(L, box), box->handle, point);
    return 0;
}

static int agent_set_position(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlPoint point = only_point(L, box, "point");
    ProwlCrowd *crowd = (ProwlCrowd *)prowl_object(L, box);
    if (!prowl_agent_is_driven(crowd, box->handle) && prowl_agent_state(crowd, box->handle) != PROWL_AGENT_ON_LINK) {
        prowl_raise(L, "this Agent is not driven; add it with driven = true, or use teleport");
    }
    prowl_agent_set_position(crowd, box->handle, point);
    return 0;
}

static int agent_teleport(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlPoint point = only_point(L, box, "point");
    ProwlStatus status = prowl_agent_teleport((ProwlCrowd *)prowl_object(L, box), box->handle, point);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    lua_pushboolean(L, true);
    return 1;
}

static int agent_set_heading(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    double heading = prowl_read_number(L, prowl_next(&arguments), "angle", PROWL_FINITE);
    prowl_end_arguments(&arguments);
    prowl_agent_set_heading((ProwlCrowd *)box->owner->object, box->handle, heading);
    return 0;
}

static int agent_stop(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    prowl_no_arguments(L);
    prowl_agent_stop((ProwlCrowd *)box->owner->object, box->handle);
    return 0;
}

static const char NOT_ON_LINK[] = "this Agent is not on a link; wait for the state \"on_link\"";

static int agent_hold_link(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    bool is_held = prowl_boolean_or(L, prowl_next(&arguments), "held", true);
    prowl_end_arguments(&arguments);
    if (prowl_agent_hold_link((ProwlCrowd *)box->owner->object, box->handle, is_held) != PROWL_OK)
        prowl_raise(L, "%s", NOT_ON_LINK);
    return 0;
}

static int agent_finish_link(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_AGENT_TYPE);
    prowl_no_arguments(L);
    ProwlStatus status = prowl_agent_finish_link((ProwlCrowd *)box->owner->object, box->handle);
    if (status == PROWL_BAD_ARGUMENT) prowl_raise(L, "%s", NOT_ON_LINK);
    return status == PROWL_OK ? 0 : prowl_push_failure(L, status, NULL);
}

const luaL_Reg PROWL_AGENT_ORDER_METHODS[] = {
    {"move_to", agent_move_to},
    {"follow", agent_follow},
    {"pursue", agent_pursue},
    {"set_position", agent_set_position},
    {"flee", agent_flee},
    {"wander", agent_wander},
    {"set_velocity", agent_set_velocity},
    {"face", agent_face},
    {"teleport", agent_teleport},
    {"set_heading", agent_set_heading},
    {"stop", agent_stop},
    {"hold_link", agent_hold_link},
    {"finish_link", agent_finish_link},
    {NULL, NULL},
};
