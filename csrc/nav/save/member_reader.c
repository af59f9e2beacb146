// Reading a zone's members and the edits of its ground.
// A function that reads a key leaves its value alone where the key is left out, unless it says that it needs it.
#include "nav/save/saved.h"

typedef struct {
    ProwlMemberReading *reading;
    const ProwlSavedZone *saved;
    const cJSON *json;
    ProwlIdentity identity;
    ProwlShape shape;
    const char *bad_key; // the first that was wrong
} SavedMember;

static void require(SavedMember *member, const char *key, bool holds) {
    if (!holds && !member->bad_key) member->bad_key = key;
}

static void read_length(SavedMember *member, const char *key, double *length) {
    const cJSON *item = prowl_json_get(member->json, key);
    require(member, key, !item || prowl_take_length(member->saved, &item, length));
}

// A number that is no length, and so is not scaled.
static bool read_number(SavedMember *member, const char *key, double least, double most, double *number) {
    const cJSON *item = prowl_json_get(member->json, key);
    require(member, key, !item || (cJSON_IsNumber(item) && item->valuedouble >= least && item->valuedouble <= most));
    if (item && !member->bad_key) *number = item->valuedouble;
    return item != NULL;
}

static int64_t need_integer(SavedMember *member, const char *key, int64_t least, int64_t most) {
    int64_t number = least;
    require(member, key, prowl_json_integer(prowl_json_get(member->json, key), least, most, &number));
    return member->bad_key ? least : number;
}

static const char *read_kind(SavedMember *member) {
    const char *kind = prowl_json_text(member->json, "kind");
    require(member, "kind", kind || !prowl_json_get(member->json, "kind"));
    return kind;
}

static void read_flag(SavedMember *member, const char *key, bool *flag) {
    const cJSON *item = prowl_json_get(member->json, key);
    require(member, key, !item || cJSON_IsBool(item));
    if (item) *flag = cJSON_IsTrue(item);
}

static void need_place(SavedMember *member, const char *key, ProwlPoint *point) {
    const cJSON *item = prowl_json_first(prowl_json_get(member->json, key));
    require(member, key, prowl_take_point(member->saved, &item, point) && !item);
}

static bool take_vector(const SavedMember *member, const cJSON **item, ProwlVector *vector) {
    return prowl_take_length(member->saved, item, &vector->x) && prowl_take_length(member->saved, item, &vector->y);
}

static void need_vector(SavedMember *member, const char *key, ProwlVector *vector) {
    const cJSON *item = prowl_json_first(prowl_json_get(member->json, key));
    require(member, key, take_vector(member, &item, vector) && !item);
}

// False when memory runs out.
static bool read_depths(SavedMember *member, ProwlShape *shape) {
    const cJSON *depths = prowl_json_get(member->json, "depths");
    for (const cJSON *item = prowl_json_first(depths); item && !member->bad_key; item = item->next) {
        int64_t depth = 0, first = shape->ring_depths.count > 0,
                deepest = first ? prowl_array_last(&shape->ring_depths) + 1 : 0;
        require(member, "depths", prowl_json_integer(item, first, deepest, &depth) && depth < PROWL_MAX_RING_DEPTH);
        if (!prowl_array_push(&shape->ring_depths, (uint8_t)depth)) return false;
    }
    require(member, "depths", !depths || shape->ring_depths.count == shape->ring_ends.count);
    return true;
}

