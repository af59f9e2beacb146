// An agent's settings: their limits, their defaults, and changing them.
#include "crowd/crowd.h"

#include "base/angle.h"
#include "base/error.h"

static const double DEFAULT_TURN_RATE = 4 * PROWL_PI;

ProwlAgentSettings prowl_agent_defaults(void) {
    return (ProwlAgentSettings){.radius = -1,
                                .speed = -1,
                                .acceleration = -1,
                                .turn_rate = -1,
                                .clearance = -1,
                                .avoid = true,
                                .pushable = true};
}

static bool costs_are_sound(const ProwlCosts *costs) {
    if (costs->count < 0 || costs->count > PROWL_MAX_COSTS) return false;
    for (int i = 0; i < costs->count; i++) {
        if (!(costs->multipliers[i] > 0) || (i > 0 && costs->kinds[i] <= costs->kinds[i - 1])) return false;
    }
    return true;
}

ProwlStatus prowl_check_settings(const ProwlAgentSettings *settings, ProwlError *error) {
    const struct {
        const char *name;
        double value, least;
        bool is_required;
    } measures[] = {
        {"radius", settings->radius, PROWL_SMALLEST_SETTING, true},
        {"speed", settings->speed, 0, !settings->driven},
        {"acceleration", settings->acceleration, PROWL_SMALLEST_SETTING, false},
        {"turn_rate", settings->turn_rate, PROWL_SMALLEST_SETTING, false},
        {"clearance", settings->clearance, 0, false},
    };
    for (int i = 0; i < PROWL_COUNT(measures); i++) {
        const char *name = measures[i].name;
        double value = measures[i].value;
        if (value < 0 && measures[i].is_required) {
            return prowl_fail(error, PROWL_BAD_ARGUMENT, "'%s' is required; give it here or in the crowd's 'defaults'",
                              name);
        }
        if (value < 0 || (value >= measures[i].least && value <= PROWL_LARGEST_SETTING)) continue;
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'%s' must be from %g to %g, got %g", name, measures[i].least,
                          PROWL_LARGEST_SETTING, value);
    }
    if (settings->priority < -PROWL_MAX_PRIORITY || settings->priority > PROWL_MAX_PRIORITY) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'priority' must be within %d of 0", PROWL_MAX_PRIORITY);
    }
    if (costs_are_sound(&settings->costs)) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_ARGUMENT, "'costs' must be positive, and in the order of their kinds");
}

ProwlStatus prowl_check_defaults(const ProwlAgentSettings *defaults, ProwlError *error) {
    ProwlAgentSettings sample = *defaults;
    if (sample.radius < 0) sample.radius = 1;
    if (sample.speed < 0) sample.speed = 1;
    return prowl_check_settings(&sample, error);
}

double prowl_settings_clearance(const ProwlZone *zone, const ProwlAgentSettings *settings) {
    if (settings->driven) return 0;
    if (settings->clearance >= 0) return settings->clearance;
    // An inset that was saved in single precision still counts as equal to the radius.
    double excess = settings->radius - zone->inset;
    return zone->inset_is_known && excess > 1e-6 * settings->radius ? excess : 0;
}

// By default it reaches its speed in a quarter of a second, or sooner if stopping would take over two radii.
static double acceleration_of(const ProwlAgentSettings *settings) {
    if (settings->acceleration >= 0) return settings->acceleration;
    double speed = settings->speed > 0 ? settings->speed : settings->radius;
    return prowl_clamp(speed * prowl_max(4, speed / (4 * settings->radius)), PROWL_SMALLEST_SETTING,
                       PROWL_LARGEST_SETTING);
}

static double turn_rate_of(const ProwlAgentSettings *settings) {
    return settings->turn_rate >= 0 ? settings->turn_rate : DEFAULT_TURN_RATE;
}

void prowl_agent_apply_settings(ProwlAgent *agent, const ProwlAgentSettings *settings) {
    agent->measures = (ProwlMeasures){settings->radius, settings->speed, settings->acceleration, settings->turn_rate,
                                      settings->clearance};
    agent->radius = (float)settings->radius;
    agent->speed = (float)prowl_max(settings->speed, 0);
    agent->acceleration = (float)acceleration_of(settings);
    agent->turn_rate = (float)turn_rate_of(settings);
    agent->priority = (int8_t)settings->priority;
    agent->avoid = settings->avoid;
    agent->pushable = settings->pushable;
    agent->manual_links = settings->manual_links;
    agent->driven = settings->driven;
}

ProwlAgentSettings prowl_agent_settings(const ProwlCrowd *crowd, ProwlHandle handle, bool resolved) {
    const ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    ProwlMeasures given = agent->measures;
    ProwlAgentSettings settings = {given.radius,
                                   given.speed,
                                   given.acceleration,
                                   given.turn_rate,
                                   given.clearance,
                                   agent->priority,
                                   agent->avoid,
                                   agent->pushable,
                                   agent->manual_links,
                                   agent->driven,
                                   crowd->profiles.items[agent->profile].costs};
    if (!resolved) return settings;
    settings.speed = prowl_max(settings.speed, 0);
    settings.acceleration = acceleration_of(&settings);
    settings.turn_rate = turn_rate_of(&settings);
    settings.clearance = prowl_settings_clearance(crowd->zone, &settings);
    return settings;
}

double prowl_agent_route_clearance(const ProwlCrowd *crowd, ProwlHandle handle) {
    bool lacks_ground = prowl_agent_lacks_ground(crowd, prowl_crowd_agent(crowd, handle));
    return lacks_ground ? 0 : prowl_agent_settings(crowd, handle, true).clearance;
}

ProwlStatus prowl_agent_set(ProwlCrowd *crowd, ProwlHandle handle, const ProwlAgentSettings *settings,
                            ProwlError *error) {
    ProwlStatus status = prowl_check_settings(settings, error);
    if (status != PROWL_OK) return status;
    int32_t profile = prowl_profile_acquire(crowd, settings);
    if (profile == PROWL_NONE) return prowl_out_of_memory(error);
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    int32_t previous = agent->profile;
    if (agent->radius != (float)settings->radius) crowd->neighbours.has_same_radii = false;
    bool was_driven = agent->driven;
    if (agent->manual_links != settings->manual_links) agent->crossing.is_held = settings->manual_links;
    prowl_agent_apply_settings(agent, settings);
    if (agent->driven && !was_driven) {
        if (agent->on_link) prowl_agent_raise(agent, PROWL_EVENT_LINK_LEFT);
        prowl_agent_set_footing(agent, PROWL_ON_GROUND);
        agent->on_link = false;
        prowl_driven_jump(crowd, agent, agent->place.point);
    }
    if (agent->driven != was_driven) prowl_agent_stop(crowd, handle);
    if (profile != previous || was_driven) {
        agent->profile = profile;
        if (!agent->on_link && !agent->driven) {
            prowl_agent_land(crowd, agent, offset_zero());
            if (agent->footing == PROWL_ON_GROUND)
                prowl_profile_keep_clear(&crowd->profiles.items[profile], &agent->place);
        }
        agent->wants_plan = prowl_agent_is_bound(agent);
        agent->is_searching = false;
    }
    prowl_profile_release(crowd, previous);
    prowl_route_aim(agent);
    prowl_crowd_touch(crowd, agent);
    return PROWL_OK;
}
