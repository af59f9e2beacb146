// A fog's pixels, as a string or written straight into a host's image.
#include "binding/fog/fog.h"
#include "binding/results.h"
#include "prowl/lua_buffer.h"

#include <string.h>

static const char *const LAYOUTS[] = {"light", "mask", "overlay", NULL};

// Gives whether the layout was named. `floor` is set to where that option is, since the fog may yet change.
static bool read_pixel_options(ProwlArguments *arguments, ProwlPixelOptions *options, int *floor) {
    enum { TEAM, BLUR, LAYOUT, FLOOR, REGION, COUNT };
    static const char *const KEYS[] = {"team", "blur", "layout", "floor", "region", NULL};
    lua_State *L = arguments->L;
    int index = prowl_next(arguments);
    prowl_end_arguments(arguments);
    int found[COUNT];
    prowl_read_options(L, index, "options", KEYS, found);
    *options = (ProwlPixelOptions){.team = prowl_read_team(L, found[TEAM], "team")};
    if (found[BLUR] && lua_isboolean(L, found[BLUR])) {
        options->blur = lua_toboolean(L, found[BLUR]);
    } else if (found[BLUR]) {
        options->blur = (int)prowl_read_integer(L, found[BLUR], "blur", 0, PROWL_MAX_BLUR);
    }
    if (found[LAYOUT]) options->layout = (ProwlPixelLayout)prowl_read_choice(L, found[LAYOUT], "layout", LAYOUTS);
    int32_t *region[] = {&options->column, &options->row, &options->width, &options->height};
    if (found[REGION] && prowl_read_list(L, found[REGION], "region") != 4)
        prowl_raise_wrong(L, found[REGION], "region", "{ column, row, columns, rows }");
    for (int i = 0; found[REGION] && i < 4; i++) {
        lua_rawgeti(L, found[REGION], i + 1);
        *region[i] = (int32_t)prowl_read_integer(L, lua_gettop(L), "region", 1, PROWL_MAX_FOG_SIDE) - (i < 2);
        lua_pop(L, 1);
    }
    *floor = found[FLOOR];
    return found[LAYOUT] != 0;
}

static void check_region(lua_State *L, const ProwlFog *fog, const ProwlPixelOptions *options) {
    const ProwlFogDefinition *definition = prowl_fog_definition(fog);
    if (options->column + options->width <= definition->width && options->row + options->height <= definition->height)
        return;
    prowl_raise(L, "'region' must lie in the fog, which is %d by %d", (int)definition->width, (int)definition->height);
}

static int fog_pixels(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    ProwlPixelOptions options;
    int floor = 0;
    read_pixel_options(&arguments, &options, &floor);
    // The buffer is kept between calls, since fresh memory costs more than drawing. It is taken out while in use.
    check_region(L, (const ProwlFog *)prowl_object(L, box), &options);
    prowl_push_kept(L, 1, "pixels");
    lua_pushboolean(L, false);
    prowl_keep(L, 1, "pixels");
    size_t size = 0;
    while ((size = prowl_fog_pixels_size((ProwlFog *)prowl_object(L, box), &options)) >
           (lua_isuserdata(L, -1) ? prowl_raw_length(L, -1) : 0)) {
        lua_pop(L, 1);
        lua_newuserdata(L, size);
    }
    options.floor = prowl_read_floor(L, floor, (const ProwlFog *)box->object);
    check_region(L, (const ProwlFog *)box->object, &options);
    uint8_t *pixels = (uint8_t *)lua_touserdata(L, -1);
    prowl_raise_unless_ok(L, prowl_fog_write_pixels((ProwlFog *)box->object, &options, pixels));
    lua_pushlstring(L, (const char *)pixels, size);
    lua_insert(L, -2);
    prowl_keep(L, 1, "pixels");
    return 1;
}

typedef struct {
    uint8_t *pixels;
    double size;
    // Only an ImageData says these.
    double width, height;
    const char *format;
} Image;

static bool read_buffer(lua_State *L, int index, Image *image) {
    lua_getfield(L, LUA_REGISTRYINDEX, PROWL_BUFFER_READER);
    if (!lua_isfunction(L, -1)) return false;
    lua_pushvalue(L, index);
    lua_call(L, 1, 2);
    if (!lua_islightuserdata(L, -2)) return false;
    *image = (Image){(uint8_t *)lua_touserdata(L, -2), lua_tonumber(L, -1)};
    return true;
}

