// Keeping a view's components right after a patch, at the cost of the patch unless ground was parted or joined.
//
// A cavity is a connected set of removed triangles. If the new triangles connect its whole rim again, nothing was
// parted. Otherwise searches spread from the rim together, until they meet or all but one have run out of ground.
#include "nav/mesh/ground.h"

static bool is_marked(const ProwlFlood *flood, int32_t triangle) {
    return flood->marks.items[triangle] == flood->stamp;
}

static void flood_cavity(const ProwlUpdate *update, int32_t seed, int32_t cavity) {
    ProwlCutScratch *scratch = update->scratch;
    int32_t *labels = scratch->labels.items, *stack = scratch->queue.items;
    labels[seed] = cavity;
    stack[0] = seed;
    for (int32_t count = 1; count > 0;) {
        const ProwlTriangle *triangle = &update->mesh->triangles.items[stack[--count]];
        for (int side = 0; side < 3; side++) {
            int32_t next = prowl_edge_triangle(triangle->twin[side]);
            if (triangle->twin[side] == PROWL_NONE || !is_marked(&update->zone->flood, next)) continue;
            if (labels[next] != PROWL_NONE) continue;
            labels[next] = cavity;
            stack[count++] = next;
        }
    }
}

bool prowl_label_cavities(ProwlUpdate *update, int32_t slots) {
    ProwlCutScratch *scratch = update->scratch;
    ProwlCellMap *map = update->map;
    int64_t components = (int64_t)map->component_sizes.count + scratch->staged.count;
    if (!prowl_array_reserve(&scratch->labels, slots) || !prowl_array_reserve(&scratch->queue, slots) ||
        !prowl_array_reserve(&map->component_sizes, components) ||
        !prowl_array_reserve(&map->free_components, components) ||
        !prowl_array_reserve(&update->zone->flood.marks, slots)) {
        return false;
    }
    for (int32_t i = 0; i < scratch->removed.count; i++) scratch->labels.items[scratch->removed.items[i]] = PROWL_NONE;
    int32_t cavities = 0;
    for (int32_t i = 0; i < scratch->rim.count; i++) {
        int32_t inside = prowl_edge_triangle(prowl_twin(update->mesh, scratch->rim.items[i].edge));
        if (scratch->labels.items[inside] == PROWL_NONE) flood_cavity(update, inside, cavities++);
        scratch->rim.items[i].cavity = scratch->labels.items[inside];
    }
    return prowl_array_resize(&scratch->sets, cavities > scratch->staged.count ? cavities : scratch->staged.count);
}

static int32_t root_of(ProwlFloodSet *sets, int32_t set) {
    while (sets[set].root != set) set = sets[set].root = sets[sets[set].root].root;
    return set;
}

static int32_t cavity_of(ProwlFloodSet *sets, int32_t cavity) {
    while (sets[cavity].cavity_root != cavity) {
        cavity = sets[cavity].cavity_root = sets[sets[cavity].cavity_root].cavity_root;
    }
    return cavity;
}

static ProwlFloodSet *set_of(const ProwlUpdate *update, int32_t triangle) {
    ProwlFloodSet *sets = update->scratch->sets.items;
    return &sets[root_of(sets, update->scratch->labels.items[triangle])];
}

static void add_to_set(const ProwlUpdate *update, int32_t triangle, ProwlFloodSet *set) {
    PROWL_ASSERT(update->scratch->queue.count < update->scratch->queue.capacity);
    ProwlCutScratch *scratch = update->scratch;
    update->zone->flood.marks.items[triangle] = update->zone->flood.stamp;
    scratch->labels.items[triangle] = set->root;
    scratch->queue.items[scratch->queue.count++] = triangle;
    set->waiting++;
}

static void search_from(const ProwlUpdate *update, int32_t triangle) {
    ProwlFloodSet *set = set_of(update, triangle);
    set->waiting--;
    for (int side = 0; side < 3; side++) {
        ProwlEdge twin = update->mesh->triangles.items[triangle].twin[side];
        if (twin == PROWL_NONE) continue;
        if (!is_marked(&update->zone->flood, prowl_edge_triangle(twin))) {
            add_to_set(update, prowl_edge_triangle(twin), set);
            continue;
        }
        ProwlFloodSet *other = set_of(update, prowl_edge_triangle(twin));
        if (other == set) continue;
        other->waiting += set->waiting;
        set->root = other->root;
        set = other;
    }
}

