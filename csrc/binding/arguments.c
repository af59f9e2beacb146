#include "binding/arguments.h"

#include "base/roster.h"
#include "binding/object.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 768, WORDS_SIZE = 400 };

void prowl_raise(lua_State *L, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *function = lua_tostring(L, lua_upvalueindex(1));
    luaL_error(L, "%s: %s", function ? function : "prowl", message);
    abort(); // luaL_error does not return, but is not declared so
}

static void describe_value(lua_State *L, int index, char *text, size_t size) {
    const ProwlBox *box = index ? prowl_to_box(L, index) : NULL;
    int type = index ? lua_type(L, index) : LUA_TNIL;
    if (box) {
        (void)snprintf(text, size, "%s", box->type->name);
    } else if (type == LUA_TNUMBER && isnan(lua_tonumber(L, index))) {
        (void)snprintf(text, size, "NaN");
    } else if (type == LUA_TNUMBER) {
        (void)snprintf(text, size, "%.14g", lua_tonumber(L, index));
    } else if (type == LUA_TSTRING) {
        (void)snprintf(text, size, "the string \"%.40s\"", lua_tostring(L, index));
    } else {
        (void)snprintf(text, size, "%s", type == LUA_TNONE ? "nil" : lua_typename(L, type));
    }
}

void prowl_raise_wrong(lua_State *L, int index, const char *name, const char *wanted) {
    char got[80];
    describe_value(L, index, got, sizeof got);
    prowl_raise(L, "'%s' must be %s, got %s", name, wanted, got);
}

void prowl_refuse_surplus(const ProwlArguments *arguments) {
    for (int index = arguments->next; index <= arguments->last; index++) {
        if (lua_isnil(arguments->L, index)) continue;
        char got[80];
        describe_value(arguments->L, index, got, sizeof got);
        prowl_raise(arguments->L, "surplus argument (%s); remove it, or check how many coordinates each point has",
                    got);
    }
}

static double number_or_nan(lua_State *L, int index) {
    return index && lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
}

double prowl_read_number(lua_State *L, int index, const char *name, ProwlRange range) {
    static const struct {
        double least, most;
        const char *wanted;
    } RANGES[] = {
        [PROWL_FINITE] = {-PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE, "a finite number (within 1e15)"},
        [PROWL_NOT_NEGATIVE] = {0, PROWL_MAX_COORDINATE, "a finite number (up to 1e15), zero or more"},
        [PROWL_POSITIVE] = {1 / PROWL_MAX_COORDINATE, PROWL_MAX_COORDINATE, "a positive number (1e-15 to 1e15)"},
        [PROWL_NOT_NEGATIVE_OR_HUGE] = {0, INFINITY, "a number, zero or more"},
    };
    double value = number_or_nan(L, index);
    if (value >= RANGES[range].least && value <= RANGES[range].most) return value;
    prowl_raise_wrong(L, index, name, RANGES[range].wanted);
}

static bool is_whole(double value) { return fabs(value) <= PROWL_MAX_INTEGER && value == (double)(int64_t)value; }

int64_t prowl_read_integer(lua_State *L, int index, const char *name, int64_t least, int64_t most) {
    double value = number_or_nan(L, index);
    if (is_whole(value) && (int64_t)value >= least && (int64_t)value <= most) return (int64_t)value;
    char wanted[80] = "a whole number";
    if (least > INT32_MIN && most >= INT32_MAX && !(is_whole(value) && (int64_t)value > most)) {
        (void)snprintf(wanted, sizeof wanted, "a whole number, %lld or more", (long long)least);
    } else if (least > INT32_MIN || is_whole(value)) {
        (void)snprintf(wanted, sizeof wanted, "a whole number from %lld to %lld", (long long)least, (long long)most);
    }
    prowl_raise_wrong(L, index, name, wanted);
}

bool prowl_read_boolean(lua_State *L, int index, const char *name) {
    if (!index || lua_type(L, index) != LUA_TBOOLEAN) prowl_raise_wrong(L, index, name, "true or false");
    return lua_toboolean(L, index);
}

const char *prowl_read_string(lua_State *L, int index, const char *name, size_t *size) {
    if (!index || lua_type(L, index) != LUA_TSTRING) prowl_raise_wrong(L, index, name, "a string");
    size_t length = 0;
    const char *text = lua_tolstring(L, index, &length);
    if (size) {
        *size = length;
    } else if (strlen(text) != length) {
        prowl_raise(L, "'%s' must not hold a zero byte", name);
    }
    return text;
}

