// How an OBJ file carries a zone's settings in names, which an editor keeps where it drops comments.
// The object is called prowl[FRAME,inset=N,seams], with all but the frame optional, and an area's material is
// called area:NAME, with %XX escapes. With `seams`, faces that touch without sharing their vertices have a wall
// between.
#ifndef PROWL_FORMATS_OBJ_H
#define PROWL_FORMATS_OBJ_H

#define PROWL_OBJ_SETTINGS "prowl["
#define PROWL_OBJ_INSET ",inset="
#define PROWL_OBJ_SEAMS ",seams"
#define PROWL_OBJ_AREA "area:"

#endif
