// A parser for the part of Lua that is only data, as Tiled exports it.
#include "binding/import/import.h"

#include "base/error.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

typedef struct {
    lua_State *L;
    const char *at;
    const char *wanted; // set at the first fault
    int32_t values;
} Parser;

static bool expected(Parser *parser, const char *wanted) {
    parser->wanted = wanted;
    return false;
}

static size_t name_length(const char *text) {
    size_t length = 0;
    for (;; length++) {
        char letter = text[length];
        bool is_letter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
        if (!is_letter && (length == 0 || !prowl_is_digit(letter))) return length;
    }
}

// The length of a bracket such as [==[, or 0.
static size_t long_bracket(const char *text, char bracket) {
    if (text[0] != bracket) return 0;
    size_t length = 1 + strspn(text + 1, "=");
    return text[length] == bracket ? length + 1 : 0;
}

// Where the matching bracket starts, or else the end of the text.
static const char *long_bracket_end(const char *text, size_t length) {
    while (*text && long_bracket(text, ']') != length) text++;
    return text;
}

static void skip_space(Parser *parser) {
    for (;;) {
        const char *at = parser->at;
        while (*at == ' ' || (*at >= '\t' && *at <= '\r')) at++;
        parser->at = at;
        if (at[0] != '-' || at[1] != '-') return;
        size_t bracket = long_bracket(at + 2, '[');
        at = bracket ? long_bracket_end(at + 2 + bracket, bracket) : at + strcspn(at, "\n");
        parser->at = *at ? at + bracket : at;
    }
}

static bool take(Parser *parser, char mark) {
    skip_space(parser);
    if (*parser->at != mark) return false;
    parser->at++;
    return true;
}

static bool take_word(Parser *parser, const char *word) {
    skip_space(parser);
    size_t length = name_length(parser->at);
    if (length != strlen(word) || strncmp(parser->at, word, length) != 0) return false;
    parser->at += length;
    return true;
}

// Just past a backslash.
static char take_escape(Parser *parser) {
    static const char LETTERS[] = "abfnrtv", MEANINGS[] = "\a\b\f\n\r\t\v";
    if (prowl_is_digit(*parser->at)) {
        int code = 0;
        for (int i = 0; i < 3 && prowl_is_digit(*parser->at); i++) code = code * 10 + *parser->at++ - '0';
        return (char)code;
    }
    const char *letter = strchr(LETTERS, *parser->at++);
    return (char)(letter ? MEANINGS[letter - LETTERS] : parser->at[-1]);
}

static bool push_quoted(Parser *parser) {
    char quote = *parser->at++;
    luaL_Buffer buffer;
    luaL_buffinit(parser->L, &buffer);
    while (*parser->at != quote) {
        if (*parser->at == '\0' || *parser->at == '\n') return expected(parser, "the end of the string");
        char character = *parser->at++;
        if (character == '\\' && *parser->at) character = take_escape(parser);
        luaL_addchar(&buffer, character);
    }
    parser->at++;
    luaL_pushresult(&buffer);
    return true;
}

static bool push_long_string(Parser *parser, size_t bracket) {
    const char *start = parser->at + bracket;
    start += *start == '\n';
    parser->at = long_bracket_end(start, bracket);
    if (!*parser->at) return expected(parser, "the end of the string");
    lua_pushlstring(parser->L, start, (size_t)(parser->at - start));
    parser->at += bracket;
    return true;
}

static bool push_table(Parser *parser, int depth);

static bool push_value(Parser *parser, int depth) {
    if (++parser->values > PROWL_MAX_JSON_VALUES) return expected(parser, "fewer values; save layers as Base64");
    if (take(parser, '{')) return push_table(parser, depth + 1);
    double number = 0;
    const char *end = prowl_parse_number(parser->at, '.', &number);
    size_t bracket = long_bracket(parser->at, '[');
    if (end && isfinite(number)) {
        parser->at = end;
        prowl_push_plain_number(parser->L, number);
    } else if (*parser->at == '"' || *parser->at == '\'') {
        return push_quoted(parser);
    } else if (bracket) {
        return push_long_string(parser, bracket);
    } else if (take_word(parser, "nil")) {
        lua_pushnil(parser->L);
    } else {
        bool truth = take_word(parser, "true");
        if (!truth && !take_word(parser, "false")) return expected(parser, "a number, a string, a boolean or a table");
        lua_pushboolean(parser->L, truth);
    }
    return true;
}

// `position` counts the entries without a key.
static bool push_key(Parser *parser, int depth, int32_t *position) {
    const char *start = parser->at;
    if (*start == '[' && !long_bracket(start, '[')) {
        parser->at++;
        if (!push_value(parser, depth)) return false;
        if (lua_isnil(parser->L, -1)) return expected(parser, "a key other than nil");
        return (take(parser, ']') && take(parser, '=')) || expected(parser, "'] ='");
    }
    size_t length = name_length(start);
    parser->at += length;
    if (length > 0 && take(parser, '=')) {
        lua_pushlstring(parser->L, start, length);
    } else {
        parser->at = start;
        lua_pushinteger(parser->L, ++*position);
    }
    return true;
}

static bool push_table(Parser *parser, int depth) {
    if (depth > MAX_DEPTH || !lua_checkstack(parser->L, LUA_MINSTACK))
        return expected(parser, "tables nested at most 200 deep");
    lua_newtable(parser->L);
    for (int32_t position = 0; !take(parser, '}');) {
        if (!push_key(parser, depth, &position) || !push_value(parser, depth)) return false;
        lua_rawset(parser->L, -3);
        if (!take(parser, ',') && !take(parser, ';')) return take(parser, '}') || expected(parser, "',' or '}'");
    }
    return true;
}

static bool push_file(Parser *parser) {
    if (!take_word(parser, "return") || !take(parser, '{')) return expected(parser, "'return {'");
    if (!push_table(parser, 1)) return false;
    take(parser, ';');
    skip_space(parser);
    return *parser->at == '\0' || expected(parser, "the end of the file");
}

ProwlStatus prowl_push_lua_data(lua_State *L, const char *text, ProwlError *error) {
    Parser parser = {L, text};
    if (push_file(&parser)) return PROWL_OK;
    int line = 0, column = 0;
    prowl_text_position(text, parser.at, &line, &column);
    return prowl_fail(error, PROWL_BAD_DATA, "line %d, column %d: expected %s%s", line, column, parser.wanted,
                      *parser.at ? " (the file must be XML, JSON without comments, or Lua data: it is never run)"
                                 : ", but the file ends");
}
