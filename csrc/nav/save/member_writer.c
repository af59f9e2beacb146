// Writing a zone's members and the edits of its ground. Each list keeps the order in which the zone applies its items,
// and "order" is an item's place among all the members, which zone:each() follows.
#include "nav/save/saved.h"

typedef struct {
    ProwlWriter *writer;
    const ProwlZone *zone;
    const ProwlEdits *levels;
    int32_t *orders;  // for each slot
    const char *list; // the one that is open, or NULL
} MemberWriter;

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

static void write_kind(const MemberWriter *listing, ProwlKind kind) {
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
    for (int32_t ring = 0; ring < shape->ring_depths.count; ring++) {
        prowl_write_text(writer, ring > 0 ? "," : ",\"depths\":[");
        prowl_write_number(writer, shape->ring_depths.items[ring]);
    }
    if (shape->ring_depths.count > 0) prowl_write_text(writer, "]");
    if (shape->radius > 0) {
        write_place(writer, "centre", PROWL_FRAME_XY, prowl_lift(shape->centre, 0));
        write_field(writer, "radius", shape->radius);
    }
    if (isfinite(shape->bottom)) write_field(writer, "bottom", shape->bottom);
    if (isfinite(shape->top)) write_field(writer, "top", shape->top);
    if (shape->see_through) write_flag(writer, "see_through", true);
    if (shape->has_muffling) write_field(writer, "muffling", shape->muffling);
    if (shape->sight_depth > 0) write_field(writer, "sight_depth", shape->sight_depth);
}

void prowl_write_json_id(ProwlWriter *writer, ProwlId id) {
    if (id.kind == PROWL_ID_TEXT) {
        prowl_write_json_text(writer, id.text);
    } else {
        prowl_write_number(writer, (double)id.number);
    }
}

// Ends the item before, and starts one up to its first value. NULL ends the last list.
static void begin_item(MemberWriter *listing, const char *list, const char *first_key) {
    ProwlWriter *writer = listing->writer;
    bool is_same = list && listing->list && strcmp(list, listing->list) == 0;
    if (listing->list) prowl_write_text(writer, is_same ? "}" : "}]");
    listing->list = list;
    if (!list) return;
    prowl_write_text(writer, ",\n");
    if (!is_same) prowl_write_json_text(writer, list);
    prowl_write_text(writer, is_same ? "{" : ":[\n{");
    prowl_write_json_text(writer, first_key);
    prowl_write_text(writer, ":");
}

static void begin_member(MemberWriter *listing, const char *list, int32_t slot, ProwlHandle piece) {
    begin_item(listing, list, "id");
    prowl_write_json_id(listing->writer, listing->zone->members.slots.items[slot].id);
    write_field(listing->writer, "order", listing->orders[slot]);
    if (piece.generation == 0) return;
    write_key(listing->writer, "piece");
    prowl_write_json_id(listing->writer, listing->zone->members.slots.items[piece.slot].id);
}

static void write_door(const MemberWriter *listing, const ProwlDoor *door) {
    ProwlWriter *writer = listing->writer;
    write_key(writer, "door");
    prowl_write_json_text(writer, prowl_door_state_name(door->state));
    write_field(writer, "open_time", door->open_time);
    write_flag(writer, "shut_behind", door->shut_behind);
    // In byte order, since their numbers depend on when they were first named.
    const char *last = NULL;
    for (;;) {
        const char *next = NULL;
        for (int key = 1; key <= listing->zone->keys.count; key++) {
            const char *name = listing->zone->keys.names[key];
            if (prowl_has_key(&door->keys, key) && (!last || strcmp(name, last) > 0) &&
                (!next || strcmp(name, next) < 0))
                next = name;
        }
        if (!next) break;
        prowl_write_text(writer, last ? "," : ",\"keys\":[");
        prowl_write_json_text(writer, last = next);
    }
    if (last) prowl_write_text(writer, "]");
}

static void write_link(MemberWriter *listing, const ProwlLink *link) {
    ProwlWriter *writer = listing->writer;
    begin_member(listing, "links", link->handle.slot, link->piece);
    write_kind(listing, link->kind);
    write_place(writer, "from", listing->zone->frame, link->from);
    write_place(writer, "to", listing->zone->frame, link->to);
    write_field(writer, "cost", link->cost);
    write_flag(writer, "both_ways", link->both_ways);
    write_flag(writer, "enabled", link->enabled);
    if (link->crossing.capacity > 0) write_field(writer, "capacity", link->crossing.capacity);
    if (link->crossing.has_duration) write_field(writer, "duration", link->crossing.duration);
    if (link->crossing.speed > 0) write_field(writer, "speed", link->crossing.speed);
}

