// host SCRIPT ARGUMENT: a static Lua 5.1 that starts the extension as Defold does, and has its vectors and buffers.
#include <cstdio>
#include <cstring>
#include <dmsdk/sdk.h>
#include <string>
#include <vector>

extern "C" {
#include <lualib.h>

// The engine calls the function that each manifest names.
void Prowl();
}

static dmExtension::Callback initialize_extension, finalize_extension;

static std::vector<std::string> &buffers() {
    static std::vector<std::string> all;
    return all;
}

void dmExtension::Register(const char *, Callback initialize, Callback finalize) {
    initialize_extension = initialize;
    finalize_extension = finalize;
}

dmBuffer::Result dmBuffer::GetBytes(HBuffer buffer, void **bytes, uint32_t *size) {
    if (buffer >= buffers().size()) return RESULT_BUFFER_INVALID;
    *bytes = &buffers()[buffer][0];
    *size = static_cast<uint32_t>(buffers()[buffer].size());
    return RESULT_OK;
}

bool dmScript::IsBuffer(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return false;
    luaL_getmetatable(L, "buffer");
    bool is_buffer = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return is_buffer;
}

dmBuffer::HBuffer dmScript::CheckBufferUnpack(lua_State *L, int index) {
    return *static_cast<dmBuffer::HBuffer *>(luaL_checkudata(L, index, "buffer"));
}

static void *push_userdata(lua_State *L, size_t size, const char *type) {
    void *memory = lua_newuserdata(L, size);
    luaL_getmetatable(L, type);
    lua_setmetatable(L, -2);
    return memory;
}

static int new_buffer(lua_State *L) {
    buffers().emplace_back(static_cast<size_t>(luaL_checkinteger(L, 1)), '?');
    auto *handle = static_cast<dmBuffer::HBuffer *>(push_userdata(L, sizeof(dmBuffer::HBuffer), "buffer"));
    *handle = static_cast<dmBuffer::HBuffer>(buffers().size() - 1);
    return 1;
}

static int buffer_bytes(lua_State *L) {
    const std::string &bytes = buffers()[dmScript::CheckBufferUnpack(L, 1)];
    lua_pushlstring(L, bytes.data(), bytes.size());
    return 1;
}

static int new_vector(lua_State *L) {
    float given[3];
    for (int axis = 0; axis < 3; axis++) given[axis] = static_cast<float>(luaL_checknumber(L, axis + 1));
    std::memcpy(push_userdata(L, sizeof given, "vector3"), given, sizeof given);
    return 1;
}

// Any key but x, y and z raises, 1 included.
static float *vector_field(lua_State *L) {
    auto *vector = static_cast<float *>(luaL_checkudata(L, 1, "vector3"));
    const char *key = luaL_checkstring(L, 2);
    if (key[0] < 'x' || key[0] > 'z' || key[1]) luaL_error(L, "vmath.vector3 has no field '%s'", key);
    return vector + (key[0] - 'x');
}

static int get_field(lua_State *L) {
    lua_pushnumber(L, *vector_field(L));
    return 1;
}

static int set_field(lua_State *L) {
    *vector_field(L) = static_cast<float>(luaL_checknumber(L, 3));
    return 0;
}

int main(int count, char **words) {
    static const luaL_Reg VECTOR[] = {{"__index", get_field}, {"__newindex", set_field}, {nullptr, nullptr}};
    static const luaL_Reg HOST[] = {
        {"vector", new_vector}, {"buffer", new_buffer}, {"bytes", buffer_bytes}, {nullptr, nullptr}};
    if (count != 3) return 2;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_newmetatable(L, "buffer");
    luaL_newmetatable(L, "vector3");
    luaL_register(L, nullptr, VECTOR);
    lua_settop(L, 0);

    Prowl();
    dmExtension::Params params = {L};
    // The engine asserts that an extension leaves the stack as it found it.
    if (initialize_extension(&params) != dmExtension::RESULT_OK || lua_gettop(L) != 0) return 1;

    int failed = luaL_loadfile(L, words[1]);
    if (!failed) {
        lua_newtable(L);
        luaL_register(L, nullptr, HOST);
        lua_pushstring(L, words[2]);
        failed = lua_pcall(L, 2, 0, 0);
    }
    if (failed) (void)std::fprintf(stderr, "%s\n", lua_tostring(L, -1));
    finalize_extension(&params);
    lua_close(L);
    return failed ? 1 : 0;
}
