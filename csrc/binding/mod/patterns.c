// string.find for mods. Lua's own can backtrack for hours where no hook sees it, and in Lua 5.1 overflow the C stack.
// This one charges for every step and limits its depth. Its patterns are Lua 5.4's, over ASCII, on every Lua.
#include "base/error.h"
#include "binding/mod/sandbox.h"

#include "base/vector.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CAPTURES = 32, MOST_DEPTH = 200, STEPS_A_CHARGE = 1000, UNFINISHED = -1, POSITION = -2 };

typedef const unsigned char *Cursor;

typedef struct {
    lua_State *L;
    Cursor text, text_end, pattern_end;
    size_t steps, charged;
    int depth, capture_count;
    struct {
        Cursor start;
        ptrdiff_t length; // or UNFINISHED or POSITION
    } captures[MOST_CAPTURES];
} Matcher;

static void spend(Matcher *matcher, size_t steps) {
    matcher->steps += steps;
    if (matcher->steps - matcher->charged < STEPS_A_CHARGE) return;
    prowl_sandbox_charge(matcher->L, (double)(matcher->steps - matcher->charged), (double)matcher->steps);
    matcher->charged = matcher->steps;
}

static PROWL_NORETURN void refuse(const Matcher *matcher, const char *problem) {
    luaL_error(matcher->L, "malformed pattern (%s)", problem);
    abort(); // luaL_error does not return, but is not declared so
}

static bool between(int byte, int first, int last) { return first <= byte && byte <= last; }

// Whether the byte is what `%name` stands for.
static bool in_class(int byte, int name) {
    bool letter = between(byte | 32, 'a', 'z');
    bool digit = between(byte, '0', '9');
    bool wanted = !between(name, 'A', 'Z');
    switch (wanted ? name : name | 32) {
    case 'a': return letter == wanted;
    case 'c': return (byte < ' ' || byte == 127) == wanted;
    case 'd': return digit == wanted;
    case 'g': return between(byte, '!', '~') == wanted;
    case 'l': return between(byte, 'a', 'z') == wanted;
    case 'p': return (between(byte, '!', '~') && !letter && !digit) == wanted;
    case 's': return (byte == ' ' || between(byte, '\t', '\r')) == wanted;
    case 'u': return between(byte, 'A', 'Z') == wanted;
    case 'w': return (letter || digit) == wanted;
    case 'x': return (digit || between(byte | 32, 'a', 'f')) == wanted;
    case 'z': return (byte == 0) == wanted;
    default: return byte == name;
    }
}

// An item is a byte, a class or a set: what matches one byte.
typedef struct {
    Cursor start, end;
} Item;

static Item read_item(Matcher *matcher, Cursor start) {
    Cursor end = start + 1;
    if (*start == '%' && end++ == matcher->pattern_end) refuse(matcher, "ends with '%'");
    if (*start != '[') return (Item){start, end};
    if (end < matcher->pattern_end && *end == '^') end++;
    for (Cursor first = end; end < matcher->pattern_end; end++) {
        if (*end == ']' && end > first) return (Item){start, end + 1};
        if (*end == '%' && end + 1 < matcher->pattern_end) end++;
    }
    refuse(matcher, "missing ']'");
}

static bool in_set(int byte, Item set) {
    bool wanted = set.start[1] != '^';
    Cursor close = set.end - 1;
    for (Cursor at = set.start + (wanted ? 1 : 2); at < close; at++) {
        if (*at == '%') {
            if (in_class(byte, *++at)) return wanted;
        } else if (at + 2 < close && at[1] == '-') {
            if (between(byte, at[0], at[2])) return wanted;
            at += 2;
        } else if (*at == byte) {
            return wanted;
        }
    }
    return !wanted;
}

static bool accepts(Matcher *matcher, Item item, Cursor at) {
    spend(matcher, (size_t)(item.end - item.start));
    if (at == matcher->text_end) return false;
    if (*item.start == '%') return in_class(*at, item.start[1]);
    return *item.start == '[' ? in_set(*at, item) : *item.start == '.' || *item.start == *at;
}

// Each match_ function gives where the match ends in the text, or NULL.
static Cursor match(Matcher *matcher, Cursor at, Cursor pattern);

// An item followed by ?, *, + or -, and the rest of the pattern.
static Cursor match_repeat(Matcher *matcher, Cursor at, Item item) {
    int kind = *item.end;
    Cursor end = NULL;
    if (kind == '-') {
        for (;; at++) {
            end = match(matcher, at, item.end + 1);
            if (end || !accepts(matcher, item, at)) return end;
        }
    }
    ptrdiff_t count = 0;
    while ((kind != '?' || count == 0) && accepts(matcher, item, at + count)) count++;
    for (; !end && count >= (kind == '+'); count--) end = match(matcher, at + count, item.end + 1);
    return end;
}

static Cursor match_opening(Matcher *matcher, Cursor at, Cursor pattern) {
    if (matcher->capture_count == MOST_CAPTURES) refuse(matcher, "too many captures");
    bool is_position = pattern + 1 < matcher->pattern_end && pattern[1] == ')';
    matcher->captures[matcher->capture_count].start = at;
    matcher->captures[matcher->capture_count++].length = is_position ? POSITION : UNFINISHED;
    Cursor end = match(matcher, at, pattern + 1 + is_position);
    if (!end) matcher->capture_count--;
    return end;
}