static int ask_type(lua_State *L) {
    lua_getfield(L, 1, "typeOf");
    lua_pushvalue(L, 1);
    lua_pushstring(L, "ImageData");
    lua_call(L, 2, 1);
    return 1;
}

static void call_method(lua_State *L, int index, const char *name, int results) {
    lua_getfield(L, index, name);
    lua_pushvalue(L, index);
    lua_call(L, 1, results);
}

// Other userdata may raise when asked for a method. The asking function is kept, since Lua 5.1 allocates to push one.
static bool is_image_data(lua_State *L, int index) {
    lua_getfield(L, LUA_REGISTRYINDEX, "prowl.ask_type");
    if (lua_isnil(L, -1)) {
        lua_pushcfunction(L, ask_type);
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, "prowl.ask_type");
    }
    lua_pushvalue(L, index);
    return lua_pcall(L, 1, 1, 0) == 0 && lua_toboolean(L, -1);
}

static bool read_image_data(lua_State *L, int index, Image *image) {
    if (!is_image_data(L, index)) return false;
    call_method(L, index, "getFormat", 1);
    call_method(L, index, "getDimensions", 2);
    call_method(L, index, "getSize", 1);
    call_method(L, index, "getPointer", 1);
    if (!lua_islightuserdata(L, -1) || lua_type(L, -5) != LUA_TSTRING) return false;
    *image = (Image){(uint8_t *)lua_touserdata(L, -1), lua_tonumber(L, -2), lua_tonumber(L, -4), lua_tonumber(L, -3),
                     lua_tostring(L, -5)};
    return true;
}

static void check_image(lua_State *L, const Image *image, const ProwlFog *fog, const ProwlPixelOptions *options) {
    int width = options->width > 0 ? options->width : prowl_fog_definition(fog)->width;
    int height = options->width > 0 ? options->height : prowl_fog_definition(fog)->height;
    ProwlPixelLayout layout = options->layout;
    const char *format = layout == PROWL_LAYOUT_LIGHT ? "r8" : "rgba8";
    if (image->format && (image->width != width || image->height != height)) {
        prowl_raise(L, "'image' is %.0f by %.0f; make it %d by %d, as %s gives", image->width, image->height, width,
                    height, options->width > 0 ? "'region'" : "fog:size()");
    }
    if (image->format && strcmp(image->format, format) != 0) {
        prowl_raise(L, "'image' has the format %.20s; the %s layout needs %s", image->format, LAYOUTS[layout], format);
    }
    double size = (double)prowl_fog_pixels_size(fog, options);
    if (image->size != size || !image->pixels) {
        prowl_raise(L, "'image' holds %.0f bytes; the %s layout needs %.0f", image->size, LAYOUTS[layout], size);
    }
}

static int fog_write_pixels(lua_State *L) {
    const ProwlBox *box = prowl_self(L, &PROWL_FOG_TYPE);
    ProwlArguments arguments = prowl_arguments(L, 2);
    int index = prowl_next(&arguments);
    ProwlPixelOptions options;
    int floor = 0;
    bool has_layout = read_pixel_options(&arguments, &options, &floor);
    Image image = {0};
    prowl_guard_recursion(L);
    if (!index || lua_type(L, index) != LUA_TUSERDATA ||
        !(read_buffer(L, index, &image) || read_image_data(L, index, &image))) {
        prowl_raise_wrong(L, index, "image", "a LÖVE ImageData or a Defold buffer");
    }
    ProwlFog *fog = (ProwlFog *)prowl_object(L, box);
    options.floor = prowl_read_floor(L, floor, fog);
    check_region(L, fog, &options);
    if (!has_layout && image.size != (double)prowl_fog_pixels_size(fog, &options))
        options.layout = PROWL_LAYOUT_OVERLAY;
    check_image(L, &image, fog, &options);
    prowl_raise_unless_ok(L, prowl_fog_write_pixels(fog, &options, image.pixels));
    lua_pushvalue(L, index);
    return 1;
}

const luaL_Reg PROWL_FOG_PIXEL_METHODS[] = {{"pixels", fog_pixels}, {"write_pixels", fog_write_pixels}, {NULL, NULL}};
