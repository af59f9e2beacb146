// Between the files of the module prowl_import.
#ifndef PROWL_BINDING_IMPORT_IMPORT_H
#define PROWL_BINDING_IMPORT_IMPORT_H

#include "base/stream.h"
#include "binding/arguments.h"
#include "binding/nav/zone_decode.h"
#include "binding/results.h"
#include "prowl/import.h"

// The module does not open without them.
static inline const ProwlZoneServices *prowl_zone_services(lua_State *L) {
    return (const ProwlZoneServices *)prowl_find_services(L, PROWL_ZONE_SERVICES);
}

// What reading one mesh file needs and gives.
typedef struct {
    lua_State *L;
    ProwlDecodeOptions options;
    int files;          // the stack index of that option, or 0
    char missing[1024]; // the name that was last sought there in vain
    ProwlWriter except;
    ProwlSoup soup;
    ProwlFrame frame;
    struct cJSON *nodes;
} ProwlMeshSource;

// Pushes scratch that holds the options, which are those of prowl.zone.decode at stack index `options`.
ProwlMeshSource *prowl_push_mesh_source(lua_State *L, int options);
// The same for geometry that goes into a zone of that frame, and with only the options that apply to it.
ProwlMeshSource *prowl_push_level_source(lua_State *L, int options, ProwlFrame frame);
// Fills the soup and the frame from a file's content or from { vertices =, faces = }, at stack index `level`.
ProwlStatus prowl_read_source(ProwlMeshSource *source, int level, ProwlError *error);
// As prowl_push_failure. A failure for want of a file also gives that file's name.
int prowl_push_unread(const ProwlMeshSource *source, ProwlStatus status, const ProwlError *error);

// A whole number becomes an integer, where Lua has them.
void prowl_push_plain_number(lua_State *L, double value);
void prowl_push_json(lua_State *L, const struct cJSON *item);

// Pushes the table of a file that reads "return { ... }". It is parsed, never run, and may hold only constants.
// `text` is normalised. After a fault the stack holds rubbish.
ProwlStatus prowl_push_lua_data(lua_State *L, const char *text, ProwlError *error);

// Each finds the module's table on top of the stack.
void prowl_open_mesh_files(lua_State *L);
void prowl_open_baking(lua_State *L);
void prowl_open_editor_files(lua_State *L);

#endif