// False when memory runs out.
static bool need_shape(SavedMember *member) {
    ProwlShape *shape = &member->shape;
    *shape = (ProwlShape){.bottom = -INFINITY, .top = INFINITY};
    const cJSON *ring = prowl_json_first(prowl_json_get(member->json, "rings"));
    require(member, "rings", ring != NULL);
    for (; ring; ring = ring->next) {
        int32_t start = shape->points.count;
        for (const cJSON *item = prowl_json_first(ring); item && !member->bad_key;) {
            ProwlVector point = {0, 0};
            require(member, "rings", take_vector(member, &item, &point));
            if (!prowl_array_push(&shape->points, point)) return false;
        }
        require(member, "rings", shape->points.count - start >= 3);
        if (!prowl_array_push(&shape->ring_ends, shape->points.count)) return false;
    }
    read_length(member, "radius", &shape->radius);
    require(member, "radius", shape->radius >= 0);
    if (shape->radius > 0) need_vector(member, "centre", &shape->centre);
    read_length(member, "bottom", &shape->bottom);
    read_length(member, "top", &shape->top);
    require(member, "top", shape->bottom <= shape->top);
    read_flag(member, "see_through", &shape->see_through);
    shape->has_muffling = read_number(member, "muffling", 0, 1, &shape->muffling);
    read_length(member, "sight_depth", &shape->sight_depth);
    return read_depths(member, shape);
}

// Each of these adds its member, unless a key is wrong.
static ProwlStatus read_area(SavedMember *member, ProwlError *error) {
    const char *kind = read_kind(member);
    require(member, "kind", kind != NULL);
    if (!need_shape(member)) return prowl_out_of_memory(error);
    ProwlHandle handle;
    return member->bad_key
               ? PROWL_OK
               : prowl_insert_area(member->reading->zone, member->identity, kind, &member->shape, &handle, error);
}

static ProwlStatus read_door(SavedMember *member, ProwlDoor *door, ProwlError *error) {
    int state = PROWL_DOOR_LOCKED;
    while (state >= 0 && !prowl_json_is(member->json, "door", prowl_door_state_name((ProwlDoorState)state))) state--;
    require(member, "door", state >= 0);
    door->state = state >= 0 ? (ProwlDoorState)state : PROWL_DOOR_SHUT;
    read_number(member, "open_time", 0, PROWL_MAX_COORDINATE, &door->open_time);
    read_flag(member, "shut_behind", &door->shut_behind);
    const cJSON *keys = prowl_json_get(member->json, "keys");
    require(member, "keys", !keys || cJSON_IsArray(keys));
    ProwlStatus status = PROWL_OK;
    for (const cJSON *key = prowl_json_first(keys); key && status == PROWL_OK; key = key->next) {
        require(member, "keys", cJSON_IsString(key));
        if (!member->bad_key) status = prowl_zone_add_key(member->reading->zone, key->valuestring, &door->keys, error);
    }
    return status;
}

static ProwlStatus read_obstacle(SavedMember *member, ProwlError *error) {
    ProwlPose pose = {.enabled = true};
    ProwlDoor door = {PROWL_DOOR_SHUT};
    need_place(member, "position", &pose.position);
    read_number(member, "angle", -PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE, &pose.angle);
    read_flag(member, "enabled", &pose.enabled);
    bool is_door = prowl_json_get(member->json, "door") != NULL;
    ProwlStatus status = is_door ? read_door(member, &door, error) : PROWL_OK;
    if (status == PROWL_OK && !need_shape(member)) status = prowl_out_of_memory(error);
    if (status != PROWL_OK || member->bad_key) return status;
    ProwlHandle handle;
    return prowl_insert_obstacle(member->reading->zone, member->identity, &member->shape, &pose, is_door ? &door : NULL,
                                 &handle, error);
}

static ProwlStatus read_link(SavedMember *member, ProwlError *error) {
    ProwlLinkDefinition link = {.cost = -1, .kind = read_kind(member), .enabled = true};
    need_place(member, "from", &link.from);
    need_place(member, "to", &link.to);
    if (read_number(member, "cost", 0, 4 * PROWL_MAX_COORDINATE, &link.cost)) link.cost *= member->saved->scale;
    read_flag(member, "both_ways", &link.both_ways);
    read_flag(member, "enabled", &link.enabled);
    if (prowl_json_get(member->json, "capacity"))
        link.crossing.capacity = (int32_t)need_integer(member, "capacity", 1, INT32_MAX);
    link.crossing.has_duration = read_number(member, "duration", 0, PROWL_MAX_COORDINATE, &link.crossing.duration);
    read_length(member, "speed", &link.crossing.speed);
    ProwlHandle handle;
    return member->bad_key ? PROWL_OK
                           : prowl_insert_link(member->reading->zone, member->identity, &link, &handle, error);
}

