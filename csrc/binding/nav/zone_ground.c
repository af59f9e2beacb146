// zone:add_ground and zone:attach, and the handles that they give.
#include "base/vector.h"
#include "binding/arguments.h"
#include "binding/nav/shape.h"
#include "binding/nav/zone.h"
#include "binding/results.h"
#include "prowl/ground.h"

// Ground lies at a `height`, or rises evenly `from` one point `to` another. On a flat zone it may leave both out.
static void read_plane(lua_State *L, const ProwlBox *box, const int *found, ProwlGroundOptions *options) {
    int height = found[0], from = found[1], to = found[2];
    if (prowl_frame_dimensions(box->frame) == 2) {
        if (height || from || to) prowl_raise(L, "ground in a 2D zone has no 'height', 'from' or 'to'");
    } else if (from || to) {
        if (height) prowl_raise(L, "ground has a 'height', or 'from' and 'to', not both");
        options->anchor = prowl_read_point(L, from, "from", box->frame);
        ProwlPoint end = prowl_read_point(L, to, "to", box->frame);
        ProwlVector run = prowl_subtract(prowl_ground(end), prowl_ground(options->anchor));
        if (prowl_dot(run, run) == 0) prowl_raise(L, "'from' and 'to' must lie apart, seen from above");
        options->slope = prowl_scale(run, (end.height - options->anchor.height) / prowl_dot(run, run));
    } else if (height) {
        options->anchor.height = prowl_read_number(L, height, "height", PROWL_FINITE);
    } else if (!prowl_zone_is_flat((const ProwlZone *)prowl_object(L, box), &options->anchor.height)) {
        prowl_raise(L, "ground in a zone of several heights needs the option 'height', or 'from' and 'to' for a ramp");
    }
}

int prowl_zone_bind_ground(lua_State *L) {
    enum { HEIGHT, FROM, TO, STEP, HEADROOM, AREA, ID, KEY_COUNT };
    static const char *const KEYS[] = {"height", "from", "to", "step", "headroom", "area", "id", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int outline = prowl_next(&arguments), table = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, table, "options", KEYS, found);
    ProwlShape *shape = prowl_read_shape(L, outline, "shape", box->frame);
    ProwlGroundOptions options = prowl_ground_defaults();
    read_plane(L, box, found, &options);
    options.step = prowl_number_or(L, found[STEP], "step", PROWL_NOT_NEGATIVE, options.step);
    options.headroom = prowl_number_or(L, found[HEADROOM], "headroom", PROWL_POSITIVE, options.headroom);
    if (found[AREA]) options.area = prowl_read_string(L, found[AREA], "area", NULL);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    prowl_begin_member(L, 1, PROWL_ROLE_GROUND);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlStatus status = prowl_zone_add_ground((ProwlZone *)prowl_object(L, box), shape, &options, id, &handle, &error);
    prowl_shape_free(shape);
    return prowl_push_added(L, status, handle, &error);
}

int prowl_zone_bind_attach(lua_State *L) {
    enum { OFFSET, STEP, GAP, ID, KEY_COUNT };
    static const char *const KEYS[] = {"offset", "step", "gap", "id", NULL};
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    const ProwlBox *piece = prowl_read_box(L, prowl_next(&arguments), "piece", &PROWL_ZONE_TYPE);
    int table = prowl_next(&arguments), found[KEY_COUNT];
    prowl_end_arguments(&arguments);
    prowl_read_options(L, table, "options", KEYS, found);
    ProwlAttachOptions options = prowl_attach_defaults();
    if (found[OFFSET]) options.offset = prowl_read_point(L, found[OFFSET], "offset", box->frame);
    options.step = prowl_number_or(L, found[STEP], "step", PROWL_NOT_NEGATIVE, options.step);
    options.gap = prowl_number_or(L, found[GAP], "gap", PROWL_NOT_NEGATIVE, options.gap);
    ProwlId id = prowl_read_id(L, found[ID], "id");
    prowl_begin_member(L, 1, PROWL_ROLE_PIECE);
    ProwlHandle handle = {0};
    ProwlError error;
    ProwlZone *other = (ProwlZone *)prowl_object(L, piece);
    ProwlStatus status = prowl_zone_attach((ProwlZone *)prowl_object(L, box), other, &options, id, &handle, &error);
    return prowl_push_added(L, status, handle, &error);
}

int prowl_zone_bind_level(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_ZONE_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    bool on = prowl_read_boolean(L, prowl_next(&arguments), "on");
    prowl_end_arguments(&arguments);
    ProwlError error;
    return prowl_push_changed(L, prowl_zone_enable_level((ProwlZone *)prowl_object(L, box), on, &error), &error);
}

static const ProwlShape *find_shape(const ProwlBox *box) {
    return prowl_zone_ground((const ProwlZone *)box->owner->object, box->handle, NULL);
}

static int ground_shape(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_GROUND_TYPE);
    prowl_no_arguments(L);
    return prowl_push_shape(L, box, find_shape);
}

static int push_placement(lua_State *L, bool wants_bounds) {
    const ProwlBox *box = prowl_self(L, &PROWL_PIECE_TYPE);
    prowl_no_arguments(L);
    ProwlPoint offset;
    ProwlBounds bounds;
    prowl_zone_piece((const ProwlZone *)box->owner->object, box->handle, &offset, &bounds);
    if (!wants_bounds) return prowl_push_point(L, box->frame, offset);
    int pushed = prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(bounds.min, 0));
    return pushed + prowl_push_point(L, PROWL_FRAME_XY, prowl_lift(bounds.max, 0));
}

static int piece_offset(lua_State *L) { return push_placement(L, false); }
static int piece_bounds(lua_State *L) { return push_placement(L, true); }
static int piece_type(lua_State *L) { return prowl_push_member_type(L, PROWL_ROLE_PIECE); }
static int piece_remove(lua_State *L) { return prowl_remove_member(L, PROWL_ROLE_PIECE); }
static int ground_type(lua_State *L) { return prowl_push_member_type(L, PROWL_ROLE_GROUND); }
static int ground_remove(lua_State *L) { return prowl_remove_member(L, PROWL_ROLE_GROUND); }

static const luaL_Reg GROUND_METHODS[] = {
    {"shape", ground_shape},
    {"type", ground_type},
    {"remove", ground_remove},
    {NULL, NULL},
};

static const luaL_Reg PIECE_METHODS[] = {
    {"offset", piece_offset}, {"bounds", piece_bounds}, {"type", piece_type}, {"remove", piece_remove}, {NULL, NULL},
};

const ProwlType PROWL_GROUND_TYPE = {"Ground", "ground:", GROUND_METHODS, .is_handle = true};
const ProwlType PROWL_PIECE_TYPE = {"Piece", "piece:", PIECE_METHODS, .is_handle = true};
