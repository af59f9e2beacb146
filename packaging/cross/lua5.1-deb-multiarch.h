// Debian's luaconf.h includes this, which its own build generates, to name a folder of package.cpath.
#define DEB_HOST_MULTIARCH "none"