static void read_placement(SavedMember *member, ProwlEdit *draft) {
    const ProwlMemberReading *reading = member->reading;
    need_place(member, "offset", &draft->offset);
    read_length(member, "step", &draft->step);
    read_length(member, "gap", &draft->gap);
    if (draft->type == PROWL_EDIT_SHAPE) {
        double slope[2] = {0, 0};
        require(member, "slope", prowl_json_numbers(prowl_json_get(member->json, "slope"), 2, slope));
        draft->slope = (ProwlVector){slope[0], slope[1]};
        read_length(member, "headroom", &draft->headroom);
    } else if (draft->type == PROWL_EDIT_PIECE || prowl_json_get(member->json, "level")) {
        int64_t level = need_integer(member, "level", 0, reading->levels.count - 1);
        if (!member->bad_key) draft->level = reading->levels.items[level].zone;
    }
    if (draft->type == PROWL_EDIT_REPLACEMENT) {
        need_vector(member, "min", &draft->bounds.min);
        need_vector(member, "max", &draft->bounds.max);
    }
}

static ProwlStatus read_edit(SavedMember *member, ProwlEditType type, ProwlError *error) {
    ProwlMemberReading *reading = member->reading;
    ProwlEdit draft = {.type = type, .slot = member->identity.slot, .gap = -1}, *edit = NULL;
    draft.serial = need_integer(member, "serial", (int64_t)-PROWL_MAX_INTEGER, (int64_t)PROWL_MAX_INTEGER);
    if (type >= PROWL_EDIT_CELL && !need_shape(member)) return prowl_out_of_memory(error);
    draft.shape = member->shape;
    if (type == PROWL_EDIT_CELL) {
        draft.state = (ProwlCellState)need_integer(member, "state", PROWL_CELL_OPEN, PROWL_CELL_SEE_THROUGH);
    } else {
        read_placement(member, &draft);
        require(member, "serial", draft.serial <= reading->last_serial);
    }
    const ProwlEdit *last = reading->edits.count > 0 ? prowl_array_last(&reading->edits).edit : NULL;
    require(member, "serial", !last || prowl_edit_precedes(last, &draft));
    const char *kind = read_kind(member);
    if (member->bad_key) return PROWL_OK;
    ProwlHandle handle;
    ProwlStatus status = prowl_make_edit(reading->zone, &draft, kind, &edit, error);
    if (status == PROWL_OK && draft.slot != PROWL_NONE) {
        status = prowl_enrol_member(reading->zone, member->identity,
                                    type == PROWL_EDIT_PIECE ? PROWL_ROLE_PIECE : PROWL_ROLE_GROUND, 0, &handle, error);
    }
    if (status == PROWL_OK && !prowl_edits_hold(&reading->edits, edit)) status = prowl_out_of_memory(error);
    prowl_edit_release(edit);
    return status;
}

// The edits come first, lowest first, so that a piece is there before the members that it brought.
static const struct {
    const char *key;
    int role;           // PROWL_NONE where the items are not members
    ProwlEditType type; // PROWL_EDIT_LEVEL where they are not edits
} LISTS[] = {
    {"replacements", PROWL_NONE, PROWL_EDIT_REPLACEMENT},
    {"pieces", PROWL_ROLE_PIECE, PROWL_EDIT_PIECE},
    {"cells", PROWL_NONE, PROWL_EDIT_CELL},
    {"grounds", PROWL_ROLE_GROUND, PROWL_EDIT_SHAPE},
    {"areas", PROWL_ROLE_AREA, PROWL_EDIT_LEVEL},
    {"obstacles", PROWL_ROLE_OBSTACLE, PROWL_EDIT_LEVEL},
    {"links", PROWL_ROLE_LINK, PROWL_EDIT_LEVEL},
};

