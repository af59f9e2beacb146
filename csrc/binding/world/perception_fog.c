// What a fog adds to the senses of a world's NPCs. Their own sight never comes from its cells.
#include "binding/world/perception.h"

#if PROWL_WITH_FOG
#include "binding/fog/fog.h"

#include <string.h>

static ProwlFog *fog_of(const ProwlWorldSenses *senses) { return senses->fog ? (ProwlFog *)senses->fog->object : NULL; }

void prowl_senses_take_fog(lua_State *L, int index, ProwlWorldSenses *senses) {
    int self = lua_gettop(L);
    const ProwlBox *fog = prowl_read_box(L, index, "fog", &PROWL_FOG_TYPE);
    lua_pushvalue(L, index);
    prowl_keep(L, self, "fog");
    lua_newtable(L);
    prowl_keep(L, self, "members");
    senses->fog = fog;
}

// NULL unless the handle names a member of the fog in that role.
static const ProwlFogSettings *settings_of(const ProwlFog *fog, const ProwlBox *member, ProwlFogRole role) {
    const ProwlMember *entry = member && fog ? prowl_roster_member(prowl_fog_roster(fog), member->handle) : NULL;
    return entry && entry->role == (int32_t)role ? prowl_fog_settings(fog, member->handle) : NULL;
}

static ProwlEyes eyes_of(const ProwlFogSettings *explorer) {
    if (!explorer) return (ProwlEyes){0};
    const ProwlSight *sight = &explorer->sight;
    return (ProwlEyes){sight->radius, sight->angle, sight->height > 0 ? sight->height : 0,
                       sight->mode == PROWL_SIGHT_CIRCULAR};
}

// The table of members is on top of the stack. Its raw stores run no finalizer.
static void replace_member(lua_State *L, ProwlKeptMember *kept, int index, const ProwlType *type) {
    const ProwlBox *box = prowl_to_box(L, index);
    if (lua_toboolean(L, index) && (!box || box->type != type)) prowl_raise_wrong(L, index, "member", type->name);
    if (box == kept->box) return;
    ProwlKeptMember old = *kept;
    lua_pushvalue(L, index);
    if (box) {
        *kept = (ProwlKeptMember){box, luaL_ref(L, -2)};
    } else {
        *kept = (ProwlKeptMember){NULL};
        lua_pop(L, 1);
    }
    if (old.box) luaL_unref(L, -1, old.reference);
}

void prowl_senses_tie_members(lua_State *L, ProwlWorldSenses *senses, int32_t body, int first) {
    if (!senses->fog) return;
    senses->is_checked = false;
    prowl_push_kept(L, 1, "members");
    ProwlBodyTie *tie = &senses->ties.items[body];
    replace_member(L, &tie->explorer, first, &PROWL_EXPLORER_TYPE);
    replace_member(L, &tie->stalker, first + 1, &PROWL_STALKER_TYPE);
    tie->explorer_eyes = eyes_of(settings_of(fog_of(senses), tie->explorer.box, PROWL_ROLE_EXPLORER));
    lua_pop(L, 1);
}

void prowl_senses_follow_explorer(ProwlWorldSenses *senses, int32_t body) {
    ProwlBodyTie *tie = &senses->ties.items[body];
    if (!tie->explorer.box) return;
    const ProwlFogSettings *explorer = settings_of(fog_of(senses), tie->explorer.box, PROWL_ROLE_EXPLORER);
    ProwlEyes was = tie->explorer_eyes, is = explorer ? eyes_of(explorer) : was;
    if (!explorer) is.radius = 0;
    if (prowl_same_eyes(is, was)) return;
    ProwlPerceiver settings = *prowl_perception_settings(senses->perception, body);
    if (is.radius != was.radius) settings.eyes.radius = is.radius;
    if (is.angle != was.angle) settings.eyes.angle = is.angle;
    if (is.height != was.height) settings.eyes.height = is.height;
    settings.eyes.through_walls = is.through_walls;
    prowl_perception_set(senses->perception, body, &settings);
    tie->explorer_eyes = is;
}

static bool edits_let_pass(void *context, ProwlPoint eye, ProwlPoint point) {
    return prowl_fog_lets_through(fog_of((const ProwlWorldSenses *)context), eye, point);
}

