// The Explorer and Stalker userdata: where they are, and who sees whom.
#include "binding/fog/fog.h"
#include "binding/results.h"

static inline int set_position(lua_State *L, const ProwlType *type) {
    const ProwlBox *box = prowl_self(L, type);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint position = prowl_next_point(&arguments, "position", box->frame);
    prowl_end_arguments(&arguments);
    bool was_loose = arguments.next > 3; // loose numbers run no Lua code
    ProwlFog *fog = (ProwlFog *)(was_loose ? box->owner->object : prowl_object(L, box));
    prowl_fog_set_position(fog, box->handle, position);
    return 0;
}

// With an agent, it is wherever that is now.
static ProwlPoint position_of(const ProwlBox *box) {
    const ProwlFogSettings *settings = prowl_fog_settings((ProwlFog *)box->owner->object, box->handle);
    ProwlCarrier carrier = settings->carrier;
    ProwlPoint position = settings->position;
    ProwlVector facing;
    if (carrier.type) carrier.type->locate(carrier.owner, carrier.handle, &position, &facing);
    return position;
}

static int give_position(lua_State *L, const ProwlType *type) {
    const ProwlBox *box = prowl_self(L, type);
    prowl_no_arguments(L);
    return prowl_push_point(L, box->frame, position_of(box));
}

static int remove_member(lua_State *L, const ProwlType *type) {
    const ProwlBox *box = prowl_self(L, type);
    prowl_no_arguments(L);
    prowl_fog_remove((ProwlFog *)box->owner->object, box->handle);
    prowl_forget_member(L, 1);
    return 0;
}

static int explorer_set_position(lua_State *L) { return set_position(L, &PROWL_EXPLORER_TYPE); }
static int explorer_position(lua_State *L) { return give_position(L, &PROWL_EXPLORER_TYPE); }
static int explorer_remove(lua_State *L) { return remove_member(L, &PROWL_EXPLORER_TYPE); }
static int stalker_set_position(lua_State *L) { return set_position(L, &PROWL_STALKER_TYPE); }
static int stalker_position(lua_State *L) { return give_position(L, &PROWL_STALKER_TYPE); }
static int stalker_remove(lua_State *L) { return remove_member(L, &PROWL_STALKER_TYPE); }

static int explorer_can_see(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_EXPLORER_TYPE);
    const ProwlBox *target = prowl_to_box(L, 2);
    if (target && target->type == &PROWL_STALKER_TYPE && target->owner == box->owner) {
        ProwlArguments rest = prowl_arguments(L, 3);
        prowl_end_arguments(&rest);
        lua_pushboolean(L,
                        prowl_explorer_sees_stalker((ProwlFog *)prowl_object(L, target), box->handle, target->handle));
        return 1;
    }
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "target", box->frame);
    prowl_end_arguments(&arguments);
    ProwlFog *fog = (ProwlFog *)prowl_object(L, box);
    lua_pushboolean(L, prowl_explorer_sees_point(fog, box->handle, point));
    return 1;
}

static void append_member(ProwlList *list, int fog, ProwlHandle member) {
    if (prowl_push_member(list->L, fog, member)) {
        prowl_append(list);
    } else {
        lua_pop(list->L, 1);
    }
}

// Appends the stalkers that an explorer sees; with `as_pairs`, each after the explorer.
static void append_seen(ProwlList *list, int owner, ProwlHandle explorer, bool as_pairs) {
    lua_State *L = list->L;
    const ProwlBox *box = (const ProwlBox *)lua_touserdata(L, owner);
    const ProwlSeenStalker *seen = NULL;
    int32_t count = 0;
    prowl_raise_unless_ok(L, prowl_explorer_seen_stalkers((ProwlFog *)prowl_object(L, box), explorer, &seen, &count));
    for (int32_t i = 0; i < count; i++) {
        // Making a handle may run a finalizer, and so anything.
        seen = prowl_fog_found_stalker((const ProwlFog *)prowl_object(L, box), i);
        if (!seen) return;
        ProwlHandle stalker = seen->stalker;
        if (as_pairs) append_member(list, owner, explorer);
        append_member(list, owner, stalker);
    }
}

