// What the readers of Tiled and LDtk, which are written in Lua, need done natively: parsing and unpacking.
#include "binding/import/editors.h"

#include "base/base64.h"
#include "base/json.h"
#include "base/text.h"
#include "binding/arguments.h"
#include "binding/module.h"
#include "binding/object.h"
#include "binding/results.h"
#include "import/editor/inflate.h"

#include <math.h>
#include <string.h>

enum { MAX_TILES = 1 << 24 };

typedef struct {
    ProwlBytes text, unpacked;
    cJSON *root;
} Scratch;

static void release_scratch(void *block) {
    Scratch *scratch = block;
    prowl_bytes_free(&scratch->text);
    prowl_bytes_free(&scratch->unpacked);
    cJSON_Delete(scratch->root);
    scratch->root = NULL;
}

void prowl_push_plain_number(lua_State *L, double value) {
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value) {
        prowl_push_integer(L, (int64_t)value);
    } else {
        lua_pushnumber(L, value);
    }
}

// A null member is left out, and a null in an array is false, so that a list has no gaps. The parser limits the depth.
static void push_json(lua_State *L, const cJSON *item) {
    if (cJSON_IsNumber(item)) {
        prowl_push_plain_number(L, item->valuedouble);
    } else if (cJSON_IsString(item)) {
        lua_pushstring(L, item->valuestring);
    } else if (cJSON_IsArray(item) || cJSON_IsObject(item)) {
        bool is_array = cJSON_IsArray(item);
        luaL_checkstack(L, 4, "JSON");
        lua_createtable(L, is_array ? cJSON_GetArraySize(item) : 0, 0);
        int position = 0;
        for (const cJSON *child = item->child; child; child = child->next) {
            if (!is_array && cJSON_IsNull(child)) continue;
            push_json(L, child);
            if (is_array) {
                lua_rawseti(L, -2, ++position);
            } else {
                lua_setfield(L, -2, child->string);
            }
        }
    } else {
        lua_pushboolean(L, cJSON_IsTrue(item));
    }
}

static int finish(lua_State *L, Scratch *scratch, ProwlStatus status, const ProwlError *error) {
    release_scratch(scratch);
    return status == PROWL_OK ? 1 : prowl_push_failure(L, status, error);
}

// JSON or a Lua export gives its table, and XML gives its text.
static int editors_decode(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", &size);
    prowl_end_arguments(&arguments);
    Scratch *scratch = prowl_push_scratch(L, sizeof *scratch, release_scratch);
    ProwlError error;
    ProwlStatus status = prowl_text_normalize(bytes, size, &scratch->text, &error);
    if (status != PROWL_OK) return finish(L, scratch, status, &error);
    const char *text = (const char *)scratch->text.data;
    char first = text[strspn(text, " \t\n")];
    if (first == '\0') {
        status = prowl_fail(&error, PROWL_BAD_DATA, "the file is empty");
    } else if (first == '<') {
        lua_pushstring(L, text);
    } else if (first == '{' || first == '[' || first == '/') {
        status = prowl_json_parse_text(text, &scratch->root, &error);
        if (status == PROWL_OK) push_json(L, scratch->root);
    } else {
        status = prowl_push_lua_data(L, text, &error);
    }
    return finish(L, scratch, status, &error);
}

// The list of `count` tiles in a layer's base64.
static int editors_tiles(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *text = prowl_read_string(L, prowl_next(&arguments), "text", &size);
    int count = (int)prowl_read_integer(L, prowl_next(&arguments), "count", 0, MAX_TILES);
    bool compressed = prowl_read_boolean(L, prowl_next(&arguments), "compressed");
    prowl_end_arguments(&arguments);
    Scratch *scratch = prowl_push_scratch(L, sizeof *scratch, release_scratch);
    ProwlError error;
    ProwlStatus status = prowl_base64_decode(text, size, &scratch->text, &error);
    if (status == PROWL_OK && compressed) {
        status = prowl_inflate(scratch->text.data, scratch->text.size, 4 * count, &scratch->unpacked, &error);
    }
    const ProwlBytes *bytes = compressed ? &scratch->unpacked : &scratch->text;
    if (status == PROWL_OK && bytes->size != 4 * (size_t)count) {
        status = prowl_fail(&error, PROWL_BAD_DATA, "the data has %lu bytes, where %d tiles take four each",
                            (unsigned long)bytes->size, count);
    }
    if (status != PROWL_OK) return finish(L, scratch, status, &error);
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        const uint8_t *tile = bytes->data + 4 * (size_t)i;
        prowl_push_integer(L, tile[0] | tile[1] << 8 | tile[2] << 16 | (int64_t)tile[3] << 24);
        lua_rawseti(L, -2, i + 1);
    }
    return finish(L, scratch, PROWL_OK, &error);
}

void prowl_open_editors(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"decode", editors_decode}, {"tiles", editors_tiles}, {NULL, NULL}};
    prowl_add_functions(L, "editors", FUNCTIONS);
}
