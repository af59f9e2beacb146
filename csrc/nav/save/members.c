// A zone's areas, obstacles and links in its saved JSON. Each list keeps the order in which the zone applies its items,
// and "order" is an item's place among all the members, which zone:each() follows.
#include "nav/mesh/members.h"
#include "nav/save/saved.h"

typedef struct {
    ProwlWriter *writer;
    const ProwlZone *zone;
    int32_t *orders; // for each slot
} Listing;

static void write_key(ProwlWriter *writer, const char *key) {
    prowl_write_text(writer, ",\"");
    prowl_write_text(writer, key);
    prowl_write_text(writer, "\":");
}

static void write_field(ProwlWriter *writer, const char *key, double number) {
    write_key(writer, key);
    prowl_write_number(writer, number);
}

static void write_flag(ProwlWriter *writer, const char *key, bool flag) {
    write_key(writer, key);
    prowl_write_text(writer, flag ? "true" : "false");
}

static void write_place(ProwlWriter *writer, const char *key, ProwlFrame frame, ProwlPoint point) {
    write_key(writer, key);
    prowl_write_text(writer, "[");
    prowl_write_point(writer, frame, point, ",");
    prowl_write_text(writer, "]");
}

static void write_kind(const Listing *listing, ProwlKind kind) {
    if (kind == 0) return;
    write_key(listing->writer, "kind");
    prowl_write_json_text(listing->writer, listing->zone->kinds.names[kind]);
}

static void write_shape(ProwlWriter *writer, const ProwlShape *shape) {
    write_key(writer, "rings");
    for (int32_t ring = 0, point = 0; ring < shape->ring_ends.count; ring++) {
        for (const char *before = ring > 0 ? "],[" : "[["; point < shape->ring_ends.items[ring]; before = ",") {
            prowl_write_text(writer, before);
            prowl_write_point(writer, PROWL_FRAME_XY, prowl_lift(shape->points.items[point++], 0), ",");
        }
    }
    prowl_write_text(writer, "]]");
    if (shape->radius > 0) {
        write_place(writer, "centre", PROWL_FRAME_XY, prowl_lift(shape->centre, 0));
        write_field(writer, "radius", shape->radius);
    }
    if (isfinite(shape->bottom)) write_field(writer, "bottom", shape->bottom);
    if (isfinite(shape->top)) write_field(writer, "top", shape->top);
    if (shape->see_through) write_flag(writer, "see_through", true);
}

static void begin_member(const Listing *listing, const char *list, int32_t position, ProwlHandle handle) {
    ProwlWriter *writer = listing->writer;
    prowl_write_text(writer, ",\n");
    if (position == 0) {
        prowl_write_json_text(writer, list);
        prowl_write_text(writer, ":[\n");
    }
    prowl_write_text(writer, "{\"id\":");
    ProwlId id = listing->zone->members.slots.items[handle.slot].id;
    if (id.kind == PROWL_ID_TEXT) {
        prowl_write_json_text(writer, id.text);
    } else {
        prowl_write_number(writer, (double)id.number);
    }
    write_field(writer, "order", listing->orders[handle.slot]);
}

static void write_lists(const Listing *listing) {
    ProwlWriter *writer = listing->writer;
    const ProwlZone *zone = listing->zone;
    for (int32_t i = 0; i < zone->areas.count; i++) {
        begin_member(listing, "areas", i, zone->areas.items[i].handle);
        write_kind(listing, zone->areas.items[i].kind);
        write_shape(writer, &zone->areas.items[i].shape);
        prowl_write_text(writer, i + 1 < zone->areas.count ? "}" : "}]");
    }
    for (int32_t i = 0; i < zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &zone->obstacles.items[i];
        begin_member(listing, "obstacles", i, obstacle->handle);
        write_shape(writer, &obstacle->original);
        write_place(writer, "position", zone->frame, obstacle->position);
        write_field(writer, "angle", obstacle->angle);
        write_flag(writer, "enabled", obstacle->enabled);
        prowl_write_text(writer, i + 1 < zone->obstacles.count ? "}" : "}]");
    }
    for (int32_t i = 0; i < zone->links.count; i++) {
        const ProwlLink *link = &zone->links.items[i];
        begin_member(listing, "links", i, link->handle);
        write_kind(listing, link->kind);
        write_place(writer, "from", zone->frame, link->from);
        write_place(writer, "to", zone->frame, link->to);
        write_field(writer, "cost", link->cost);
        write_flag(writer, "both_ways", link->both_ways);
        write_flag(writer, "enabled", link->enabled);
        prowl_write_text(writer, i + 1 < zone->links.count ? "}" : "}]");
    }
}

