// The Field userdata.
#include "binding/nav/search.h"
#include "binding/nav/zone.h"
#include "binding/results.h"

extern const ProwlType PROWL_FIELD_TYPE;

static int zone_field(lua_State *L) {
    const ProwlBox *zone = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoints *goals = prowl_read_goals(L, prowl_next(&arguments), zone->frame);
    ProwlSearchArguments given;
    prowl_read_search_options(&arguments, zone, PROWL_FOR_FIELD, &given);
    ProwlBox *box = prowl_push_box(L, &PROWL_FIELD_TYPE, zone->frame);
    lua_pushvalue(L, 1);
    prowl_keep(L, -2, "zone");
    ProwlField *field = NULL;
    ProwlStatus status =
        prowl_field_create((ProwlZone *)prowl_object(L, zone), goals->items, goals->count, &given.options, &field);
    prowl_array_free(goals);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    box->object = field;
    prowl_report_memory(L, box);
    return 1;
}

static ProwlStatus read_bearing(lua_State *L, ProwlBearing *bearing) {
    const ProwlBox *box = prowl_self(L, &PROWL_FIELD_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPoint point = prowl_next_point(&arguments, "point", box->frame);
    prowl_end_arguments(&arguments);
    return prowl_field_bearing((ProwlField *)prowl_object(L, box), point, bearing);
}

static int field_distance(lua_State *L) {
    ProwlBearing bearing;
    ProwlStatus status = read_bearing(L, &bearing);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    lua_pushnumber(L, bearing.distance);
    return 1;
}

static int field_direction(lua_State *L) {
    ProwlBearing bearing;
    ProwlStatus status = read_bearing(L, &bearing);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    return prowl_push_point(L, prowl_to_box(L, 1)->frame, (ProwlPoint){bearing.direction.x, bearing.direction.y, 0});
}

static int field_link(lua_State *L) {
    ProwlBearing bearing;
    ProwlStatus status = read_bearing(L, &bearing);
    if (status != PROWL_OK) return prowl_push_failure(L, status, NULL);
    prowl_push_kept(L, 1, "zone");
    prowl_push_member(L, -1, bearing.link);
    return 1;
}

static void release(void *object) { prowl_field_destroy((ProwlField *)object); }
static size_t bytes(const void *object) { return prowl_field_bytes((const ProwlField *)object); }

static const luaL_Reg METHODS[] = {
    {"distance", field_distance},
    {"direction", field_direction},
    {"link", field_link},
    {NULL, NULL},
};

const ProwlType PROWL_FIELD_TYPE = {
    .name = "Field",
    .prefix = "field:",
    .methods = METHODS,
    .release = release,
    .bytes = bytes,
};

void prowl_open_field(lua_State *L) {
    static const luaL_Reg ZONE_METHODS[] = {{"field", zone_field}, {NULL, NULL}};
    prowl_register_type(L, &PROWL_FIELD_TYPE);
    prowl_add_methods(L, &PROWL_ZONE_TYPE, ZONE_METHODS);
}
