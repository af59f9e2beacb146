// A crowd's life, and its list of agents.
#include "crowd/crowd.h"

#include "base/error.h"

ProwlCrowdDefinition prowl_crowd_defaults(void) {
    return (ProwlCrowdDefinition){.threads = 1, .defaults = prowl_agent_defaults()};
}

ProwlStatus prowl_crowd_create(ProwlZone *zone, const ProwlCrowdDefinition *definition, ProwlCrowd **crowd,
                               ProwlError *error) {
    if (definition->threads < 1 || definition->threads > PROWL_MAX_THREADS) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'threads' must be from 1 to %d", PROWL_MAX_THREADS);
    }
    if (definition->plans < 0 || definition->plans > PROWL_MAX_PLANS) {
        return prowl_fail(error, PROWL_BAD_ARGUMENT, "'plans' must be from 0 to %d", PROWL_MAX_PLANS);
    }
    ProwlStatus status = prowl_check_defaults(&definition->defaults, error);
    if (status != PROWL_OK) return status;

    ProwlCrowd *made = (ProwlCrowd *)prowl_allocate_zeroed(1, sizeof *made);
    if (made && definition->threads > 1) made->pool = prowl_pool_create(definition->threads);
    if (!made || (definition->threads > 1 && !made->pool)) {
        prowl_free(made);
        return prowl_out_of_memory(error);
    }
    if (made->pool) prowl_zone_lend_thread(zone);
    made->references = 1;
    made->zone = prowl_zone_retain(zone);
    made->definition = *definition;
    made->random.state = definition->seed;
    made->zone_revision = zone->revision;
    made->link_revision = zone->link_revision;
    made->door_revision = zone->door_revision;
    made->base_revision = zone->base.revision;
    *crowd = made;
    return PROWL_OK;
}

ProwlCrowd *prowl_crowd_retain(ProwlCrowd *crowd) {
    crowd->references++;
    return crowd;
}

void prowl_crowd_clear(ProwlCrowd *crowd) {
    for (int32_t i = 0; i < crowd->agents.count; i++) {
        prowl_path_free(&crowd->agents.items[i].route);
        prowl_profile_release(crowd, crowd->agents.items[i].profile);
    }
    prowl_array_free(&crowd->agents);
    prowl_array_free(&crowd->presences);
    prowl_array_free(&crowd->snapshot);
    prowl_array_free(&crowd->marks);
    prowl_array_free(&crowd->nudges);
    prowl_array_free(&crowd->profiles);
    prowl_array_free(&crowd->events);
    prowl_array_free(&crowd->found);
    prowl_array_free(&crowd->listed);
    prowl_array_free(&crowd->changes);
    if (crowd->job) prowl_search_job_destroy(crowd->job);
    if (crowd->paused.job) prowl_search_job_destroy(crowd->paused.job);
    prowl_rough_free(&crowd->rough);
    prowl_array_free(&crowd->heap);
    prowl_array_free(&crowd->nearby);
    prowl_roster_free(&crowd->roster);
    prowl_neighbours_free(&crowd->neighbours);
    prowl_path_free(&crowd->spare_path);
    prowl_path_free(&crowd->onward_path);
}

void prowl_crowd_release(ProwlCrowd *crowd) {
    if (!crowd || --crowd->references > 0) return;
    prowl_crowd_clear(crowd);
    prowl_pool_destroy(crowd->pool);
    prowl_zone_release(crowd->zone);
    prowl_free(crowd);
}

// Routes are reckoned at a typical size, so that asking takes constant time.
size_t prowl_crowd_bytes(const ProwlCrowd *crowd) {
    size_t routes = (size_t)crowd->agents.count * 16 * sizeof(ProwlWaypoint);
    size_t searches = (crowd->job ? prowl_search_job_bytes(crowd->job) : 0) +
                      (crowd->paused.job ? prowl_search_job_bytes(crowd->paused.job) : 0);
    return sizeof *crowd + searches + prowl_rough_bytes(&crowd->rough) + routes + prowl_array_bytes(&crowd->agents) +
           2 * prowl_array_bytes(&crowd->presences) + prowl_array_bytes(&crowd->marks) +
           prowl_array_bytes(&crowd->profiles) + prowl_array_bytes(&crowd->events) +
           prowl_roster_bytes(&crowd->roster) + prowl_neighbours_bytes(&crowd->neighbours);
}