void prowl_write_members(ProwlWriter *writer, const ProwlZone *zone) {
    const ProwlRoster *roster = &zone->members;
    Listing listing = {writer, zone, prowl_allocate((size_t)roster->slots.count, sizeof(int32_t))};
    if (!listing.orders) {
        writer->failed = true;
        return;
    }
    for (int32_t slot = 0, order = 0; slot < roster->slots.count; slot++) {
        listing.orders[slot] = order;
        order += roster->slots.items[slot].id.kind != PROWL_ID_NONE;
    }
    write_lists(&listing);
    if (roster->last_number > 0) {
        prowl_write_text(writer, ",\n\"last_id\":");
        prowl_write_number(writer, (double)roster->last_number);
    }
    prowl_free(listing.orders);
}

// ---- Reading. Each of these leaves its value alone where the key is left out, unless it says that it needs it.

typedef struct {
    const ProwlSavedZone *saved;
    ProwlZone *zone;
    const cJSON *json;
    int32_t slot;
    const char *bad_key; // the first that was wrong
} Member;

static void require(Member *member, const char *key, bool holds) {
    if (!holds && !member->bad_key) member->bad_key = key;
}

static void read_length(Member *member, const char *key, double *length) {
    const cJSON *item = prowl_json_get(member->json, key);
    require(member, key, !item || prowl_take_length(member->saved, &item, length));
}

static void read_flag(Member *member, const char *key, bool *flag) {
    const cJSON *item = prowl_json_get(member->json, key);
    require(member, key, !item || cJSON_IsBool(item));
    if (item) *flag = cJSON_IsTrue(item);
}

static void need_place(Member *member, const char *key, ProwlPoint *point) {
    const cJSON *item = prowl_json_first(prowl_json_get(member->json, key));
    require(member, key, prowl_take_point(member->saved, &item, point) && !item);
}

static bool take_vector(const Member *member, const cJSON **item, ProwlVector *vector) {
    return prowl_take_length(member->saved, item, &vector->x) && prowl_take_length(member->saved, item, &vector->y);
}

// False when memory runs out.
static bool need_shape(Member *member, ProwlShape *shape) {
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
    const cJSON *centre = prowl_json_first(prowl_json_get(member->json, "centre"));
    require(member, "centre", shape->radius == 0 || take_vector(member, &centre, &shape->centre));
    read_length(member, "bottom", &shape->bottom);
    read_length(member, "top", &shape->top);
    require(member, "top", shape->bottom <= shape->top);
    read_flag(member, "see_through", &shape->see_through);
    return true;
}

// Each of these adds its member, unless a key is wrong.
typedef ProwlStatus MemberReader(Member *member, ProwlId id, ProwlError *error);

static ProwlStatus read_area(Member *member, ProwlId id, ProwlError *error) {
    const char *kind = prowl_json_text(member->json, "kind");
    require(member, "kind", kind != NULL);
    ProwlShape shape;
    ProwlHandle handle;
    ProwlStatus status = need_shape(member, &shape) ? PROWL_OK : prowl_out_of_memory(error);
    if (status == PROWL_OK && !member->bad_key)
        status = prowl_insert_area(member->zone, (ProwlIdentity){id, member->slot}, kind, &shape, &handle, error);
    prowl_shape_free(&shape);
    return status;
}

