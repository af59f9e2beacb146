// Checks a world's records before any is read, so that a save is refused whole or restored whole.
//
// A *rule* is a letter for what a value may be, and in upper case it also takes false:
//   ?  anything     b  a boolean     s  a string     t  a table     n  a number     u  a number from 0
//   c  a count      w  a whole number of 32 bits     a  a task's state: 0, 1 or 2
//   p  a point, or an empty list     g  a generator's two words
//   e  a number; if it is false instead, the values of the later rules are left out
// Any other letter, and `p` for a table in the row, takes the keys of a set that Lua gives.
#include "binding/results.h"
#include "binding/world/plain.h"

// The stack. RULES has those of each form by its number, the first being for an NPC's fields, and the sets by letter.
// CHILDREN has how many tasks follow one of each form. TEXTS keeps rules alive, whatever a set does.
enum { BYTES = 1, ROW, RULES, CHILDREN, POINT, TEXTS };

enum { KEPT = 64 };

typedef struct {
    const char *rules; // NULL if there is no such form
    int32_t number, children;
} Form;

typedef struct {
    lua_State *L;
    ProwlReader reader;
    const char *point;
    int texts;
    // Most records have the same few strings and forms, so the latest are kept.
    uint64_t accepted[KEPT]; // a number in the row, and a rule
    Form forms[KEPT];
} Checker;

static bool check_list(Checker *checker, const char *rules, int depth);

static inline bool number_fits(ProwlPlainValue value, char rule) {
    bool is_whole = value.tag == PROWL_PLAIN_INTEGER;
    double number = is_whole ? (double)value.integer : prowl_plain_double(value);
    switch (rule) {
    case 'n':
    case 'e': return true;
    case 'u': return number >= 0;
    case 'c': return is_whole && number >= 0 && number <= PROWL_MAX_INTEGER;
    case 'w': return number >= 0 && number <= UINT32_MAX && number == (uint32_t)number;
    case 'a': return is_whole && number >= 0 && number <= 2;
    default: return rule == '?';
    }
}

static bool known_fits(Checker *checker, char rule) {
    lua_State *L = checker->L;
    uint64_t number = prowl_take_varint(&checker->reader, INT32_MAX), key = number << 8 | (uint8_t)rule;
    uint64_t *accepted = &checker->accepted[(5 * number + (uint8_t)rule) % KEPT];
    if (*accepted == key) return true;
    lua_rawgeti(L, ROW, (int)number);
    int type = lua_type(L, -1);
    bool fits = type != LUA_TNIL && (rule == '?' || rule == (type == LUA_TSTRING ? 's' : type == LUA_TTABLE ? 't' : 0));
    if (!fits && type != LUA_TNIL) {
        lua_rawgeti(L, RULES, -rule);
        lua_insert(L, -2);
        if (lua_istable(L, -2)) lua_gettable(L, -2), fits = lua_toboolean(L, -1);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    if (fits) *accepted = key;
    return fits;
}

static bool list_fits(Checker *checker, char rule, int depth) {
    bool is_empty = checker->reader.left > 0 && checker->reader.data[0] == PROWL_RECORD_END;
    const char *rules = rule == 'g' ? "ww" : rule == 'p' && !is_empty ? checker->point : "";
    return (rule == '?' || rule == 't' || rule == 'p' || rule == 'g') && check_list(checker, rules, depth + 1);
}

static inline bool value_fits(Checker *checker, int tag, char letter, int depth) {
    ProwlReader *reader = &checker->reader;
    char rule = (char)(letter | ('a' - 'A'));
    switch (tag) {
    case PROWL_PLAIN_NIL: return rule == '?';
    case PROWL_PLAIN_FALSE: return rule != letter || rule == '?' || rule == 'b' || rule == 'e';
    case PROWL_PLAIN_TRUE: return rule == '?' || rule == 'b';
    case PROWL_PLAIN_STRING:
        return prowl_take_bytes(reader, (size_t)prowl_take_varint(reader, reader->left)) &&
               (rule == '?' || rule == 's');
    case PROWL_PLAIN_AGAIN: return known_fits(checker, rule);
    case PROWL_RECORD_LIST: return list_fits(checker, rule, depth);
    default: return number_fits(prowl_take_plain_number(reader, tag), rule);
    }
}

static Form form_at(Checker *checker, int32_t number) {
    Form *form = &checker->forms[number % KEPT];
    if (form->rules && form->number == number) return *form;
    lua_State *L = checker->L;
    lua_rawgeti(L, RULES, number);
    lua_rawgeti(L, CHILDREN, number);
    *form = (Form){lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : NULL, number, (int32_t)lua_tointeger(L, -1)};
    lua_pop(L, 1);
    lua_rawseti(L, TEXTS, ++checker->texts);
    return *form;
}

// A list may have one tree of tasks. A record has nothing else beyond its rules, and a list within it may have
// anything.
static bool check_list(Checker *checker, const char *rules, int depth) {
    ProwlReader *reader = &checker->reader;
    int64_t tasks = -1; // that are still to come, once the first has
    for (int tag = 0; rules && depth <= PROWL_RECORD_MOST_DEPTH && !reader->failed;) {
        tag = prowl_take_byte(reader);
        if (tag == PROWL_RECORD_END) return !*rules && tasks <= 0;
        int other = tag == PROWL_RECORD_OTHER ? (int)prowl_take_varint(reader, INT32_MAX) : -1;
        if (other >= PROWL_RECORD_TASK) {
            if (*rules || tasks == 0 || other == PROWL_RECORD_TASK + 1) return false;
            Form form = form_at(checker, other - PROWL_RECORD_TASK);
            tasks = (tasks > 0 ? tasks - 1 : 0) + form.children;
            rules = form.rules;
            continue;
        }
        if (!*rules && depth == 0) return false;
        char rule = (char)(*rules ? *rules++ : '?');
        if (!value_fits(checker, other < 0 ? tag : (int)PROWL_PLAIN_NIL, rule, depth)) return false;
        if (rule == 'e' && tag == PROWL_PLAIN_FALSE) rules = "";
    }
    return false;
}

// check_records(bytes, row, rules, children, point) gives where each record starts; or nil, and which one is bad.
// `point` has a rule for each coordinate.
int prowl_plain_check_records(lua_State *L) {
    size_t size = 0;
    const char *bytes = luaL_checklstring(L, BYTES, &size);
    for (int i = ROW; i <= CHILDREN; i++) luaL_checktype(L, i, LUA_TTABLE);
    Checker checker = {L, {(const uint8_t *)bytes, size, false}, luaL_checkstring(L, POINT)};
    lua_settop(L, POINT);
    lua_newtable(L);
    const char *rules = form_at(&checker, 1).rules;
    lua_newtable(L);
    for (int record = 1; checker.reader.left > 0; record++) {
        prowl_push_integer(L, (int64_t)(size - checker.reader.left));
        lua_rawseti(L, -2, record);
        if (check_list(&checker, rules, 0)) continue;
        lua_pushnil(L);
        lua_pushinteger(L, record);
        return 2;
    }
    return 1;
}