// Whether no cavity has two sets still searching. Ground that is now an island once connected the cavities round it,
// so those count as one.
static bool is_settled(const ProwlUpdate *update) {
    const ProwlCutScratch *scratch = update->scratch;
    ProwlFloodSet *sets = scratch->sets.items;
    for (int32_t i = 0; i < scratch->sets.count; i++) sets[i].searching = PROWL_NONE;
    for (int32_t i = 0; i < scratch->rim.count; i++) {
        ProwlFloodSet *set = set_of(update, prowl_edge_triangle(scratch->rim.items[i].edge));
        if (set->waiting > 0) continue;
        int32_t cavity = cavity_of(sets, scratch->rim.items[i].cavity);
        if (set->beside != PROWL_NONE) sets[cavity].cavity_root = cavity_of(sets, set->beside);
        set->beside = cavity;
    }
    for (int32_t i = 0; i < scratch->rim.count; i++) {
        const ProwlFloodSet *set = set_of(update, prowl_edge_triangle(scratch->rim.items[i].edge));
        if (set->waiting == 0) continue;
        int32_t *searching = &sets[cavity_of(sets, scratch->rim.items[i].cavity)].searching;
        if (*searching != PROWL_NONE && *searching != set->root) return false;
        *searching = set->root;
    }
    return true;
}

static void set_component(const ProwlUpdate *update, int32_t triangle, int32_t component) {
    PROWL_ASSERT(component >= 0 && component < update->map->component_sizes.count);
    ProwlCellMap *map = update->map;
    int32_t *own = &update->mesh->triangles.items[triangle].component;
    if (*own >= 0 && --map->component_sizes.items[*own] == 0)
        map->free_components.items[map->free_components.count++] = *own;
    map->component_sizes.items[component]++;
    *own = component;
}

// Gives a component to a triangle, and to all that it reaches without passing through that component.
static void paint(const ProwlUpdate *update, int32_t seed, int32_t component) {
    const ProwlTriangle *triangles = update->mesh->triangles.items;
    int32_t *stack = update->scratch->queue.items;
    set_component(update, seed, component);
    stack[0] = seed;
    for (int32_t count = 1; count > 0;) {
        const ProwlTriangle *triangle = &triangles[stack[--count]];
        for (int side = 0; side < 3; side++) {
            int32_t next = prowl_edge_triangle(triangle->twin[side]);
            if (triangle->twin[side] == PROWL_NONE || triangles[next].component == component) continue;
            set_component(update, next, component);
            stack[count++] = next;
        }
    }
}

static int32_t new_component(const ProwlUpdate *update) {
    ProwlCellMap *map = update->map;
    if (map->free_components.count > 0) return map->free_components.items[--map->free_components.count];
    map->component_sizes.items[map->component_sizes.count++] = 0;
    return update->mesh->component_count++;
}

void prowl_renumber_components(ProwlUpdate *update) {
    ProwlCutScratch *scratch = update->scratch;
    const ProwlTriangle *triangles = update->mesh->triangles.items;
    prowl_flood_begin(&update->zone->flood, update->mesh->triangles.count); // there is room
    scratch->queue.count = 0;
    for (int32_t i = 0; i < scratch->sets.count; i++) {
        scratch->sets.items[i] =
            (ProwlFloodSet){.root = i, .cavity_root = i, .beside = PROWL_NONE, .anchor = PROWL_NONE};
    }
    for (int32_t i = 0; i < scratch->staged.count; i++)
        add_to_set(update, scratch->staged.items[i].slot, &scratch->sets.items[i]);
    int32_t searched = 0;
    for (int64_t budget = scratch->staged.count;; budget += budget / 2 + 1) {
        while (searched < budget && searched < scratch->queue.count)
            search_from(update, scratch->queue.items[searched++]);
        if (is_settled(update)) break;
    }

    // A set that ran out of ground is a whole component. The others take the largest component that they touch.
    for (int32_t i = 0; i < scratch->staged.count; i++) {
        int32_t slot = scratch->staged.items[i].slot;
        bool is_island = triangles[slot].component == PROWL_NO_COMPONENT_YET && set_of(update, slot)->waiting == 0;
        if (is_island) paint(update, slot, new_component(update));
    }
    const int32_t *sizes = update->map->component_sizes.items;
    for (int32_t i = 0; i < scratch->rim.count; i++) {
        int32_t outside = prowl_edge_triangle(scratch->rim.items[i].edge);
        ProwlFloodSet *set = set_of(update, outside);
        if (set->anchor == PROWL_NONE ||
            sizes[triangles[outside].component] > sizes[triangles[set->anchor].component]) {
            set->anchor = outside;
        }
    }
    for (int32_t i = 0; i < scratch->staged.count; i++) {
        int32_t slot = scratch->staged.items[i].slot;
        if (triangles[slot].component == PROWL_NO_COMPONENT_YET)
            paint(update, slot, triangles[set_of(update, slot)->anchor].component);
    }
}

