rockspec_format = "3.0"
package = "prowl"
version = "dev-1"
-- `luarocks make` builds the current folder and ignores this. `make rock` packs a copy that names a git URL.
source = { url = "file://." }
description = {
  summary = "Game AI for Lua: navigation meshes, shortest paths, crowds, fog of war and behaviours",
  license = "MIT",
  labels = { "gamedev", "love", "defold", "pathfinding" },
}
supported_platforms = { "unix" }
dependencies = { "lua >= 5.1, < 5.5", "argparse >= 0.6" }
external_dependencies = {
  CJSON = { header = "cjson/cJSON.h", library = "cjson" },
  CGLM = { header = "cglm/cglm.h" },
  DEFLATE = { header = "libdeflate.h", library = "deflate" },
  ZSTD = { header = "zstd.h", library = "zstd" },
  EXPAT = { header = "expat.h", library = "expat" },
  MESHOPTIMIZER = { header = "meshoptimizer.h", library = "meshoptimizer" },
}
-- The builtin type cannot pass -ffp-contract=off, which the Makefile does, nor leave out prowl_bake where Recast is
-- missing.
build = {
  type = "make",
  build_target = "rock-build",
  install_target = "rock-install",
  variables = {
    LUA = "$(LUA)",
    CFLAGS = "$(CFLAGS)",
    LIBFLAG = "$(LIBFLAG)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    LIBRARY_CFLAGS = "-I$(CJSON_INCDIR) -I$(CGLM_INCDIR) -I$(DEFLATE_INCDIR) -I$(ZSTD_INCDIR) -I$(EXPAT_INCDIR)"
      .. " -I$(MESHOPTIMIZER_INCDIR)",
    IMPORT_LIBRARIES = "-L$(DEFLATE_LIBDIR) -ldeflate -L$(ZSTD_LIBDIR) -lzstd -L$(EXPAT_LIBDIR) -lexpat"
      .. " -L$(MESHOPTIMIZER_LIBDIR) -lmeshoptimizer",
    LIBRARIES = "-L$(CJSON_LIBDIR) -lcjson",
    LUADIR = "$(LUADIR)",
    CMODDIR = "$(LIBDIR)",
  },
  install = { bin = { prowl = "bin/prowl" } },
  copy_directories = { "docs" },
}