static Cursor match_closing(Matcher *matcher, Cursor at, Cursor pattern) {
    int open = matcher->capture_count - 1;
    while (open >= 0 && matcher->captures[open].length != UNFINISHED) open--;
    if (open < 0) refuse(matcher, "')' closes no capture");
    matcher->captures[open].length = at - matcher->captures[open].start;
    Cursor end = match(matcher, at, pattern + 1);
    if (!end) matcher->captures[open].length = UNFINISHED;
    return end;
}

static Cursor match_balanced(Matcher *matcher, Cursor at, int opener, int closer) {
    if (at == matcher->text_end || *at != opener) return NULL;
    for (ptrdiff_t open = 1; ++at < matcher->text_end;) {
        spend(matcher, 1);
        open += *at == closer ? -1 : *at == opener;
        if (open == 0) return at + 1;
    }
    return NULL;
}

static Cursor match_bytes(Matcher *matcher, Cursor at, Cursor bytes, ptrdiff_t length) {
    if (length < 0 || matcher->text_end - at < length) return NULL;
    ptrdiff_t same = 0;
    while (same < length && at[same] == bytes[same]) same++;
    spend(matcher, (size_t)same + 1);
    return same == length ? at + length : NULL;
}

// %b, %f or a capture's number. Moves `pattern` past it.
static Cursor match_escape(Matcher *matcher, Cursor at, Cursor *pattern) {
    int kind = (*pattern)[1];
    Cursor rest = *pattern += 2;
    if (kind == 'b') {
        if (matcher->pattern_end - rest < 2) refuse(matcher, "missing arguments to '%b'");
        *pattern += 2;
        return match_balanced(matcher, at, rest[0], rest[1]);
    }
    if (kind == 'f') {
        if (rest == matcher->pattern_end || *rest != '[') refuse(matcher, "missing '[' after '%f'");
        Item set = read_item(matcher, rest);
        *pattern = set.end;
        spend(matcher, (size_t)(set.end - set.start));
        return !in_set(at > matcher->text ? at[-1] : 0, set) && in_set(at < matcher->text_end ? *at : 0, set) ? at
                                                                                                              : NULL;
    }
    int capture = kind - '1';
    if (capture < 0 || capture >= matcher->capture_count || matcher->captures[capture].length == UNFINISHED) {
        refuse(matcher, "invalid capture index");
    }
    return match_bytes(matcher, at, matcher->captures[capture].start, matcher->captures[capture].length);
}

static Cursor match_sequence(Matcher *matcher, Cursor at, Cursor pattern) {
    while (at && pattern < matcher->pattern_end) {
        int next = pattern + 1 < matcher->pattern_end ? pattern[1] : -1;
        if (*pattern == '(') return match_opening(matcher, at, pattern);
        if (*pattern == ')') return match_closing(matcher, at, pattern);
        if (*pattern == '$' && next < 0) return at == matcher->text_end ? at : NULL;
        if (*pattern == '%' && (next == 'b' || next == 'f' || between(next, '0', '9'))) {
            at = match_escape(matcher, at, &pattern);
            continue;
        }
        Item item = read_item(matcher, pattern);
        if (item.end < matcher->pattern_end && *item.end && strchr("?*+-", *item.end)) {
            return match_repeat(matcher, at, item);
        }
        at = accepts(matcher, item, at) ? at + 1 : NULL;
        pattern = item.end;
    }
    return at;
}

static Cursor match(Matcher *matcher, Cursor at, Cursor pattern) {
    if (++matcher->depth > MOST_DEPTH) refuse(matcher, "too complex");
    spend(matcher, 1);
    Cursor end = match_sequence(matcher, at, pattern);
    matcher->depth--;
    return end;
}

static int push_match(const Matcher *matcher, Cursor start, Cursor end) {
    lua_State *L = matcher->L;
    luaL_checkstack(L, matcher->capture_count + 2, "too many captures");
    prowl_push_integer(L, start - matcher->text + 1);
    prowl_push_integer(L, end - matcher->text);
    for (int i = 0; i < matcher->capture_count; i++) {
        ptrdiff_t length = matcher->captures[i].length;
        if (length == UNFINISHED) refuse(matcher, "unfinished capture");
        if (length == POSITION) prowl_push_integer(L, matcher->captures[i].start - matcher->text + 1);
        if (length >= 0) lua_pushlstring(L, (const char *)matcher->captures[i].start, (size_t)length);
    }
    return matcher->capture_count + 2;
}

int prowl_sandbox_find(lua_State *L) {
    size_t text_size = 0;
    size_t pattern_size = 0;
    Cursor text = (Cursor)luaL_checklstring(L, 1, &text_size);
    Cursor pattern = (Cursor)luaL_checklstring(L, 2, &pattern_size);
    double first = luaL_optnumber(L, 3, 1);
    bool is_plain = lua_toboolean(L, 4);
    size_t offset = (size_t)prowl_clamp(first < 0 ? (double)text_size + first : first - 1, 0, (double)text_size + 1);
    bool is_anchored = !is_plain && pattern_size > 0 && *pattern == '^';
    Matcher matcher = {.L = L, .text = text, .text_end = text + text_size, .pattern_end = pattern + pattern_size};
    Cursor end = NULL;
    for (; offset <= text_size; offset++) {
        spend(&matcher, 1);
        end = is_plain ? match_bytes(&matcher, text + offset, pattern, (ptrdiff_t)pattern_size)
                       : match(&matcher, text + offset, pattern + is_anchored);
        if (end || is_anchored) break;
    }
    prowl_sandbox_charge(L, (double)(matcher.steps - matcher.charged), 0);
    if (end) return push_match(&matcher, text + offset, end);
    lua_pushnil(L);
    return 1;
}
