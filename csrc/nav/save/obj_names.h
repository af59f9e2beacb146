// How an OBJ file carries a zone's settings in names, which an editor keeps where it drops comments.
// The object is called prowl[v1,FRAME,inset=N,seams], where the inset and seams are optional, and an area's material is
// called area:NAME, with %XX escapes. With `seams`, faces that touch without sharing their vertices have a wall
// between.
#ifndef PROWL_NAV_SAVE_OBJ_NAMES_H
#define PROWL_NAV_SAVE_OBJ_NAMES_H

enum { PROWL_OBJ_VERSION = 1 };

#define PROWL_OBJ_SETTINGS "prowl["
#define PROWL_OBJ_INSET ",inset="
#define PROWL_OBJ_SEAMS ",seams"
#define PROWL_OBJ_AREA "area:"

#endif