static bool edits_open(void *context, ProwlPoint eye, ProwlPoint point) {
    return prowl_fog_opens(fog_of((const ProwlWorldSenses *)context), eye, point);
}

ProwlOtherSight prowl_senses_fog_edits(ProwlWorldSenses *senses) {
    bool has_edits = fog_of(senses) && prowl_fog_has_edits(fog_of(senses));
    return (ProwlOtherSight){has_edits ? edits_let_pass : NULL, has_edits ? edits_open : NULL, NULL, senses};
}

static uint64_t teams_served(const ProwlWorldSenses *senses, ProwlHandle explorer) {
    int team = prowl_fog_settings(fog_of(senses), explorer)->team;
    return (uint64_t)1 << team | senses->audiences[team];
}

static bool other_explorer_watches(void *context, int team, ProwlPoint point) {
    const ProwlWorldSenses *senses = (const ProwlWorldSenses *)context;
    for (int32_t i = 0; i < senses->other_explorers.count; i++) {
        ProwlHandle explorer = senses->other_explorers.items[i];
        if (teams_served(senses, explorer) >> team & 1 && prowl_explorer_sees_point(fog_of(senses), explorer, point)) {
            return true;
        }
    }
    return false;
}

static bool follows_agent(const ProwlWorldSenses *senses, int32_t body, const ProwlFogSettings *member) {
    return member->carrier.owner == senses->crowd && prowl_crowd_has(senses->crowd, member->carrier.handle) &&
           prowl_same_handle(member->carrier.handle, senses->agents.items[body]);
}

// A body's sizes follow its agent's radius, which is a float.
static bool is_same_size(double a, double b) { return fabs(a - b) <= 1e-6 * a; }

// Notes a body's members. Gives whether they look and show just as it does.
static bool check_body(ProwlWorldSenses *senses, int32_t body) {
    const ProwlBodyTie *tie = &senses->ties.items[body];
    prowl_senses_follow_explorer(senses, body);
    const ProwlPerceiver *own = prowl_perception_settings(senses->perception, body);
    const ProwlFogSettings *explorer = settings_of(fog_of(senses), tie->explorer.box, PROWL_ROLE_EXPLORER);
    const ProwlFogSettings *stalker = settings_of(fog_of(senses), tie->stalker.box, PROWL_ROLE_STALKER);
    double radius = prowl_perception_subjects(senses->perception)[body].state.radius;
    senses->stalkers.items[body] = stalker ? tie->stalker.box->handle : (ProwlHandle){0, 0};
    senses->teams |= (uint64_t)1 << own->team;
    if (explorer) senses->body_of_member.items[tie->explorer.box->handle.slot] = body;
    if (stalker) senses->body_of_member.items[tie->stalker.box->handle.slot] = body;
    ProwlEyes eyes = own->eyes;
    eyes.height = prowl_perception_eye_height(senses->perception, body, radius);
    if (is_same_size(eyes.height, eyes_of(explorer).height)) eyes.height = eyes_of(explorer).height;
    bool is_flat = prowl_frame_dimensions(senses->fog->frame) == 2;
    bool is_blind = eyes.radius == 0 || own->blind;
    bool looks_alike =
        !explorer ? is_blind
                  : follows_agent(senses, body, explorer) &&
                        (is_blind || (explorer->team == own->team && prowl_same_eyes(eyes_of(explorer), eyes)));
    return looks_alike &&
           (!stalker ||
            (follows_agent(senses, body, stalker) && stalker->team == own->team &&
             is_same_size(stalker->radius, radius) &&
             (is_flat || is_same_size(stalker->height, prowl_perception_height(senses->perception, body, radius)))));
}

