// What the two halves of a fog's saved form share. docs/fog.md describes the layout.
#ifndef PROWL_FOG_SAVE_H
#define PROWL_FOG_SAVE_H

#include "base/stream.h"
#include "fog/fog.h"

#define PROWL_FOG_LETTERS "PFOG"

enum { PROWL_FOG_VERSION = 1 };
enum { PROWL_SAVED_WALLS = 1, PROWL_SAVED_HEIGHTS = 2 };
enum { PROWL_SAVED_FREE_SLOT, PROWL_SAVED_EXPLORER, PROWL_SAVED_STALKER };

#endif