const ProwlPhase *prowl_crowd_phases(const ProwlCrowd *crowd) { return crowd->phases; }
ProwlZone *prowl_crowd_zone(const ProwlCrowd *crowd) { return crowd->zone; }
const ProwlCrowdDefinition *prowl_crowd_definition(const ProwlCrowd *crowd) { return &crowd->definition; }
const ProwlRoster *prowl_crowd_roster(const ProwlCrowd *crowd) { return &crowd->roster; }
int32_t prowl_crowd_count(const ProwlCrowd *crowd) { return crowd->agents.count; }
ProwlHandle prowl_crowd_find(const ProwlCrowd *crowd, ProwlId id) { return prowl_roster_find(&crowd->roster, id); }

bool prowl_crowd_has(const ProwlCrowd *crowd, ProwlHandle agent) {
    return prowl_roster_member(&crowd->roster, agent) != NULL;
}

ProwlHandle prowl_crowd_next(const ProwlCrowd *crowd, ProwlHandle previous) {
    return prowl_roster_from(&crowd->roster, previous.generation ? previous.slot + 1 : 0);
}

const ProwlCrowdEvent *prowl_crowd_events(const ProwlCrowd *crowd, int32_t *count) {
    *count = crowd->events.count;
    return crowd->events.items;
}

bool prowl_crowd_reserve(ProwlCrowd *crowd, int32_t count) {
    // The arrays grow by halves, which near the limit would ask for far more than can ever be used.
    if (count > crowd->agents.capacity && count > PROWL_MAX_MEMBERS / 9 * 4) count = PROWL_MAX_MEMBERS;
    return prowl_array_reserve(&crowd->agents, count) && prowl_array_reserve(&crowd->presences, count) &&
           prowl_array_reserve(&crowd->snapshot, count) && prowl_array_reserve(&crowd->marks, count) &&
           prowl_array_reserve(&crowd->nudges, count);
}

void prowl_crowd_touch(ProwlCrowd *crowd, ProwlAgent *agent) {
    agent->may_coast = 0;
    prowl_agent_publish(crowd, prowl_agent_index(crowd, agent));
    crowd->marks.items[prowl_agent_index(crowd, agent)] |= PROWL_IS_AWAKE;
    crowd->is_sorted = false;
    crowd->is_still = false;
}

bool prowl_crowd_sort(ProwlCrowd *crowd) {
    if (crowd->is_sorted) return true;
    const ProwlPresence *first = crowd->presences.items;
    ProwlDiscs discs = {first ? &first->position : NULL, first ? &first->radius : NULL, sizeof *first,
                        crowd->presences.count};
    if (!prowl_neighbours_sort(&crowd->neighbours, discs, crowd->pool)) return false;
    crowd->is_sorted = crowd->neighbours.has_same_radii = true;
    return true;
}

static void set_count(ProwlCrowd *crowd, int32_t count) {
    crowd->agents.count = crowd->presences.count = crowd->marks.count = count;
    crowd->neighbours.has_same_radii = crowd->is_sorted = false;
    crowd->is_still = false;
}

