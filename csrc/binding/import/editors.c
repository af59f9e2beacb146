// What the readers of Tiled and LDtk, which are written in Lua, need done natively: parsing and unpacking.
#include "base/base64.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "binding/import/import.h"

#if __has_include(<dirent.h>)
#include <dirent.h>
#define HAS_FOLDERS
#endif
#include <math.h>
#include <string.h>

enum { MAX_TILES = 1 << 24 };

typedef struct {
    ProwlBytes text, unpacked;
    cJSON *root;
} ReadingScratch;

static void release_scratch(void *block) {
    ReadingScratch *scratch = (ReadingScratch *)block;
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
void prowl_push_json(lua_State *L, const cJSON *item) {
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
            prowl_push_json(L, child);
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

static int finish(lua_State *L, ReadingScratch *scratch, ProwlStatus status, const ProwlError *error) {
    release_scratch(scratch);
    return status == PROWL_OK ? 1 : prowl_push_failure(L, status, error);
}

// The table of JSON, XML or a Lua export.
static int editors_decode(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *bytes = prowl_read_string(L, prowl_next(&arguments), "bytes", &size);
    prowl_end_arguments(&arguments);
    ReadingScratch *scratch = (ReadingScratch *)prowl_push_scratch(L, sizeof *scratch, release_scratch);
    ProwlError error;
    ProwlStatus status = prowl_text_normalize(bytes, size, &scratch->text, &error);
    if (status != PROWL_OK) return finish(L, scratch, status, &error);
    const char *text = (const char *)scratch->text.data;
    char first = text[strspn(text, " \t\n")];
    if (first == '\0') {
        status = prowl_fail(&error, PROWL_BAD_DATA, "the file is empty");
    } else if (first == '<' || first == '{' || first == '[') {
        status = (first == '<' ? prowl_xml_parse : prowl_json_parse_text)(text, &scratch->root, &error);
        if (status == PROWL_OK) prowl_push_json(L, scratch->root);
    } else {
        status = prowl_push_lua_data(L, text, &error);
    }
    return finish(L, scratch, status, &error);
}

static ProwlStatus push_csv(lua_State *L, const char *text, int count, ProwlError *error) {
    int found = 0;
    lua_newtable(L);
    for (text += strspn(text, " \t\n"); *text && found <= count; text += strspn(text, " \t\n")) {
        int64_t tile = 0;
        const char *start = text;
        for (; prowl_is_digit(*text) && tile <= UINT32_MAX; text++) tile = tile * 10 + (*text - '0');
        if (text == start || tile > UINT32_MAX) {
            return prowl_fail(error, PROWL_BAD_DATA, "item %d of the CSV is not a tile id", found + 1);
        }
        prowl_push_integer(L, tile);
        lua_rawseti(L, -2, ++found);
        text += strspn(text, " \t\n");
        text += *text == ',';
    }
    if (found == count) return PROWL_OK;
    return prowl_fail(error, PROWL_BAD_DATA, "the CSV has %s than its %d tiles", found < count ? "fewer" : "more",
                      count);
}

// The list of `count` tiles in a layer's text, which is CSV, or base64 that may be compressed.
static int editors_tiles(lua_State *L) {
    enum { BASE64 = PROWL_ZSTD + 1, CSV };
    static const char *const FORMATS[] = {"zlib", "gzip", "zstd", "base64", "csv", NULL};
    ProwlArguments arguments = prowl_arguments(L, 1);
    size_t size = 0;
    const char *text = prowl_read_string(L, prowl_next(&arguments), "text", &size);
    int count = (int)prowl_read_integer(L, prowl_next(&arguments), "count", 0, MAX_TILES);
    int format = prowl_read_choice(L, prowl_next(&arguments), "format", FORMATS);
    prowl_end_arguments(&arguments);
    ReadingScratch *scratch = (ReadingScratch *)prowl_push_scratch(L, sizeof *scratch, release_scratch);
    ProwlError error;
    if (format == CSV) return finish(L, scratch, push_csv(L, text, count, &error), &error);
    ProwlStatus status = prowl_base64_decode(text, size, &scratch->text, &error);
    if (status == PROWL_OK && format != BASE64) {
        status =
            prowl_decompress((ProwlCompression)format, &scratch->text, 4 * (size_t)count, &scratch->unpacked, &error);
    }
    const ProwlBytes *bytes = format == BASE64 ? &scratch->text : &scratch->unpacked;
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

// As tonumber, but whatever the locale.
static int editors_number(lua_State *L) {
    double value = 0;
    const char *end = prowl_parse_number(prowl_read_string(L, 1, "text", NULL), '.', &value);
    if (!end || *end) return 0;
    prowl_push_plain_number(L, value);
    return 1;
}

#ifdef HAS_FOLDERS
static void close_folder(void *block) {
    DIR **folder = (DIR **)block;
    if (*folder) closedir(*folder);
    *folder = NULL;
}
#endif

// The names in a folder, or nothing where it cannot be listed.
static int editors_list(lua_State *L) {
    const char *path = prowl_read_string(L, 1, "folder", NULL);
#ifdef HAS_FOLDERS
    DIR **folder = (DIR **)prowl_push_scratch(L, sizeof(DIR *), close_folder);
    *folder = opendir(path);
    if (!*folder) return 0;
    ProwlList names = prowl_begin_list(L, 0);
    for (const struct dirent *entry = readdir(*folder); entry; entry = readdir(*folder)) {
        lua_pushstring(L, entry->d_name);
        prowl_append(&names);
    }
    close_folder((void *)folder);
    return 1;
#else
    (void)path;
    return 0;
#endif
}

void prowl_open_editor_files(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"decode", editors_decode},
                                         {"tiles", editors_tiles},
                                         {"number", editors_number},
                                         {"list", editors_list},
                                         {NULL, NULL}};
    prowl_add_functions(L, "editors", FUNCTIONS);
}