static bool check_members(ProwlWorldSenses *senses) {
    const ProwlFog *fog = fog_of(senses);
    const ProwlRoster *roster = prowl_fog_roster(fog);
    senses->is_checked &= senses->fog_revision == prowl_fog_settings_revision(fog);
    if (senses->is_checked) return true;
    if (!prowl_array_resize(&senses->stalkers, senses->ties.count) ||
        !prowl_array_resize(&senses->shown_to, senses->ties.count) ||
        !prowl_array_resize(&senses->body_of_member, roster->slots.count)) {
        return false;
    }
    for (int32_t slot = 0; slot < roster->slots.count; slot++) senses->body_of_member.items[slot] = PROWL_NOBODY;
    senses->teams = 0;
    senses->is_mirrored = true;
    for (int32_t i = 0; i < senses->ties.count; i++) senses->is_mirrored &= check_body(senses, i);
    senses->other_explorers.count = 0;
    for (int32_t slot = 0; slot < roster->slots.count; slot++) {
        ProwlHandle member = {slot, roster->slots.items[slot].generation};
        if (senses->body_of_member.items[slot] >= 0 || !prowl_roster_member(roster, member)) continue;
        if (roster->slots.items[slot].role != PROWL_ROLE_EXPLORER) continue;
        if (!prowl_array_push(&senses->other_explorers, member)) return false;
        senses->teams |= (uint64_t)1 << prowl_fog_settings(fog, member)->team;
    }
    senses->fog_revision = prowl_fog_settings_revision(fog);
    senses->is_checked = true;
    return true;
}

bool prowl_senses_fog_sight(ProwlWorldSenses *senses, ProwlOtherSight *other) {
    ProwlFog *fog = fog_of(senses);
    if (!fog) return true;
    if (!check_members(senses)) return false;
    memset(senses->audiences, 0, sizeof senses->audiences);
    for (uint64_t teams = senses->teams; teams; teams &= teams - 1) {
        int team = __builtin_ctzll(teams);
        for (int with = 0; with < PROWL_MAX_TEAMS; with++) {
            if (with != team && prowl_fog_is_shared(fog, team, with)) senses->audiences[team] |= (uint64_t)1 << with;
        }
    }
    *other = prowl_senses_fog_edits(senses);
    other->audiences = senses->audiences;
    other->wants_reports = senses->is_mirrored && prowl_fog_definition(fog)->zone == prowl_crowd_zone(senses->crowd);
    return true;
}

bool prowl_senses_update_fog(ProwlWorldSenses *senses, double seconds, ProwlOtherSight *other) {
    ProwlFog *fog = fog_of(senses);
    if (!fog) return true;
    ProwlFogReports reports = {senses->body_of_member.items, prowl_perception_subjects(senses->perception),
                               prowl_perception_reports(senses->perception)};
    if (prowl_fog_update_with(fog, seconds, other->wants_reports ? &reports : NULL) != PROWL_OK) return false;
    other->watches = other_explorer_watches;
    if (!prowl_fog_may_force(fog) && senses->other_explorers.count == 0) return true;
    for (int32_t i = 0; i < senses->ties.count; i++) {
        ProwlHandle stalker = senses->stalkers.items[i];
        senses->shown_to.items[i] =
            stalker.generation && prowl_fog_may_force(fog) ? prowl_stalker_forced_teams(fog, stalker) : 0;
    }
    for (int32_t i = 0; i < senses->other_explorers.count; i++) {
        ProwlHandle explorer = senses->other_explorers.items[i];
        const ProwlSeenStalker *seen = NULL;
        int32_t count = 0;
        if (prowl_explorer_seen_stalkers(fog, explorer, &seen, &count) != PROWL_OK) return false;
        for (int32_t j = 0; j < count; j++) {
            int32_t body = senses->body_of_member.items[seen[j].stalker.slot];
            if (body >= 0) senses->shown_to.items[body] |= teams_served(senses, explorer);
        }
    }
    other->shown_to = senses->shown_to.items;
    return true;
}

#else

void prowl_senses_take_fog(lua_State *L, int index, ProwlWorldSenses *senses) { (void)L, (void)index, (void)senses; }

void prowl_senses_tie_members(lua_State *L, ProwlWorldSenses *senses, int32_t body, int first) {
    (void)L, (void)senses, (void)body, (void)first;
}

void prowl_senses_follow_explorer(ProwlWorldSenses *senses, int32_t body) { (void)senses, (void)body; }
ProwlOtherSight prowl_senses_fog_edits(ProwlWorldSenses *senses) { return (ProwlOtherSight){NULL, NULL, NULL, senses}; }
bool prowl_senses_fog_sight(ProwlWorldSenses *senses, ProwlOtherSight *other) { return senses && other; }
bool prowl_senses_update_fog(ProwlWorldSenses *senses, double seconds, ProwlOtherSight *other) {
    return senses && other && seconds >= 0;
}

#endif