ProwlId prowl_json_id(const cJSON *item) {
    ProwlId id = {PROWL_ID_NUMBER, 0, NULL};
    if (cJSON_IsString(item)) return (ProwlId){PROWL_ID_TEXT, 0, item->valuestring};
    return prowl_json_integer(item, (int64_t)-PROWL_MAX_INTEGER, (int64_t)PROWL_MAX_INTEGER, &id.number)
               ? id
               : (ProwlId){PROWL_ID_NONE};
}

// The slot of the former member that an item stands for, or PROWL_NONE.
static int32_t former_slot(const ProwlMemberReading *reading, const cJSON *item, int role) {
    ProwlId id = prowl_json_id(prowl_json_get(item, "id"));
    if (!reading->former || role == PROWL_NONE || id.kind == PROWL_ID_NONE) return PROWL_NONE;
    if (role == PROWL_ROLE_OBSTACLE && prowl_json_get(item, "door")) role = PROWL_ROLE_DOOR;
    ProwlHandle handle = prowl_roster_find(reading->former, id);
    const ProwlMember *member = prowl_roster_member(reading->former, handle);
    return member && member->role == role ? handle.slot : PROWL_NONE;
}

// A slot that a former member will come back to is marked by its index. Its generation is set to rise to what it was.
enum { RESERVED = -1 };

static void reserve_slot(const ProwlMemberReading *reading, int32_t slot) {
    ProwlMember *member = &reading->zone->members.slots.items[slot];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the roster was given as many slots as the former one
    member->generation = reading->former->slots.items[slot].generation - 1;
    member->index = RESERVED;
}

static bool is_taken(const ProwlRoster *roster, int32_t slot) {
    return slot < roster->slots.count &&
           (roster->slots.items[slot].id.kind != PROWL_ID_NONE || roster->slots.items[slot].index == RESERVED);
}

static ProwlStatus read_item(SavedMember *member, int list) {
    ProwlError *error = member->saved->error;
    const cJSON *piece = prowl_json_get(member->json, "piece");
    if (piece) {
        const ProwlZone *zone = member->reading->zone;
        member->identity.piece = prowl_roster_find(&zone->members, prowl_json_id(piece));
        require(member, "piece", prowl_zone_member(zone, member->identity.piece, PROWL_ROLE_PIECE) != NULL);
    }
    int role = LISTS[list].role;
    ProwlStatus status = role == PROWL_ROLE_LINK       ? read_link(member, error)
                         : !PROWL_WITH_NAV             ? prowl_refuse_saved(member->saved, "%s", PROWL_NEEDS_NAV("it"))
                         : role == PROWL_ROLE_OBSTACLE ? read_obstacle(member, error)
                         : role == PROWL_ROLE_AREA     ? read_area(member, error)
                                                       : read_edit(member, LISTS[list].type, error);
    prowl_shape_free(&member->shape);
    if (member->bad_key) return prowl_refuse_saved(member->saved, "'%s' is missing or wrong", member->bad_key);
    return status == PROWL_BAD_ARGUMENT ? PROWL_BAD_DATA : status;
}

static ProwlStatus read_list(ProwlMemberReading *reading, const cJSON *root, int list, int64_t slots) {
    const cJSON *item = prowl_json_first(prowl_json_get(root, LISTS[list].key));
    for (int32_t position = 0, spare = 0; item; item = item->next, position++) {
        SavedMember member = {reading, reading->saved, item,
                              prowl_new_identity(prowl_json_id(prowl_json_get(item, "id")))};
        if (LISTS[list].role != PROWL_NONE) {
            require(&member, "id", member.identity.id.kind != PROWL_ID_NONE);
            int32_t slot = (int32_t)need_integer(&member, "order", 0, slots - 1),
                    former = former_slot(reading, item, LISTS[list].role);
            while (former == PROWL_NONE && reading->former && is_taken(&reading->zone->members, slot)) slot = spare++;
            member.identity.slot = former != PROWL_NONE ? former : slot;
        }
        ProwlStatus status = read_item(&member, list);
        if (status != PROWL_OK)
            return prowl_blame(reading->saved->error, status, "%s[%d]", LISTS[list].key, (int)position);
    }
    return PROWL_OK;
}

