// two_states SCRIPT [ARGUMENT...] runs the script in two Lua states on two threads at once, and fails if either does.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char **arguments; // the script comes first, and NULL last
    bool succeeded;
} Run;

static void *run_script(void *context) {
    Run *run = context;
    lua_State *L = luaL_newstate();
    if (!L) return NULL;
    luaL_openlibs(L);
    lua_newtable(L);
    for (int i = 0; run->arguments[i]; i++) {
        lua_pushstring(L, run->arguments[i]);
        lua_rawseti(L, -2, i);
    }
    lua_setglobal(L, "arg");
    run->succeeded = luaL_dofile(L, run->arguments[0]) == 0;
    if (!run->succeeded) (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return NULL;
}

int main(int count, char **arguments) {
    Run runs[2] = {{arguments + 1, false}, {arguments + 1, false}};
    pthread_t other;
    if (count < 2 || pthread_create(&other, NULL, run_script, &runs[1]) != 0) return 2;
    run_script(&runs[0]);
    pthread_join(other, NULL);
    return runs[0].succeeded && runs[1].succeeded ? 0 : 1;
}