// The position in `words` of the string at `index`, or -1.
static int find_word(lua_State *L, int index, const char *const *words) {
    if (!index || lua_type(L, index) != LUA_TSTRING) return -1;
    size_t length = 0;
    const char *text = lua_tolstring(L, index, &length);
    for (int i = 0; words[i]; i++) {
        if (words[i][0] == text[0] && strcmp(words[i], text) == 0 && strlen(text) == length) return i;
    }
    return -1;
}

// Writes: "a", "b" or "c".
static void list_words(const char *const *words, char *text, size_t size) {
    size_t used = 0;
    text[0] = '\0';
    for (int i = 0; words[i] && used < size; i++) {
        const char *joint = words[i + 1] ? ", " : " or ";
        used += (size_t)snprintf(text + used, size - used, "%s\"%s\"", i == 0 ? "" : joint, words[i]);
    }
}

int prowl_read_choice(lua_State *L, int index, const char *name, const char *const *choices) {
    int choice = find_word(L, index, choices);
    if (choice >= 0) return choice;
    char wanted[WORDS_SIZE];
    list_words(choices, wanted, sizeof wanted);
    prowl_raise_wrong(L, index, name, wanted);
}

int32_t prowl_read_list(lua_State *L, int index, const char *name) {
    if (!index || !lua_istable(L, index)) prowl_raise_wrong(L, index, name, "a list");
    size_t length = prowl_raw_length(L, index);
    if (length >= INT32_MAX) prowl_raise(L, "'%s' is too long, or has gaps", name);
    return (int32_t)length;
}

// Turns one of Defold's hashes into text where it lies on the stack, and remembers it for prowl_push_id.
static void read_hash(lua_State *L, int index) {
    prowl_guard_recursion(L);
    int top = lua_gettop(L);
    luaL_checkstack(L, 6, "id");
    lua_getglobal(L, "hash_to_hex");
    lua_pushvalue(L, index);
    if (lua_pcall(L, 1, 1, 0) == 0 && lua_type(L, -1) == LUA_TSTRING) {
        lua_pushfstring(L, PROWL_HASH_PREFIX "%s", lua_tostring(L, -1));
        lua_pushvalue(L, -1);
        lua_pushvalue(L, index);
        lua_rawset(L, LUA_REGISTRYINDEX);
        lua_replace(L, index);
    }
    lua_settop(L, top);
}

ProwlId prowl_read_id(lua_State *L, int index, const char *name) {
    if (!index) return (ProwlId){PROWL_ID_NONE};
    if (lua_type(L, index) == LUA_TUSERDATA) read_hash(L, index);
    if (lua_type(L, index) == LUA_TSTRING) {
        return (ProwlId){.kind = PROWL_ID_TEXT, .text = prowl_read_string(L, index, name, NULL)};
    }
    double value = number_or_nan(L, index);
    if (!is_whole(value)) prowl_raise_wrong(L, index, name, "a string or a whole number");
    return (ProwlId){.kind = PROWL_ID_NUMBER, .number = (int64_t)value};
}

static PROWL_NORETURN void refuse_key(lua_State *L, int key, const char *name, const char *const *keys) {
    char known[WORDS_SIZE];
    list_words(keys, known, sizeof known);
    if (lua_type(L, key) == LUA_TSTRING) {
        prowl_raise(L, "unknown option '%.60s' in '%s'; use %s", lua_tostring(L, key), name, known);
    }
    prowl_raise(L, "'%s' must have only named options, but has a %s key; use %s", name, luaL_typename(L, key), known);
}

void prowl_read_options(lua_State *L, int index, const char *name, const char *const *keys, int *found) {
    int count = 0;
    while (keys[count]) found[count++] = 0;
    if (!index) return;
    if (!lua_istable(L, index)) prowl_raise_wrong(L, index, name, "a table of options");
    luaL_checkstack(L, count + LUA_MINSTACK, "options");
    int key = lua_gettop(L) + 1;
    for (lua_pushnil(L); lua_next(L, index); key++) {
        int option = find_word(L, key, keys);
        if (option < 0) refuse_key(L, key, name, keys);
        lua_insert(L, key); // the value stays below the key
        found[option] = key;
    }
}

int64_t prowl_read_budget(lua_State *L) {
    ProwlArguments arguments = prowl_arguments(L, 2);
    int index = prowl_next(&arguments);
    double budget = number_or_nan(L, index);
    if (!(budget >= 1)) prowl_raise_wrong(L, index, "budget", "a number, 1 or more");
    prowl_end_arguments(&arguments);
    return budget < PROWL_MAX_INTEGER ? (int64_t)budget : INT64_MAX;
}