// Groups are numbered by the first of the base's triangles that each has a part of, and then by where that part lies.
// While the ground has edits, the base's numbers depend on what came before, and only the place counts.
static int32_t source_of(const ProwlZone *zone, int32_t triangle) {
    if (prowl_has_edits(zone)) return 0;
    if (zone->plain.map) triangle = zone->plain.map->origins.items[triangle].source;
    return zone->ground ? zone->ground->base.map.origins.items[triangle].cell : triangle;
}

static bool comes_before(const ProwlZone *zone, int32_t a, int32_t b) {
    if (source_of(zone, a) != source_of(zone, b)) return source_of(zone, a) < source_of(zone, b);
    ProwlVector first = prowl_triangle_centre(&zone->plain.mesh, a),
                second = prowl_triangle_centre(&zone->plain.mesh, b);
    return first.x != second.x ? first.x < second.x : first.y < second.y;
}

static bool rank_components(ProwlQuery *query) {
    const ProwlZone *zone = query->zone;
    const ProwlMesh *mesh = &zone->plain.mesh;
    int32_t *firsts = query->groups.items;
    for (int32_t triangle = 0; triangle < mesh->triangles.count; triangle++) {
        int32_t component = mesh->triangles.items[triangle].component;
        if (component == PROWL_NONE) continue;
        if (firsts[component] == PROWL_NONE || comes_before(zone, triangle, firsts[component]))
            firsts[component] = triangle;
    }
    ProwlRecords records = {0};
    if (!prowl_array_reserve(&records, query->groups.count)) return false;
    for (int32_t component = 0; component < query->groups.count; component++) {
        if (firsts[component] == PROWL_NONE) continue;
        ProwlVector centre = prowl_triangle_centre(mesh, firsts[component]);
        double height = prowl_mesh_height(mesh, firsts[component], centre);
        records.items[records.count++] = (ProwlRecord){0, source_of(zone, firsts[component]),
                                                       centre.x + centre.y / 1021 + height / 65521, component};
    }
    bool sorted = prowl_sort_records(&records, 1);
    for (int32_t i = 0; i < records.count; i++) query->groups.items[records.items[i].item] = i;
    prowl_array_free(&records);
    return sorted;
}

// The map that counts the plain view's components; NULL while those are as they were loaded.
static const ProwlCellMap *plain_map(const ProwlZone *zone) {
    if (!PROWL_WITH_NAV) return NULL;
    return zone->plain.map ? zone->plain.map : zone->base.revision > 0 ? &zone->ground->base.map : NULL;
}

int32_t prowl_zone_count_groups(const ProwlZone *zone) {
    return zone->plain.mesh.component_count - (plain_map(zone) ? plain_map(zone)->free_components.count : 0);
}

bool prowl_query_number_groups(ProwlQuery *query) {
    const ProwlZone *zone = query->zone;
    const ProwlMesh *mesh = &zone->plain.mesh;
    if (query->groups_revision == mesh->revision + 1) return true;
    if (!prowl_array_resize(&query->groups, mesh->component_count)) return false;
    const ProwlCellMap *map = plain_map(zone);
    bool is_single = prowl_zone_count_groups(zone) == 1;
    for (int32_t component = 0; component < mesh->component_count; component++) {
        query->groups.items[component] = !map                                                     ? component
                                         : is_single && map->component_sizes.items[component] > 0 ? 0
                                                                                                  : PROWL_NONE;
    }
    if (map && !is_single && !rank_components(query)) return false;
    query->groups_revision = mesh->revision + 1;
    return true;
}