static ProwlList begin_lone_list(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 2);
    int into = prowl_next(&arguments);
    prowl_end_arguments(&arguments);
    return prowl_begin_list(L, into);
}

static int explorer_seen_stalkers(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_EXPLORER_TYPE);
    ProwlList list = begin_lone_list(L);
    prowl_push_kept(L, 1, "owner");
    prowl_object(L, box);
    append_seen(&list, lua_gettop(L), box->handle, false);
    return prowl_end_list(&list);
}

static int fog_sightings(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlList list = begin_lone_list(L);
    for (int32_t slot = 0;; slot++) {
        const ProwlFog *fog = (const ProwlFog *)prowl_object(L, box);
        ProwlHandle member = prowl_roster_from(prowl_fog_roster(fog), slot);
        if (member.generation == 0 || prowl_fog_stalker_count(fog) == 0) return prowl_end_list(&list);
        slot = member.slot;
        if (prowl_fog_settings(fog, member)->role == PROWL_ROLE_EXPLORER) append_seen(&list, 1, member, true);
    }
}

static int stalker_is_visible(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_STALKER_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int team = prowl_last_team(&arguments);
    lua_pushboolean(L, prowl_stalker_is_visible((ProwlFog *)box->owner->object, box->handle, team));
    return 1;
}

static int give_sighting(lua_State *L, bool wants_age) {
    const ProwlBox *box = prowl_self(L, &PROWL_STALKER_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int team = prowl_last_team(&arguments);
    ProwlPoint place;
    double age = 0;
    if (!prowl_stalker_last_seen((ProwlFog *)box->owner->object, box->handle, team, &place, &age)) {
        lua_pushnil(L);
    } else if (wants_age) {
        lua_pushnumber(L, age);
    } else {
        return prowl_push_point(L, box->frame, place);
    }
    return 1;
}

static int stalker_last_seen(lua_State *L) { return give_sighting(L, false); }
static int stalker_last_seen_age(lua_State *L) { return give_sighting(L, true); }

static int stalker_reveal(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_STALKER_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    double seconds = prowl_read_number(L, prowl_next(&arguments), "seconds", PROWL_NOT_NEGATIVE_OR_HUGE);
    int team = prowl_last_team(&arguments);
    prowl_raise_unless_ok(L, prowl_stalker_reveal((ProwlFog *)box->owner->object, box->handle, seconds, team));
    return 0;
}

static const luaL_Reg EXPLORER_METHODS[] = {
    {"set_position", explorer_set_position},   {"position", explorer_position}, {"can_see", explorer_can_see},
    {"seen_stalkers", explorer_seen_stalkers}, {"remove", explorer_remove},     {NULL, NULL},
};

static const luaL_Reg STALKER_METHODS[] = {
    {"set_position", stalker_set_position},
    {"position", stalker_position},
    {"is_visible", stalker_is_visible},
    {"last_seen", stalker_last_seen},
    {"last_seen_age", stalker_last_seen_age},
    {"reveal", stalker_reveal},
    {"remove", stalker_remove},
    {NULL, NULL},
};

const ProwlType PROWL_EXPLORER_TYPE = {
    .name = "Explorer",
    .prefix = "explorer:",
    .methods = EXPLORER_METHODS,
    .position = position_of,
    .is_handle = true,
};

const ProwlType PROWL_STALKER_TYPE = {
    .name = "Stalker",
    .prefix = "stalker:",
    .methods = STALKER_METHODS,
    .position = position_of,
    .is_handle = true,
};

void prowl_open_fog_watchers(lua_State *L) {
    static const luaL_Reg FOG_METHODS[] = {{"sightings", fog_sightings}, {NULL, NULL}};
    prowl_register_type(L, &PROWL_EXPLORER_TYPE);
    prowl_register_type(L, &PROWL_STALKER_TYPE);
    prowl_add_methods(L, &PROWL_FOG_TYPE, FOG_METHODS);
}