ProwlStatus prowl_crowd_add(ProwlCrowd *crowd, ProwlId id, ProwlPoint position, double heading,
                            const ProwlAgentSettings *settings, ProwlHandle *agent, ProwlError *error) {
    ProwlStatus status = prowl_check_settings(settings, error);
    if (status != PROWL_OK) return status;
    int32_t index = crowd->agents.count;
    if (!prowl_crowd_reserve(crowd, index + 1)) return prowl_out_of_memory(error);
    ProwlAgent made = {.profile = prowl_profile_acquire(crowd, settings), .top_speed = (float)PROWL_LARGEST_SETTING};
    if (made.profile == PROWL_NONE) return prowl_out_of_memory(error);
    if (settings->driven) prowl_driven_jump(crowd, &made, position);
    if (!settings->driven) status = prowl_profile_place(crowd, made.profile, position, settings->radius, &made.place);
    if (status == PROWL_OK) status = prowl_roster_add(&crowd->roster, id, &made.handle, error);
    if (status != PROWL_OK) {
        prowl_profile_release(crowd, made.profile);
        return status == PROWL_OUT_OF_MEMORY ? prowl_out_of_memory(error) : status;
    }
    prowl_agent_apply_settings(&made, settings);
    prowl_roster_member(&crowd->roster, made.handle)->index = index;
    set_count(crowd, index + 1);
    crowd->agents.items[index] = made;
    crowd->marks.items[index] = 0;
    crowd->nudges.items[index] = false;
    prowl_crowd_touch(crowd, &crowd->agents.items[index]);
    prowl_agent_set_heading(crowd, made.handle, heading);
    crowd->agents.items[index].driving.is_aimed = false;
    *agent = made.handle;
    return PROWL_OK;
}

void prowl_crowd_remove(ProwlCrowd *crowd, ProwlHandle handle) {
    ProwlAgent *agent = prowl_crowd_agent(crowd, handle);
    int32_t index = prowl_agent_index(crowd, agent), last = crowd->agents.count - 1;
    prowl_path_free(&agent->route);
    prowl_profile_release(crowd, agent->profile);
    prowl_roster_remove(&crowd->roster, handle);
    set_count(crowd, last);
    crowd->has_lost = true;
    if (index == last) return;
    *agent = crowd->agents.items[last];
    prowl_roster_member(&crowd->roster, agent->handle)->index = index;
    prowl_crowd_touch(crowd, agent);
}

// Fills `nearby` from the presences in `found`, nearest first.
static bool sort_nearby(ProwlCrowd *crowd, ProwlPoint point, double radius, int32_t found) {
    ProwlHeap *heap = &crowd->heap;
    heap->count = 0;
    if (!prowl_array_reserve(heap, found) || !prowl_array_reserve(&crowd->nearby, found)) return false;
    for (int32_t i = 0; i < found; i++) {
        int32_t index = crowd->neighbours.order.items[crowd->found.items[i]];
        ProwlPoint other = prowl_agent_position(crowd, crowd->agents.items[index].handle);
        double climb = other.height - point.height;
        double squared = prowl_distance_squared(prowl_ground(point), prowl_ground(other)) + climb * climb;
        if (squared <= radius * radius) prowl_heap_push(heap, squared, index);
    }
    for (crowd->nearby.count = 0; heap->count > 0;) {
        crowd->nearby.items[crowd->nearby.count++] = crowd->agents.items[prowl_heap_pop(heap).item].handle;
    }
    return true;
}

ProwlStatus prowl_crowd_near(ProwlCrowd *crowd, ProwlPoint point, double radius) {
    ProwlNeighbours *neighbours = &crowd->neighbours;
    int32_t all = crowd->agents.count + PROWL_LANES;
    if (!prowl_array_reserve(&crowd->found, all) || !prowl_crowd_sort(crowd)) {
        return PROWL_OUT_OF_MEMORY;
    }
    ProwlVicinity vicinity = {prowl_ground(point), radius, 0, 0};
    int32_t found = prowl_neighbours_find(neighbours, &vicinity, crowd->found.items, all);
    return sort_nearby(crowd, point, radius, found) ? PROWL_OK : PROWL_OUT_OF_MEMORY;
}

const ProwlHandle *prowl_crowd_nearby(const ProwlCrowd *crowd, int32_t *count) {
    *count = crowd->nearby.count;
    return crowd->nearby.items;
}
