// What teams know of stalkers: who is shown, where each was last seen, and the events for each change.
#include "base/vector.h"
#include "fog/fog.h"

// Ten updates of a tenth of a second must end a second's lingering, whatever their sum updates to.
#define MOMENT 1e-9

static ProwlTeams review_sightings(const ProwlFog *fog, ProwlFogMember *member) {
    ProwlTeams shown = 0;
    ProwlTeams concerned =
        (member->state.seen_by | member->shown_to | member->put_off) & ~prowl_team_bit(member->state.team);
    for (; concerned; concerned &= concerned - 1) {
        int team = prowl_first_bit(concerned);
        ProwlTeams bit = prowl_team_bit(team);
        ProwlTeamSighting *sighting = &member->sightings[team];
        if (member->state.absent) sighting->lingers_until = sighting->forced_until = 0;
        if (member->state.seen_by & bit) sighting->lingers_until = fog->clock + member->state.linger;
        if ((member->state.seen_by & bit) || fog->clock + MOMENT < sighting->forced_until) {
            sighting->place = member->state.position;
            sighting->seen_at = fog->clock;
            member->known_to |= bit;
            shown |= bit;
        }
        if (fog->clock + MOMENT < sighting->lingers_until) shown |= bit;
    }
    return shown;
}

static bool announce(ProwlFog *fog, ProwlFogMember *member, ProwlTeams shown) {
    // A stalker that has joined a team is not concealed from it.
    member->shown_to &= ~prowl_team_bit(member->state.team);
    for (member->put_off = shown ^ member->shown_to; member->put_off; member->put_off &= member->put_off - 1) {
        int team = prowl_first_bit(member->put_off);
        ProwlFogEvent event = {member->handle, team, (shown & prowl_team_bit(team)) != 0};
        if (!prowl_array_push(&fog->events, event)) return false;
        member->shown_to ^= prowl_team_bit(team);
    }
    return true;
}

// A forced reveal counts from before its update, and shows the stalker in that update however short it is.
static ProwlTeams start_reveal(const ProwlFog *fog, ProwlFogMember *member, const ProwlForcedReveal *reveal,
                               double began) {
    ProwlTeams bit = prowl_team_bit(reveal->team);
    member->revealing &= ~bit | member->reveals;
    if (member->state.absent || reveal->team == member->state.team) return 0;
    ProwlTeamSighting *sighting = &member->sightings[reveal->team];
    sighting->forced_until = prowl_max(sighting->forced_until, began + reveal->seconds);
    sighting->place = member->state.position;
    sighting->seen_at = fog->clock;
    member->known_to |= bit;
    return bit;
}

bool prowl_fog_take_update(ProwlFog *fog, const ProwlLoggedUpdate *from, const ProwlLoggedUpdate *to) {
    const ProwlUpdateLog *batch = &fog->raster.batch;
    double began = fog->clock;
    fog->clock = prowl_min(began + to->seconds, PROWL_MAX_COORDINATE);
    // A stalker can be quiet only if its track is as this update had it.
    bool is_present =
        prowl_fog_is_exact(fog) && !fog->worker && !fog->has_moved && to == &prowl_array_last(&batch->updates);
    bool whole = true;
    int32_t query = from->queries, next = from->reveals; // both are in order of slot
    for (int32_t slot = 0; fog->stalker_count > 0 && (slot = prowl_next_stirred(fog, slot)) < fog->members.count;
         slot++) {
        if (!fog->tracks.items[slot].is_stalker) continue;
        ProwlFogMember *member = &fog->members.items[slot];
        for (; query < to->queries && batch->queries.items[query].stalker.slot <= slot; query++) {
            if (prowl_same_handle(batch->queries.items[query].stalker, member->handle))
                member->state = batch->queries.items[query].state;
        }
        ProwlTeams revealed = 0;
        for (; next < to->reveals && batch->reveals.items[next].stalker.slot <= slot; next++) {
            const ProwlForcedReveal *reveal = &batch->reveals.items[next];
            if (prowl_same_handle(reveal->stalker, member->handle))
                revealed |= start_reveal(fog, member, reveal, began);
        }
        if (member->shown_to | member->put_off | revealed | member->state.seen_by)
            whole &= announce(fog, member, review_sightings(fog, member) | revealed);
        fog->tracks.items[slot].seen_by = member->state.seen_by;
        fog->is_quiet.items[slot] = is_present && member->shown_to == member->state.seen_by &&
                                    !(member->put_off | member->revealing | member->reveals);
    }
    return whole;
}

ProwlTeamSighting prowl_fog_sighting(const ProwlFog *fog, int32_t slot, int team) {
    const ProwlFogMember *member = &fog->members.items[slot];
    ProwlTeamSighting sighting = member->sightings[team];
    if (!fog->is_quiet.items[slot] || !(member->shown_to & prowl_team_bit(team))) return sighting;
    sighting.place = fog->tracks.items[slot].position;
    sighting.seen_at = fog->clock;
    sighting.lingers_until = fog->clock + member->state.linger;
    return sighting;
}

bool prowl_stalker_is_visible(const ProwlFog *fog, ProwlHandle stalker, int team) {
    const ProwlFogMember *member = &fog->members.items[stalker.slot];
    if (member->settings.absent) return (member->shown_to & prowl_team_bit(team)) != 0;
    return team == member->settings.team || ((member->shown_to | member->revealing) & prowl_team_bit(team));
}

bool prowl_stalker_last_seen(const ProwlFog *fog, ProwlHandle stalker, int team, ProwlPoint *place, double *age) {
    const ProwlFogMember *member = &fog->members.items[stalker.slot];
    *place = fog->tracks.items[stalker.slot].position;
    *age = 0;
    if (team == member->settings.team || (member->revealing & prowl_team_bit(team))) return true;
    if (!(member->known_to & prowl_team_bit(team))) return false;
    ProwlTeamSighting sighting = prowl_fog_sighting(fog, stalker.slot, team);
    *place = sighting.place;
    *age = fog->clock - sighting.seen_at;
    return true;
}

ProwlStatus prowl_stalker_reveal(ProwlFog *fog, ProwlHandle stalker, double seconds, int team) {
    if (!prowl_fog_use_team(fog, team)) return PROWL_OUT_OF_MEMORY;
    ProwlFogMember *member = &fog->members.items[stalker.slot];
    prowl_fog_stir(fog, stalker.slot);
    member->sightings[team].reveal =
        prowl_max(member->sightings[team].reveal, prowl_min(seconds, PROWL_MAX_COORDINATE));
    member->reveals |= prowl_team_bit(team);
    member->revealing |= prowl_team_bit(team);
    fog->may_force = true;
    return PROWL_OK;
}

bool prowl_fog_may_force(const ProwlFog *fog) { return fog->may_force; }

uint64_t prowl_stalker_forced_teams(const ProwlFog *fog, ProwlHandle stalker) {
    const ProwlFogMember *member = &fog->members.items[stalker.slot];
    ProwlTeams forced = member->revealing;
    for (ProwlTeams left = member->shown_to; left; left &= left - 1) {
        ProwlTeamSighting sighting = prowl_fog_sighting(fog, stalker.slot, prowl_first_bit(left));
        bool is_held = fog->clock + MOMENT < prowl_max(sighting.forced_until, sighting.lingers_until);
        if (is_held || !(member->state.seen_by & left & (0 - left))) forced |= left & (0 - left);
    }
    return forced;
}