static void write_lists(MemberWriter *listing) {
    ProwlWriter *writer = listing->writer;
    const ProwlZone *zone = listing->zone;
    for (int32_t i = 0; i < zone->areas.count; i++) {
        begin_member(listing, "areas", zone->areas.items[i].handle.slot, zone->areas.items[i].piece);
        write_kind(listing, zone->areas.items[i].kind);
        write_shape(writer, &zone->areas.items[i].shape);
    }
    for (int32_t i = 0; i < zone->obstacles.count; i++) {
        const ProwlObstacle *obstacle = &zone->obstacles.items[i];
        begin_member(listing, "obstacles", obstacle->handle.slot, obstacle->piece);
        write_shape(writer, &obstacle->original);
        write_place(writer, "position", zone->frame, obstacle->position);
        write_field(writer, "angle", obstacle->angle);
        write_flag(writer, "enabled", obstacle->enabled);
        if (obstacle->is_door) write_door(listing, &obstacle->door);
    }
    for (int32_t i = 0; i < zone->links.count; i++) write_link(listing, &zone->links.items[i]);
}

static int32_t level_number(const ProwlEdits *levels, const ProwlZone *level) {
    int32_t number = levels->count - 1;
    while (number >= 0 && levels->items[number].edit->level != level) number--;
    return number;
}

static void write_edit(MemberWriter *listing, const ProwlEdit *edit) {
    static const char *const LISTS[] = {NULL, "replacements", "pieces", "cells", "grounds"};
    ProwlWriter *writer = listing->writer;
    if (edit->slot == PROWL_NONE) {
        begin_item(listing, LISTS[edit->type], "serial");
    } else {
        begin_member(listing, LISTS[edit->type], edit->slot, (ProwlHandle){0, 0});
        write_key(writer, "serial");
    }
    prowl_write_number(writer, (double)edit->serial);
    write_kind(listing, edit->area);
    if (edit->level) write_field(writer, "level", level_number(listing->levels, edit->level));
    if (edit->type >= PROWL_EDIT_CELL) write_shape(writer, &edit->shape);
    if (edit->type == PROWL_EDIT_CELL) {
        write_field(writer, "state", edit->state);
        return;
    }
    write_place(writer, "offset", listing->zone->frame, edit->offset);
    write_field(writer, "step", edit->step);
    if (edit->gap >= 0) write_field(writer, "gap", edit->gap);
    if (edit->type == PROWL_EDIT_SHAPE) {
        write_place(writer, "slope", PROWL_FRAME_XY, prowl_lift(edit->slope, 0));
        write_field(writer, "headroom", edit->headroom);
    } else if (edit->type == PROWL_EDIT_REPLACEMENT) {
        write_place(writer, "min", PROWL_FRAME_XY, prowl_lift(edit->bounds.min, 0));
        write_place(writer, "max", PROWL_FRAME_XY, prowl_lift(edit->bounds.max, 0));
    }
}

bool prowl_list_levels(const ProwlZone *zone, ProwlEdits *levels) {
    if (!prowl_find_edits(zone->ground, prowl_everywhere(), levels)) return false;
    int32_t count = levels->count;
    levels->count = 0;
    for (int32_t i = 0; i < count; i++) {
        ProwlEdit *edit = levels->items[i].edit;
        if (edit->type != PROWL_EDIT_LEVEL && edit->level && level_number(levels, edit->level) < 0)
            levels->items[levels->count++].edit = edit;
    }
    return true;
}

void prowl_write_members(ProwlWriter *writer, const ProwlZone *zone, const ProwlEdits *levels, bool keeps_slots) {
    const ProwlRoster *roster = &zone->members;
    MemberWriter listing = {writer, zone, levels,
                            (int32_t *)prowl_allocate((size_t)roster->slots.count, sizeof(int32_t))};
    ProwlEdits edits = {0};
    writer->failed |= !listing.orders || !prowl_find_edits(zone->ground, prowl_everywhere(), &edits);
    for (int32_t slot = 0, order = 0; !writer->failed && slot < roster->slots.count; slot++) {
        listing.orders[slot] = order;
        order += keeps_slots || roster->slots.items[slot].id.kind != PROWL_ID_NONE;
    }
    for (int32_t i = prowl_has_level(zone); !writer->failed && i < edits.count; i++)
        write_edit(&listing, edits.items[i].edit);
    if (!writer->failed) write_lists(&listing);
    begin_item(&listing, NULL, NULL);
    if (roster->last_number > 0) {
        prowl_write_text(writer, ",\n\"last_id\":");
        prowl_write_number(writer, (double)roster->last_number);
    }
    if (zone->ground && zone->ground->last_serial > 0)
        write_field(writer, "last_serial", (double)zone->ground->last_serial);
    if (!prowl_has_level(zone)) write_flag(writer, "level_disabled", true);
    prowl_array_free(&edits);
    prowl_free(listing.orders);
}