static ProwlStatus read_obstacle(Member *member, ProwlId id, ProwlError *error) {
    ProwlPose pose = {.enabled = true};
    need_place(member, "position", &pose.position);
    const cJSON *angle = prowl_json_get(member->json, "angle");
    if (angle) pose.angle = angle->valuedouble;
    require(member, "angle", !angle || (cJSON_IsNumber(angle) && fabs(pose.angle) <= PROWL_MAX_COORDINATE));
    read_flag(member, "enabled", &pose.enabled);
    ProwlShape shape;
    ProwlHandle handle;
    ProwlStatus status = need_shape(member, &shape) ? PROWL_OK : prowl_out_of_memory(error);
    if (status == PROWL_OK && !member->bad_key) {
        status =
            prowl_insert_obstacle(member->zone, (ProwlIdentity){id, member->slot}, &shape, &pose, NULL, &handle, error);
    }
    prowl_shape_free(&shape);
    return status;
}

static ProwlStatus read_link(Member *member, ProwlId id, ProwlError *error) {
    ProwlLinkDefinition link = {.cost = -1, .kind = prowl_json_text(member->json, "kind"), .enabled = true, .id = id};
    require(member, "kind", link.kind || !prowl_json_get(member->json, "kind"));
    need_place(member, "from", &link.from);
    need_place(member, "to", &link.to);
    const cJSON *cost = prowl_json_get(member->json, "cost");
    require(member, "cost", !cost || (cJSON_IsNumber(cost) && cost->valuedouble >= 0));
    if (cost) link.cost = cost->valuedouble * member->saved->scale;
    read_flag(member, "both_ways", &link.both_ways);
    read_flag(member, "enabled", &link.enabled);
    ProwlHandle handle;
    return member->bad_key ? PROWL_OK
                           : prowl_insert_link(member->zone, (ProwlIdentity){id, member->slot}, &link, &handle, error);
}

static ProwlStatus read_member(Member *member, MemberReader *read, int64_t count) {
    const ProwlSavedZone *saved = member->saved;
    ProwlId id = {PROWL_ID_TEXT, 0, prowl_json_text(member->json, "id")};
    if (!id.text) {
        int64_t most = (int64_t)PROWL_MAX_INTEGER;
        id.kind = PROWL_ID_NUMBER;
        require(member, "id", prowl_json_integer(prowl_json_get(member->json, "id"), -most, most, &id.number));
    }
    int64_t order = 0;
    require(member, "order", prowl_json_integer(prowl_json_get(member->json, "order"), 0, count - 1, &order));
    member->slot = (int32_t)order;
    ProwlStatus status = read(member, id, saved->error);
    if (member->bad_key) return prowl_refuse_saved(saved, "'%s' is missing or wrong", member->bad_key);
    return status == PROWL_BAD_ARGUMENT ? PROWL_BAD_DATA : status;
}

ProwlStatus prowl_read_members(const ProwlSavedZone *saved, const cJSON *root, ProwlZone *zone) {
    static const struct {
        const char *key;
        MemberReader *read;
    } LISTS[] = {{"areas", read_area}, {"obstacles", read_obstacle}, {"links", read_link}};
    int64_t count = 0;
    for (int list = 0; list < PROWL_COUNT(LISTS); list++) {
        const cJSON *items = prowl_json_get(root, LISTS[list].key);
        if (items && !cJSON_IsArray(items)) return prowl_refuse_saved_key(saved, LISTS[list].key, "a list");
        count += cJSON_GetArraySize(items);
    }
    if (count > PROWL_MAX_MEMBERS) return prowl_refuse_saved(saved, "past the limit of %d members", PROWL_MAX_MEMBERS);
    for (int list = 0; list < PROWL_COUNT(LISTS); list++) {
        const cJSON *item = prowl_json_first(prowl_json_get(root, LISTS[list].key));
        for (int position = 0; item; item = item->next, position++) {
            ProwlStatus status = read_member(&(Member){saved, zone, item}, LISTS[list].read, count);
            if (status != PROWL_OK) return prowl_blame(saved->error, status, "%s[%d]", LISTS[list].key, position);
        }
    }
    const cJSON *last = prowl_json_get(root, "last_id");
    if (!last || prowl_json_integer(last, 0, (int64_t)PROWL_MAX_INTEGER / 2, &zone->members.last_number))
        return PROWL_OK;
    return prowl_refuse_saved_key(saved, "last_id", "a whole number");
}