static ProwlStatus read_counter(const ProwlSavedZone *saved, const cJSON *root, const char *key, int64_t *counter) {
    const cJSON *item = prowl_json_get(root, key);
    return !item || prowl_json_integer(item, 0, (int64_t)PROWL_MAX_INTEGER / 2, counter)
               ? PROWL_OK
               : prowl_refuse_saved_key(saved, key, "a whole number");
}

ProwlStatus prowl_read_members(ProwlMemberReading *reading, const cJSON *root) {
    ProwlRoster *roster = &reading->zone->members;
    for (int32_t slot = 0; reading->former && slot < reading->former->slots.count; slot++) {
        ProwlMember member = {{PROWL_ID_NONE}, reading->former->slots.items[slot].generation};
        if (!prowl_array_push(&roster->slots, member)) return prowl_out_of_memory(reading->saved->error);
    }
    int64_t count = 0;
    for (int list = 0; list < PROWL_COUNT(LISTS); list++) {
        const cJSON *items = prowl_json_get(root, LISTS[list].key);
        if (items && !cJSON_IsArray(items)) return prowl_refuse_saved_key(reading->saved, LISTS[list].key, "a list");
        for (const cJSON *item = prowl_json_first(items); item && LISTS[list].role != PROWL_NONE;
             item = item->next, count++) {
            int32_t slot = former_slot(reading, item, LISTS[list].role);
            if (slot != PROWL_NONE) reserve_slot(reading, slot);
        }
    }
    if (count > PROWL_MAX_MEMBERS)
        return prowl_refuse_saved(reading->saved, "past the limit of %d members", PROWL_MAX_MEMBERS);
    reading->lacks_level = cJSON_IsTrue(prowl_json_get(root, "level_disabled"));
    if (!PROWL_WITH_NAV && reading->lacks_level) return prowl_refuse_saved(reading->saved, "%s", PROWL_NEEDS_NAV("it"));
    ProwlStatus status = read_counter(reading->saved, root, "last_serial", &reading->last_serial);
    for (int list = 0; list < PROWL_COUNT(LISTS) && status == PROWL_OK; list++) {
        status = read_list(reading, root, list, reading->former ? PROWL_MAX_MEMBERS : count);
    }
    return status == PROWL_OK ? read_counter(reading->saved, root, "last_id", &roster->last_number) : status;
}

ProwlStatus prowl_read_more_members(ProwlMemberReading *reading, const cJSON *root, const ProwlRoster *wanted) {
    const ProwlRoster *roster = &reading->zone->members;
    ProwlStatus status = PROWL_OK;
    for (int list = 0; list < PROWL_COUNT(LISTS); list++) {
        const cJSON *item =
            LISTS[list].type == PROWL_EDIT_LEVEL ? prowl_json_first(prowl_json_get(root, LISTS[list].key)) : NULL;
        for (; item && status == PROWL_OK; item = item->next) {
            ProwlId id = prowl_json_id(prowl_json_get(item, "id"));
            bool is_in_use = prowl_roster_find(roster, id).generation != 0;
            if (prowl_roster_find(wanted, id).generation == 0 || (is_in_use && id.kind == PROWL_ID_TEXT) ||
                prowl_json_get(item, "piece"))
                continue;
            SavedMember member = {reading, reading->saved, item,
                                  prowl_new_identity(is_in_use ? (ProwlId){PROWL_ID_NONE} : id)};
            int32_t slot = former_slot(reading, item, LISTS[list].role);
            if (!is_in_use && slot != PROWL_NONE && !is_taken(roster, slot))
                reserve_slot(reading, member.identity.slot = slot);
            status = read_item(&member, list);
        }
    }
    return status;
}

void prowl_end_member_reading(ProwlMemberReading *reading) {
    for (int32_t i = 0; i < reading->levels.count; i++) prowl_zone_release(reading->levels.items[i].zone);
    prowl_array_free(&reading->levels);
    if (PROWL_WITH_NAV) prowl_edits_free(&reading->edits);
}
