// What prowl_core lends to prowl_import. The two are separate libraries that share no symbols, so each part that the
// importers need leaves a table of its functions in the registry.
#ifndef PROWL_BINDING_SERVICES_H
#define PROWL_BINDING_SERVICES_H

#include "binding/compat.h"
#include "prowl/formats.h"

// `table` starts with PROWL_VERSION, as a `const char *`, and is static.
static inline void prowl_lend_services(lua_State *L, const char *key, const void *table) {
    *(const void **)lua_newuserdata(L, sizeof table) = table;
    lua_setfield(L, LUA_REGISTRYINDEX, key);
}

// NULL where prowl_core is not loaded, or lacks that part.
static inline const void *prowl_find_services(lua_State *L, const char *key) {
    lua_getfield(L, LUA_REGISTRYINDEX, key);
    const void *const *table = (const void *const *)lua_touserdata(L, -1);
    lua_pop(L, 1);
    return table ? *table : NULL;
}

#define PROWL_ZONE_SERVICES "prowl.zone_services" // binding/nav/zone_decode.h has the table
#define PROWL_GRID_SERVICES "prowl.grid_services"

typedef ProwlStatus ProwlMapReader(const void *bytes, size_t size, const ProwlMapSink *sink, ProwlError *error);

typedef struct {
    const char *version;
    // The whole of prowl.grid.decode, but for the reading.
    int (*decode)(lua_State *L, ProwlMapReader *read);
} ProwlGridServices;

#endif
