// How an OBJ file carries a zone's settings in names, which an editor keeps where it drops comments.
// The object is called prowl[FRAME,inset=N,step=N,seams], with all but the frame optional, and an area's material is
// called area:NAME, with %XX escapes. With `seams`, faces that touch without sharing their vertices have a wall
// between.
#ifndef PROWL_FORMATS_OBJ_H
#define PROWL_FORMATS_OBJ_H

#include "prowl/types.h"

#define PROWL_OBJ_SETTINGS "prowl["
#define PROWL_OBJ_AREA "area:"

static inline const char *prowl_frame_name(ProwlFrame frame) {
    static const char *const NAMES[] = {"xy", "xz", "y_up", "z_up"};
    return NAMES[frame];
}

#endif
