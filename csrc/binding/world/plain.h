// Plain Lua data as bytes, for lua/prowl/world/plain.lua. It is no part of the public interface.
//
// A value is a tag of one byte, and what the tag calls for. Strings, tables and the engine's values are numbered from 1
// as they first appear, and are written once, so that tables that were shared or held themselves still do.
// A table's contents are two counts, the items from 1 upward, and then the other keys in order, each before its value.
#ifndef PROWL_BINDING_PLAIN_H
#define PROWL_BINDING_PLAIN_H

#include "binding/compat.h"

// Keys are ordered by their tags first. The numbers are in saves, so they never change.
typedef enum {
    PROWL_PLAIN_NIL,
    PROWL_PLAIN_FALSE,
    PROWL_PLAIN_TRUE,
    PROWL_PLAIN_INTEGER, // a varint of twice the size, less one if it is negative
    PROWL_PLAIN_FLOAT,   // eight bytes
    PROWL_PLAIN_STRING,  // a length and the bytes
    PROWL_PLAIN_ENGINE,  // the same, standing for a userdata such as Defold's vectors
    PROWL_PLAIN_TABLE,   // its contents
    PROWL_PLAIN_LATER,   // a table too deep to write here, whose contents follow the root
    PROWL_PLAIN_AGAIN,   // the number of something written before
    PROWL_PLAIN_SMALL,   // this and every greater tag is an integer, from 0
} ProwlPlainTag;

enum { PROWL_PLAIN_MOST_DEPTH = 32, PROWL_WORLD_VERSION = 2 };

#define PROWL_WORLD_LETTERS "PRWW"

void prowl_open_plain(lua_State *L);
int prowl_plain_decode(lua_State *L);

#endif
